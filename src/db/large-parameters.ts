// Prisma writes a query's parameters as JSON and reads them back, which for a batch of rows costs twice what making
// the batch did. So it is given a token in place of a large text, and the pool puts the text back.
import { randomUUID } from 'node:crypto';
import type pg from 'pg';
import { withMethods } from '../base/objects.ts';

const LARGE_CHARACTERS = 4_096;

/** Tokens are random, so that no text from a user can be taken for one. */
const texts = new Map<unknown, string>();

export const isLarge = (value: unknown): value is string =>
  typeof value === 'string' && value.length >= LARGE_CHARACTERS;

/** The tokens hold until `run` has ended. */
export async function withTokens<Result>(
  values: unknown[],
  run: (values: unknown[]) => Promise<Result>,
): Promise<Result> {
  const given = values.map((value) => {
    if (!isLarge(value)) return value;
    const token = randomUUID();
    texts.set(token, value);
    return token;
  });
  try {
    return await run(given);
  } finally {
    for (const [at, value] of values.entries()) if (isLarge(value)) texts.delete(given[at]);
  }
}

const queryOn = (client: pg.Pool | pg.PoolClient) => (config: pg.QueryConfig) =>
  client.query({ ...config, values: config.values?.map((value) => texts.get(value) ?? value) });

/** Wraps the pool for Prisma, with the connections that it takes for transactions. */
export const restoringPool = (pool: pg.Pool): pg.Pool =>
  withMethods(pool, {
    query: queryOn(pool),
    async connect() {
      const client = await pool.connect();
      return withMethods(client, { query: queryOn(client) });
    },
  });
