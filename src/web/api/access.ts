// What the reader may do. The server decides that; pages only leave out what it would refuse.
import { createContext, use } from 'react';
import type { SchemaType } from '../../sdk/graphql.ts';

export type Scope = SchemaType<'Scope'>;

/** The scopes in the open project. Outside a project, those on the whole server. */
export const ScopesContext = createContext<readonly Scope[]>([]);

/** For what a `needs` on a Button or a Form does not cover. */
export function useCan(): (scope: Scope) => boolean {
  const scopes = use(ScopesContext);
  return (scope) => scopes.includes(scope);
}
