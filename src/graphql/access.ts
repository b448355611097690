import { type ExpectedError, forbidden } from '../base/errors.ts';
import type { Role } from '../db/client.ts';
import { type Sql, sql } from '../db/sql.ts';

export type Scope = 'INGEST' | 'READ' | 'REVIEW' | 'WRITE' | 'ADMIN';
type Scopes = ReadonlySet<Scope>;

const IMPLIED: Record<Scope, Scope[]> = {
  INGEST: ['INGEST'],
  READ: ['READ'],
  REVIEW: ['READ', 'REVIEW'],
  WRITE: ['INGEST', 'READ', 'REVIEW', 'WRITE'],
  ADMIN: ['INGEST', 'READ', 'REVIEW', 'WRITE', 'ADMIN'],
};

/** A role is a scope in one project. They are listed from the lowest up. */
const SCOPE_OF_ROLE: Record<Role, Scope> = { VIEWER: 'READ', REVIEWER: 'REVIEW', EDITOR: 'WRITE', ADMIN: 'ADMIN' };
export const ROLES = Object.keys(SCOPE_OF_ROLE) as Role[];

/** Who is asking: a person, a key, or, with neither, the server's owner. */
export interface Caller {
  /** What the caller may do in every project that it reaches. A person's roles add to it, so ask `scopesIn`. */
  scopes: Scopes;
  /** The only projects that the caller reaches, with its scopes in each. Without it, the caller reaches all. */
  projects?: ReadonlyMap<number, Scopes>;
  /** The name of the person or the key. */
  name?: string;
  user?: { id: number; email: string };
  key?: { id: number; projectId?: number };
  /** The browser's session, if the caller came with a cookie. */
  sessionId?: number;
  /** The server has no key and no account, so it took the caller for its owner. */
  unidentified?: boolean;
  /** Gives the caller as it is now. Throws if it has lost its access since it was authenticated. */
  confirm?(): Promise<Caller>;
}

const withImplied = (scopes: Scope[]): Scopes => new Set(scopes.flatMap((scope) => IMPLIED[scope]));

export function callerWith(given: Scope[], who: Pick<Caller, 'name' | 'key' | 'user'> = {}): Caller {
  const scopes = withImplied(given);
  const projectId = who.key?.projectId;
  return { ...who, scopes, projects: projectId === undefined ? undefined : new Map([[projectId, scopes]]) };
}

export function callerWithRoles(
  { id, email, name, isAdmin }: { id: number; email: string; name: string; isAdmin: boolean },
  roles: { projectId: number; role: Role }[],
): Caller {
  const who = { name, user: { id, email } };
  if (isAdmin) return callerWith(['ADMIN'], who);
  const projects = new Map(roles.map(({ projectId, role }) => [projectId, withImplied([SCOPE_OF_ROLE[role]])]));
  return { ...callerWith(['READ'], who), projects };
}

export const OWNER: Caller = callerWith(['ADMIN']);

const NO_SCOPES: Scopes = new Set();

/** The caller's scopes in a project. Null stands for the server as a whole. */
export function scopesIn({ scopes, projects }: Caller, projectId: number | null): Scopes {
  if (!projects) return scopes;
  return (projectId !== null && projects.get(projectId)) || NO_SCOPES;
}

/** The highest role whose rights the caller has in a project. A key has one too, unless it can only ingest. */
export const roleIn = (caller: Caller, projectId: number | null): Role | undefined =>
  ROLES.findLast((role) => scopesIn(caller, projectId).has(SCOPE_OF_ROLE[role]));

/** The ids of the projects where the caller has the scope, or undefined if the caller is not limited to some. */
export const projectsWith = ({ projects }: Caller, scope: Scope): number[] | undefined =>
  projects && [...projects].flatMap(([id, scopes]) => (scopes.has(scope) ? [id] : []));

/** A condition that holds for the rows of those projects. */
export function inProjectsWith(caller: Caller, scope: Scope, column: Sql = sql`project_id`): Sql {
  const ids = projectsWith(caller, scope);
  return ids ? sql`${column} = any (${ids}::int[])` : sql`true`;
}

function lacks(caller: Caller, scope: Scope, action: string, held?: Role): ExpectedError {
  if (!caller.user) return forbidden(`${action} needs a key with the ${scope.toLowerCase()} scope.`);
  const needed = ROLES.find((role) => IMPLIED[SCOPE_OF_ROLE[role]].includes(scope))?.toLowerCase();
  const yours = held ? `, and your role in this project is ${held.toLowerCase()}` : '';
  return forbidden(`${action} needs the ${needed} role${yours}. Ask an admin of the project for it.`);
}

/** For a project, or with null for the whole server. It does not say whether a project that is out of reach exists. */
export function requireProject(caller: Caller, wanted: number | null): void {
  if (!caller.projects || (wanted !== null && caller.projects.has(wanted))) return;
  throw forbidden(
    caller.user
      ? 'You have no role in this project, or it does not exist. Ask one of its admins for an invitation.'
      : 'This key is for another project.',
  );
}

/** Requires the scope in one project. Null stands for the server as a whole. */
export function requireScope(caller: Caller, scope: Scope | 'ANY', action: string, projectId: number | null): void {
  if (projectId === null && caller.user && caller.projects) throw notServerWide(caller, action);
  requireProject(caller, projectId);
  if (scope !== 'ANY' && !scopesIn(caller, projectId).has(scope))
    throw lacks(caller, scope, action, roleIn(caller, projectId));
}

/** The first check of a request whose project is not yet known. It is never enough by itself. */
export function requireScopeSomewhere(caller: Caller, scope: Scope | 'ANY', action: string): void {
  if (scope === 'ANY' || caller.scopes.has(scope) || projectsWith(caller, scope)?.length) return;
  const [only, another] = caller.projects?.keys() ?? [];
  throw lacks(caller, scope, action, only === undefined || another ? undefined : roleIn(caller, only));
}

export const notServerWide = (caller: Caller, action: string): ExpectedError =>
  forbidden(
    `${action} needs ${caller.user ? 'an admin of the whole server' : 'a key that is not limited to one project'}.`,
  );
