import type { Db } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';
import type { Balance } from './budget.ts';

/** The account in Postgres that has this name in this project, such as "scoring 12". It is made when first charged. */
export function storedAccount(db: Db, projectId: number, name: string): (spending: Balance) => Promise<Balance> {
  return async ({ costUsd, unpricedCalls }) => {
    const query =
      costUsd === 0 && unpricedCalls === 0
        ? sql`select cost_usd, unpriced_calls from spend_account where (project_id, name) = (${projectId}, ${name})`
        : sql`insert into spend_account as account (project_id, name, cost_usd, unpriced_calls)
              select id, ${name}, ${costUsd}, ${unpricedCalls} from project where id = ${projectId}
              on conflict (project_id, name) do update
              set cost_usd = account.cost_usd + excluded.cost_usd,
                  unpriced_calls = account.unpriced_calls + excluded.unpriced_calls
              returning cost_usd, unpriced_calls`;
    return (await firstRow<Balance>(db, query)) ?? { costUsd: 0, unpricedCalls: 0 };
  };
}

/** Scorings, experiments and arenas are deleted in many ways, and a call in flight may charge one afterwards, so this is a sweep. */
export const removeOrphanedAccounts = (db: Db): Promise<number> =>
  db.$executeRaw`
    delete from spend_account
    where (name like 'scoring %' and not exists (select from scoring where id = substring(spend_account.name from '[0-9]+')::int))
       or ((name like 'simulation %' or name like 'prompt %') and not exists (select from experiment where id = substring(spend_account.name from '[0-9]+')::int))
       or (name like 'arena %' and not exists (select from arena where id = substring(spend_account.name from '[0-9]+')::int))`;
