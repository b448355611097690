import type { UserSession as Row } from '../../../db/client.ts';
import { requireScope } from '../../../graphql/access.ts';
import { logActivity } from '../../../graphql/activity.ts';
import { builder } from '../../../graphql/builder.ts';
import { MAX_INT, NO_ROW } from '../../../graphql/global-id.ts';
import { endSessions } from '../sessions.ts';
import { checkEmail, personOf, userByEmail } from '../users.ts';
import { FOR_ONESELF, ifPrivy, PRIVATE, User } from './user.ts';

const MOST_LISTED = 100;

const UserSession = builder.objectRef<Row>('UserSession').implement({
  description: 'A browser in which a person is signed in.',
  fields: (t) => ({
    handle: t.string({ description: 'Names it to `endSessions`. It is no secret.', resolve: ({ id }) => String(id) }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    expiresAt: t.expose('expiresAt', { type: 'DateTime' }),
    ipAddress: t.exposeString('ipAddress', { nullable: true, description: 'Where the sign-in came from.' }),
    userAgent: t.exposeString('userAgent', { nullable: true }),
    isCurrent: t.boolean({
      description: 'Whether this request came from it.',
      resolve: ({ id }, _, { caller }) => id === caller.sessionId,
    }),
  }),
});

builder.prismaObjectField(User, 'sessions', (t) =>
  t.field({
    type: [UserSession],
    nullable: true,
    description: `The newest ${MOST_LISTED} that have not ended. ${PRIVATE}`,
    resolve: ifPrivy(({ id: userId }, { db }) =>
      db.userSession.findMany({
        where: { userId, expiresAt: { gt: new Date() } },
        orderBy: { id: 'desc' },
        take: MOST_LISTED,
      }),
    ),
  }),
);

const EndSessionsInput = builder.inputType('EndSessionsInput', {
  description: 'Which sessions to end.',
  fields: (t) => ({
    email: t.string({
      description: "Whose they are. The default is one's own; another's take an admin of the server.",
    }),
    handle: t.string({ description: 'Only this one. Without it, all but the one that this request comes from.' }),
  }),
});

const idOfHandle = (handle: string): number =>
  /^\d+$/.test(handle) && Number(handle) <= MAX_INT ? Number(handle) : NO_ROW;

builder.mutationField('endSessions', (t) =>
  t.int({
    description: 'Signs browsers out at once, in open subscriptions too. Gives how many sessions it ended.',
    extensions: FOR_ONESELF,
    args: { input: t.arg({ type: EndSessionsInput, required: true }) },
    resolve(_, { input }, { db, caller }) {
      const email = checkEmail(input.email ?? personOf(caller, 'endSessions without an email').email);
      const isOwn = email === caller.user?.email;
      if (!isOwn) requireScope(caller, 'ADMIN', "Ending another person's sessions", null);
      const id = input.handle == null ? { not: caller.sessionId } : idOfHandle(input.handle);
      return db.$transaction(async (tx) => {
        const userId = (await userByEmail(tx, email)).id;
        const sessions = await endSessions(tx, { userId, id, expiresAt: { gt: new Date() } });
        if (!isOwn && sessions > 0)
          await logActivity(tx, caller, {
            projectId: null,
            action: 'REVOKED',
            type: 'UserSession',
            name: email,
            before: { sessions },
          });
        return sessions;
      });
    },
  }),
);
