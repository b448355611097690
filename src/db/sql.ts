import { extended } from '../base/objects.ts';
import type { Db } from './client.ts';
import { Prisma } from './generated/client.ts';
import { isLarge, withTokens } from './large-parameters.ts';
import { type ReadMeter, withMeter } from './metered-reads.ts';

export type Sql = Prisma.Sql;
export const { sql, raw, join, empty } = Prisma;

const camelCase = (column: string): string => column.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());

export const snakeCase = (field: string): string => field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** Prisma gives a 64-bit column as a bigint. Ids and counts fit a number, and a value that does not stays whole. */
function asNumber(value: unknown): unknown {
  if (Array.isArray(value) && typeof value.find((each) => each !== null) === 'bigint') return value.map(asNumber);
  return typeof value === 'bigint' && Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

function send(db: Db, query: Sql): Promise<Record<string, unknown>[]> {
  if (!query.values.some(isLarge)) return db.$queryRaw(query);
  return withTokens(query.values, (values) => db.$queryRaw(new Prisma.Sql(query.strings, values)));
}

/** Runs a statement that gives no rows. Use it for a large `recordSet`, which `$executeRaw` would copy twice. */
export async function execute(db: Db, statement: Sql): Promise<void> {
  await send(db, statement);
}

/** Runs a query. Columns come back in camel case, so `select *` gives the same rows as Prisma's models. */
export async function rows<Row>(db: Db, query: Sql): Promise<Row[]> {
  const found = await send(db, query);
  const names = Object.keys(found[0] ?? {}).map((column) => [column, camelCase(column)] as const);
  return found.map((row) => {
    const renamed: Record<string, unknown> = {};
    for (const [column, name] of names) renamed[name] = asNumber(row[column]);
    return renamed as Row;
  });
}

const meters = new WeakMap<Db, () => ReadMeter | undefined>();

/** Returns a view of the database on which `meteredRows` counts bytes against the meter that `current` returns. */
export function metered<Client extends Db>(db: Client, current: () => ReadMeter | undefined): Client {
  const view = new Proxy(db, {});
  meters.set(view, current);
  return view;
}

/** Like `rows`, for a read-only query whose rows go to a client. It throws the meter's error if they are too large. */
export function meteredRows<Row>(db: Db, query: Sql): Promise<Row[]> {
  const meter = meters.get(db)?.();
  return meter ? withMeter(meter, (comment) => rows(db, sql`${raw(comment)} ${query}`)) : rows(db, query);
}

export async function firstRow<Row>(db: Db, query: Sql): Promise<Row | undefined> {
  return (await rows<Row>(db, query))[0];
}

/** For a query that always gives one row, such as an aggregate. */
export async function onlyRow<Row>(db: Db, query: Sql): Promise<Row> {
  const row = await firstRow<Row>(db, query);
  if (!row) throw new Error(`No row came back from: ${query.text}`);
  return row;
}

/** Many rows as one parameter, for a FROM clause. `columns` gives their types: `"itemKey" text, trial int`. */
export const recordSet = (records: readonly object[], alias: string, columns: string): Sql =>
  sql`json_to_recordset(${JSON.stringify(records)}::json) as ${raw(`${alias}(${columns})`)}`;

/**
 * Looks up the rows of each key, in one statement. `lookup` names the key's fields as `k.…`, and has an ORDER BY or
 * LIMIT. Asking key by key keeps the plan an index probe even when the table has grown since it was last analysed.
 */
export async function rowsForEach<Row>(
  db: Db,
  keys: readonly object[],
  columns: string,
  lookup: Sql,
): Promise<Row[][]> {
  const numbered = recordSet(
    keys.map((key, at) => extended(key, { at })),
    'k',
    `at int, ${columns}`,
  );
  const query = sql`select k.at, found.* from ${numbered} cross join lateral (${lookup}) found`;
  const grouped = keys.map((): Row[] => []);
  for (const row of await meteredRows<Row & { at: number }>(db, query)) grouped[row.at]?.push(row);
  return grouped;
}

export async function rowForEach<Row>(
  db: Db,
  keys: readonly object[],
  columns: string,
  lookup: Sql,
): Promise<(Row | null)[]> {
  return (await rowsForEach<Row>(db, keys, columns, sql`${lookup} limit 1`)).map(([row]) => row ?? null);
}

/** The conditions that are present, joined by AND. */
export function allOf(...conditions: (Sql | false | '' | null | undefined)[]): Sql {
  const present = conditions.filter((condition): condition is Sql => Boolean(condition));
  return present.length > 0 ? join(present, ') and (', '(', ')') : sql`true`;
}

/** A pattern for ILIKE that finds `text` anywhere, with its wildcards escaped. */
export const containing = (text: string): string => `%${text.replace(/[\\%_]/g, '\\$&')}%`;

export type Batches<Row> = AsyncIterable<Row[]> | Iterable<Row[]>;

/** Walks a large result in batches. `read` gets the last row of the batch before. */
export async function* inBatches<Row>(read: (last: Row | undefined) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let batch = await read(undefined); batch.length > 0; batch = await read(batch.at(-1))) yield batch;
}
