import { forbidden } from '../base/errors.ts';

export const SCOPES = ['INGEST', 'READ', 'WRITE', 'ADMIN'] as const;
export type Scope = (typeof SCOPES)[number];

/** Who is asking. */
export interface Caller {
  scopes: ReadonlySet<Scope>;
}

export const OWNER: Caller = { scopes: new Set(SCOPES) };

export function requireScope(caller: Caller, scope: Scope, action: string): void {
  if (!caller.scopes.has(scope)) throw forbidden(`${action} needs a key with the ${scope.toLowerCase()} scope.`);
}
