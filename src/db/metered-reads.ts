// Counts a query's rows while they arrive, so that a result too large to hold is dropped before it is whole.

import type pg from 'pg';
import { jsonValueCount, VALUE_BYTES } from '../base/json-size.ts';
import { withMethods } from '../base/objects.ts';

export interface ReadMeter {
  /** The embedded database stops fetching a result that grows past this size. */
  maxBytes: number;
  /** Throws to stop the query. */
  count(bytes: number): void;
}

type Parser = (text: string) => unknown;
type Config = pg.QueryConfig & { types: { getTypeParser(oid: number, format: string): Parser } };

/** The SQLSTATE with which the embedded database ends a result that is larger than `maxBytes`. */
export const READ_LIMIT_CODE = '54R00';

const JSON_OIDS = new Set([114, 3802]);
const running = new Map<number, ReadMeter>();
let lastId = 0;

/** Reads the comment that `withMeter` puts at the start of a query. */
export function readTagOf(query: string): { id: number; maxBytes: number } | undefined {
  const [, id, maxBytes] = /^\/\* read (\d+), at most (\d+) bytes \*\//.exec(query) ?? [];
  return id ? { id: Number(id), maxBytes: Number(maxBytes) } : undefined;
}

/** `run` must start its query with the comment, which names the meter. Prisma passes nothing else on to the pool. */
export async function withMeter<Result>(meter: ReadMeter, run: (comment: string) => Promise<Result>): Promise<Result> {
  const id = ++lastId;
  let refusal: unknown;
  running.set(id, {
    maxBytes: meter.maxBytes,
    count(bytes) {
      try {
        meter.count(bytes);
      } catch (error) {
        refusal ??= error;
        throw error;
      }
    },
  });
  try {
    return await run(`/* read ${id}, at most ${meter.maxBytes} bytes */`);
  } catch (error) {
    // Prisma wraps what the pool throws.
    throw refusal ?? error;
  } finally {
    running.delete(id);
  }
}

async function queryMetered(pool: pg.Pool, config: Config, meter: ReadMeter): Promise<pg.QueryResult> {
  const client = await pool.connect();
  try {
    const result = await new Promise<pg.QueryResult>((resolve, reject) => {
      // The request may have been refused while this query waited for a connection.
      meter.count(0);
      const getTypeParser = (oid: number, format: string): Parser => {
        const parse = config.types.getTypeParser(oid, format);
        const isJson = JSON_OIDS.has(oid);
        return (text) => {
          try {
            meter.count(Buffer.byteLength(text) + VALUE_BYTES * (isJson ? 1 + jsonValueCount(text) : 1));
          } catch (error) {
            reject(error);
            throw error;
          }
          return parse(text);
        };
      };
      client.query({ ...config, types: { getTypeParser } } as pg.QueryConfig).then(resolve, reject);
    });
    client.release();
    return result;
  } catch (error) {
    // Closing the connection is what stops Postgres from sending the rest.
    client.release(true);
    if ((error as pg.DatabaseError).code === READ_LIMIT_CODE) meter.count(meter.maxBytes + 1);
    throw error;
  }
}

/** Wraps the pool for Prisma. A transaction has its own connection, so its queries are never metered. */
export function meteringPool(pool: pg.Pool): pg.Pool {
  const query = (config: Config): Promise<pg.QueryResult> => {
    const tag = readTagOf(config.text ?? '');
    const meter = tag && running.get(tag.id);
    return meter ? queryMetered(pool, config, meter) : pool.query(config);
  };
  return withMethods(pool, { query });
}
