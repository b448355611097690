// Reports read their data through the schema, with the caller's own access, so they show what a query would.
import {
  type DocumentNode,
  execute,
  GraphQLObjectType,
  type GraphQLResolveInfo,
  GraphQLSchema,
  parse,
} from 'graphql/index.js';
import type { TadaDocumentNode } from '../../base/graphql.ts';
import type { Context } from '../../graphql/context.ts';

/** The field that is being resolved. */
export interface Request {
  context: Context;
  info: GraphQLResolveInfo;
}

async function dataOf<Result>(args: Parameters<typeof execute>[0]): Promise<Result> {
  const { data, errors: [error] = [] } = await execute(args);
  if (error) throw error.originalError ?? error;
  return data as Result;
}

export const query = <Result, Variables extends Record<string, unknown>>(
  { context, info }: Request,
  operation: TadaDocumentNode<Result, Variables>,
  variableValues: NoInfer<Variables>,
): Promise<Result> =>
  dataOf({ schema: info.schema, document: operation as DocumentNode, variableValues, contextValue: context });

const rootedSchemas = new WeakMap<GraphQLObjectType, GraphQLSchema>();

/** The same schema, with one root field that has the type of the field's parent. */
function rootedAtParent({ schema, parentType }: GraphQLResolveInfo): GraphQLSchema {
  const known = rootedSchemas.get(parentType);
  if (known) return known;
  const root = new GraphQLObjectType({ name: 'ReportRoot', fields: { subject: { type: parentType } } });
  const rooted = new GraphQLSchema({ ...schema.toConfig(), query: root, assumeValid: true });
  rootedSchemas.set(parentType, rooted);
  return rooted;
}

/** Runs a fragment on the field's parent. A check or a comparison has no id, and is too costly to compute again. */
export async function selectFrom<Result>(
  { context, info }: Request,
  subject: object,
  fragment: TadaDocumentNode<Result, object, unknown>,
  variables: { declared: string; values: Record<string, unknown> },
): Promise<Result> {
  const { definitions } = fragment as DocumentNode;
  const [first] = definitions;
  const operation = parse(
    `query ${variables.declared} { subject { ...${first && 'name' in first && first.name?.value} } }`,
  );
  const data = await dataOf<{ subject: Result }>({
    schema: rootedAtParent(info),
    document: { ...operation, definitions: [...operation.definitions, ...definitions] },
    rootValue: { subject },
    variableValues: variables.values,
    contextValue: context,
  });
  return data.subject;
}
