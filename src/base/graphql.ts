import { initGraphQLTada } from 'gql.tada';
import type { introspection } from './generated/introspection.ts';
import type { Json } from './json.ts';

export type { ResultOf, TadaDocumentNode, VariablesOf } from 'gql.tada';

/** Parses an operation, and types its variables and result from schema.graphql. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { ID: string; JSON: Json; DateTime: string; File: File };
}>();

/** An input object or enum of the schema, by name. */
export type SchemaType<Name extends Parameters<typeof graphql.scalar>[0]> = ReturnType<typeof graphql.scalar<Name>>;
