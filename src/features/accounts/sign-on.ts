// Who may get in through an OpenID Connect provider, and with what roles.
import type { Database } from '../../db/client.ts';
import { callerWithRoles } from '../../graphql/access.ts';
import type { SignOnProvider } from '../../graphql/context.ts';
import { pending, redeem } from './invitations.ts';
import { raiseRole } from './members.ts';
import { logPassword, storePassword } from './passwords.ts';
import { closeServer, lockAccounts, logUser } from './users.ts';

const UNVERIFIED = 'The provider has not verified your address, so it cannot be matched to an account.';
const STALE = 'The sign-in took too long, or began in another browser. Try again.';

/** A page gets the code in its address and asks for the sentence, so that no link can put words on it. */
const FAILURES = new Map([
  ['email_not_verified', UNVERIFIED],
  ['account_not_linked', UNVERIFIED],
  ['email_not_found', 'The provider did not give your email address. It must allow the scope "email".'],
  ['other_domain', "Your address is not in a domain that this provider may sign in. Use your organisation's account."],
  ['not_invited', 'You have no account here. Ask an admin for an invitation.'],
  ['disabled', 'This account is disabled. Ask an admin.'],
  [
    'other_identity',
    'This address has an account that someone else at the provider signed on to. If it is yours, ask an admin to disable it and enable it again.',
  ],
  ['access_denied', 'The sign-in was cancelled or refused at the provider.'],
  ['state_mismatch', STALE],
  ['state_not_found', STALE],
]);

export const explainFailure = (code: string): string =>
  FAILURES.get(code) ?? "The sign-in through the provider failed. The server's log says why.";

export interface Claims {
  email: string;
  emailVerified: boolean;
}

/** Gives the code of the reason to refuse, if there is one. `isNew` says that the address has no account. */
export async function refusalOf(
  db: Database,
  { allowed_domains: domains, auto_join: autoJoin }: SignOnProvider,
  { email, emailVerified }: Claims,
  isNew: boolean,
): Promise<string | undefined> {
  if (!emailVerified) return 'email_not_verified';
  if (domains && !domains.includes(email.slice(email.lastIndexOf('@') + 1))) return 'other_domain';
  if (!isNew || autoJoin) return undefined;
  return (await db.invitation.count({ where: { email, ...pending() } })) > 0 ? undefined : 'not_invited';
}

/** What begins the stored id of an identity. A subject means something only to its issuer and its client. */
export const identityPrefix = ({ issuer, client_id: client }: SignOnProvider): string => `${issuer} ${client} `;

/** Gives the code of the reason why a new identity at the provider may not have this address's account, if any. */
export async function refusalToLink(
  db: Database,
  provider: SignOnProvider,
  email: string,
): Promise<string | undefined> {
  const { disabledAt, credentials } = await db.user.findUniqueOrThrow({
    where: { email },
    include: { credentials: { where: { providerId: provider.id } } },
  });
  if (disabledAt) return 'disabled';
  // An address can pass to another person, who must not inherit the first one's roles.
  return credentials.some(({ accountId }) => accountId.startsWith(identityPrefix(provider)))
    ? 'other_identity'
    : undefined;
}

/**
 * Call it before a provider's identity is linked to an account. If nobody has vouched for that account, someone else
 * may have opened it in this person's name, so its password and its sessions go.
 */
export const reclaimAccount = (db: Database, email: string): Promise<void> =>
  db.$transaction(async (tx) => {
    await lockAccounts(tx);
    const user = await tx.user.findFirst({ where: { email, emailVerified: false } });
    if (!user) return;
    await storePassword(tx, user.id, null);
    await logPassword(tx, callerWithRoles(user, []), user, 'removed');
    await tx.user.update({ where: { id: user.id }, data: { emailVerified: true } });
  });

/** Gives someone whose account a provider has just opened that provider's roles. They are given only this once. */
export const welcomeNewcomer = (db: Database, userId: number, provider: SignOnProvider): Promise<void> =>
  db.$transaction(async (tx) => {
    await closeServer(tx);
    const user = await tx.user.findUniqueOrThrow({ where: { id: userId } });
    const caller = callerWithRoles(user, []);
    await logUser(tx, caller, user);
    const roles = new Map(Object.entries(provider.roles ?? {}));
    for (const { id, slug } of await tx.project.findMany({ orderBy: { id: 'asc' } })) {
      const role = roles.get(slug) ?? roles.get('*');
      if (role) await raiseRole(tx, caller, id, user, role);
    }
  });

/** A provider has verified the address, which proves as much as holding the links. */
export const redeemInvitations = (db: Database, userId: number): Promise<void> =>
  db.$transaction(async (tx) => {
    await lockAccounts(tx);
    const user = await tx.user.findUniqueOrThrow({ where: { id: userId } });
    for (const invitation of await tx.invitation.findMany({ where: { email: user.email, ...pending() } }))
      await redeem(tx, invitation, user);
  });
