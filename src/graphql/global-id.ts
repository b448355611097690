import { type GraphQLSchema, isObjectType } from 'graphql/index.js';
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

/** The types that grow with traffic. Their ids have 64 bits in the database, and are still numbers here. */
const BIG_ID_TYPES = new Set(['Trace', 'Score', 'LiveInteraction']);

const largestIdOf = (typename: string): number => (BIG_ID_TYPES.has(typename) ? Number.MAX_SAFE_INTEGER : MAX_INT);

/** A number too large for the column names no row. */
const rowId = (id: string, largest: number): number => (Number(id) <= largest ? Number(id) : NO_ROW);

/** The row id inside an id that came by a header or an attribute. The caller must check the row's project. */
export function idOfType(text: string, typename: string): number {
  const globalId = decodeGlobalID(text);
  if (globalId.typename !== typename) throw badInput(wrongType(text, typename));
  return idOf(globalId);
}

/** The row id inside an ID argument. */
export function idOf(globalId: GlobalId): number;
export function idOf(globalId: GlobalId | null | undefined): number | undefined;
export function idOf(globalId: GlobalId | null | undefined): number | undefined {
  return globalId ? rowId(globalId.id, largestIdOf(globalId.typename)) : undefined;
}

/** The options of a Prisma node whose table has an integer `id`. */
export const nodeById = {
  id: { resolve: ({ id }: { id: number }): string => String(id) },
  findUnique: (id: string): { id: number } => ({ id: rowId(id, MAX_INT) }),
  nullable: true,
};

/** The same, for the types in `BIG_ID_TYPES`. */
export const nodeByBigId = {
  ...nodeById,
  findUnique: (id: string): { id: number } => ({ id: rowId(id, Number.MAX_SAFE_INTEGER) }),
};

/** A node's table is named after its type. */
export const tableOf = (typename: string): string => typename.replace(/\B[A-Z]/g, '_$&').toLowerCase();
