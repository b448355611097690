import { badInput, type ExpectedError } from '../base/errors.ts';
import { quoted } from '../base/words.ts';

export const MAX_INT = 2 ** 31 - 1;

/** Safe in a URL as it is. */
export const encodeGlobalID = (typename: string, id: string | number | bigint): string =>
  Buffer.from(`${typename}:${id}`).toString('base64url');

export const notAnId = (text: string): ExpectedError =>
  badInput(`${quoted(text)} is not an id. Ids come from the \`id\` field of an object.`);

export function decodeGlobalID(globalId: string): { typename: string; id: string } {
  const [, typename, id] = /^([A-Za-z]+):(\d{1,18})$/.exec(Buffer.from(globalId, 'base64url').toString()) ?? [];
  if (!typename || !id) throw notAnId(globalId);
  return { typename, id };
}

/** Pothos names only the type that it wanted, and nobody can tell an id's type by looking at it. */
export const explainWrongId = (message: string): string =>
  message.replace(
    /^ID: (.+) is not of type: (.+)$/s,
    (_, id: string, wanted: string) =>
      `The id ${quoted(id)} is of type ${decodeGlobalID(id).typename}. Give one of type ${wanted}.`,
  );

/** A number too large for the column names no row. */
const rowId = (id: string): number => (Number(id) <= MAX_INT ? Number(id) : 0);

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
