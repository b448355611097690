import { type GraphQLSchema, isObjectType } from 'graphql';
import { badInput, type ExpectedError } from '../base/errors.ts';
import { encodeGlobalID, type GlobalId, parseGlobalID } from '../base/global-id.ts';
import { quoted } from '../base/words.ts';

export { encodeGlobalID };

export const MAX_INT = 2 ** 31 - 1;

/** An id that no row has or will have. It is not 0, which a resolver could take for an argument that was left out. */
export const NO_ROW = -1;

const notAnId = (text: string): ExpectedError =>
  badInput(`${quoted(text)} is not an id. Ids come from the \`id\` field of an object.`);

export function decodeGlobalID(text: string): GlobalId {
  const globalId = parseGlobalID(text);
  if (!globalId) throw notAnId(text);
  return globalId;
}

/** Refuses an id that is well formed, but of a type that has no ids. */
export function requireNodeId(schema: GraphQLSchema, { typename, id }: GlobalId): void {
  const type = schema.getType(typename);
  if (isObjectType(type) && type.getInterfaces().some(({ name }) => name === 'Node')) return;
  throw notAnId(encodeGlobalID(typename, id));
}

const wrongType = (text: string, wanted: string): string =>
  `The id ${quoted(text)} is of type ${decodeGlobalID(text).typename}. Give one of type ${wanted}.`;

/** Pothos names only the type that it wanted, and nobody can tell an id's type by looking at it. */
export const explainWrongId = (message: string): string =>
  message.replace(/^ID: (.+) is not of type: (.+)$/s, (_, id: string, wanted: string) => wrongType(id, wanted));

/** A number too large for the column names no row. */
const rowId = (id: string): number => (Number(id) <= MAX_INT ? Number(id) : NO_ROW);

/** The row id inside an id that came by a header or an attribute. The caller must check the row's project. */
export function idOfType(text: string, typename: string): number {
  const globalId = decodeGlobalID(text);
  if (globalId.typename !== typename) throw badInput(wrongType(text, typename));
  return rowId(globalId.id);
}

/** The row id inside an ID argument. */
export function idOf(globalId: { id: string }): number;
export function idOf(globalId: { id: string } | null | undefined): number | undefined;
export function idOf(globalId: { id: string } | null | undefined): number | undefined {
  return globalId ? rowId(globalId.id) : undefined;
}

/** The options of a Prisma node whose table has an integer `id`. */
export const nodeById = {
  id: { resolve: ({ id }: { id: number }): string => String(id) },
  findUnique: (id: string): { id: number } => ({ id: rowId(id) }),
  nullable: true,
};

/** A node's table is named after its type. */
export const tableOf = (typename: string): string => typename.replace(/\B[A-Z]/g, '_$&').toLowerCase();
