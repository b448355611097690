import { randomBytes } from 'node:crypto';
import type { Db, Instance } from './client.ts';
import { onlyRow, sql } from './sql.ts';

/** The settings that every process shares, made by whichever starts first. */
export function loadInstance(db: Db): Promise<Instance> {
  return onlyRow(
    db,
    sql`insert into instance (id, link_secret) values (1, ${randomBytes(32).toString('hex')})
        on conflict (id) do update set id = 1 returning *`,
  );
}
