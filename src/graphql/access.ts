import { forbidden } from '../base/errors.ts';

export type Scope = 'INGEST' | 'READ' | 'WRITE' | 'ADMIN';

const IMPLIED: Record<Scope, Scope[]> = {
  INGEST: ['INGEST'],
  READ: ['READ'],
  WRITE: ['INGEST', 'READ', 'WRITE'],
  ADMIN: ['INGEST', 'READ', 'WRITE', 'ADMIN'],
};

/** Who is asking. */
export interface Caller {
  scopes: ReadonlySet<Scope>;
  /** The name of the caller's API key. */
  name?: string;
  /** The only project that the key reaches. */
  projectId?: number;
  /** Throws if the caller has lost its access since it was authenticated. */
  confirm?(): Promise<unknown>;
}

export const callerWith = (scopes: Scope[], key: Pick<Caller, 'name' | 'projectId'> = {}): Caller => ({
  ...key,
  scopes: new Set(scopes.flatMap((scope) => IMPLIED[scope])),
});

export const OWNER: Caller = callerWith(['ADMIN']);

export function requireScope(caller: Caller, scope: Scope | 'ANY', action: string): void {
  if (scope === 'ANY' || caller.scopes.has(scope)) return;
  throw forbidden(`${action} needs a key with the ${scope.toLowerCase()} scope.`);
}

export function requireProject({ projectId }: Caller, wanted: number | null): void {
  if (projectId !== undefined && projectId !== wanted) throw forbidden('This key is for another project.');
}
