import type { Activity as Row } from '../../db/client.ts';
import { allOf, containing, type Sql, sql } from '../../db/sql.ts';
import { scopesIn } from '../../graphql/access.ts';
import type { Action, ActorKind as ActorKindName } from '../../graphql/activity.ts';
import { builder } from '../../graphql/builder.ts';
import { connectionOf, pageArgs } from '../../graphql/connections.ts';
import type { Context } from '../../graphql/context.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { type PageArgs, page } from '../../graphql/paging.ts';
import { Project } from '../projects/graphql.ts';
import { summaryOf } from './summary.ts';

/** Only admins manage these, so only admins read the entries about them. */
const FOR_ADMINS = ['ApiKey', 'Invitation', 'Member'];

const ActivityAction = builder.enumType('ActivityAction', {
  description: 'What was done.',
  values: {
    CREATED: { description: 'It was made, or a new version of it was.' },
    CHANGED: {},
    DELETED: {},
    MOVED: { description: 'An alias was pointed somewhere.' },
    RECORDED: { description: 'A release decision, or the settlement of a disagreement, was recorded.' },
    PROMOTED: { description: "Traffic, reviews or another dataset's items became items of a dataset." },
    ARCHIVED: { description: "A dataset's items were archived." },
    RESTORED: { description: "A dataset's items were restored." },
    REVOKED: {},
  } satisfies Record<Action, object>,
});

const ActorKind = builder.enumType('ActorKind', {
  description: 'Who made a change.',
  values: {
    PERSON: { description: 'Someone who had signed in.' },
    KEY: { description: 'An API key.' },
    OPERATOR: { description: "The operator's key, a command that opened the database, or anyone on an open server." },
  } satisfies Record<ActorKindName, object>,
});

const Activity = builder.objectRef<Row>('Activity').implement({
  description: 'An entry of the activity log. It never changes, and outlives everything that it names.',
  fields: (t) => ({
    number: t.exposeInt('id', { description: 'Rises with each entry on the server.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    projectSlug: t.exposeString('projectSlug', { nullable: true, description: 'Null for a change to the server.' }),
    actorKind: t.field({ type: ActorKind, resolve: ({ actorKind }) => actorKind as ActorKindName }),
    actorName: t.exposeString('actorName', {
      nullable: true,
      description: "The person's email address or the key's name. Null for the operator.",
    }),
    actorId: t.exposeString('actorId', {
      nullable: true,
      description: 'The id that the person or the key has or had. It tells apart two keys of one name.',
    }),
    action: t.field({ type: ActivityAction, resolve: ({ action }) => action as Action }),
    subjectType: t.exposeString('subjectType', { description: 'What kind of thing it was, as in "ReleasePolicy".' }),
    subjectId: t.id({
      nullable: true,
      description: 'The id that it has or had. Null if it has none.',
      resolve: ({ subjectType, subjectId }) => subjectId && encodeGlobalID(subjectType, subjectId),
    }),
    subjectName: t.exposeString('subjectName', { description: 'Its name at the time.' }),
    summary: t.string({ description: 'What was done, as a sentence without its actor.', resolve: summaryOf }),
    before: t.expose('before', {
      type: 'JSON',
      nullable: true,
      description: 'An object with the settings that changed, as they were. Those that had no value are left out.',
    }),
    after: t.expose('after', { type: 'JSON', nullable: true, description: 'The same settings, as they became.' }),
  }),
});

const ActivityConnection = connectionOf(Activity, 'Activity');

const ActivityFilter = builder.inputType('ActivityFilter', {
  description: 'An entry must meet every condition that is given.',
  fields: (t) => ({
    actions: t.field({ type: [ActivityAction] }),
    subjectTypes: t.stringList({ description: 'As in ["ReleasePolicy", "ExperimentAlias"], in any case.' }),
    subjectName: t.string({ description: 'A part of the name of what was changed, in any case.' }),
    actorName: t.string({ description: "A part of the person's email address or the key's name, in any case." }),
    from: t.field({ type: 'DateTime', description: 'At this time or later.' }),
    to: t.field({ type: 'DateTime', description: 'Before this time.' }),
  }),
});

type Args = PageArgs & { filter?: typeof ActivityFilter.$inferInput | null };

function entries(context: Context, args: Args, within: Sql | false, parent?: number) {
  const { actions, subjectTypes, subjectName, actorName, from, to } = args.filter ?? {};
  const where = allOf(
    within,
    actions && sql`action = any (${actions}::text[])`,
    subjectTypes && sql`lower(subject_type) = any (${subjectTypes.map((type) => type.toLowerCase())}::text[])`,
    subjectName && sql`subject_name ilike ${containing(subjectName)}`,
    actorName && sql`actor_name ilike ${containing(actorName)}`,
    from && sql`created_at >= ${from}`,
    to && sql`created_at < ${to}`,
  );
  return page<Row>(context, args, {
    from: sql`activity`,
    where,
    parent,
    orderBy: [[sql`id`, 'int']],
    descending: true,
  });
}

builder.prismaObjectField(Project, 'activity', (t) =>
  t.field({
    type: ActivityConnection,
    description: 'Who changed what, newest first. Only an admin sees the entries about keys, members and invitations.',
    args: { ...pageArgs(t.arg), filter: t.arg({ type: ActivityFilter }) },
    resolve({ id }, args, context) {
      const isAdmin = scopesIn(context.caller, id).has('ADMIN');
      const within = allOf(sql`project_id = ${id}`, !isAdmin && sql`subject_type <> all (${FOR_ADMINS}::text[])`);
      return entries(context, args, within, id);
    },
  }),
);

builder.queryField('activity', (t) =>
  t.field({
    type: ActivityConnection,
    description: "The whole server's activity log, newest first, with the entries of projects that have been deleted.",
    extensions: { scope: 'ADMIN' },
    args: {
      ...pageArgs(t.arg),
      filter: t.arg({ type: ActivityFilter }),
      projectSlug: t.arg.string({ description: 'Only the entries of projects that have or had this slug.' }),
    },
    resolve: (_, { projectSlug, ...args }, context) =>
      entries(context, args, projectSlug != null && sql`project_slug = ${projectSlug}`),
  }),
);
