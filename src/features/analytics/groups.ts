// Answers a grouping with a page of groups.

import { conflict } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { type Sql, sql } from '../../db/sql.ts';
import type { Context } from '../../graphql/context.ts';
import type { Page } from '../../graphql/paging.ts';
import { checkGroupings, checkTimeZone } from './keys.ts';
import { needsPercentiles, sortKeysOf } from './order.ts';
import { type GroupPageArgs, pageOfGroups } from './paging.ts';
import type { Parts } from './parts.ts';
import { fillModelUsage } from './released-traces.ts';
import { type Totals, totalsOf, type Wanted } from './totals.ts';

/** How long a request reads the model calls of released traces itself, before it leaves the rest to a job. */
const FILLING_MS = 5_000;

export interface Group extends Omit<Totals, 'start'> {
  start: Date | null;
  approximate: boolean;
}

export interface GroupRequest extends GroupPageArgs {
  percentiles: boolean;
  scores: Wanted['scores'];
  /** A FROM item named `trace`, with all the traces that are asked about. */
  traces: Sql;
  partsIn(db: Db): Promise<{ parts: Parts; rolledUp: boolean }>;
}

function readPage(context: Context, request: GroupRequest): Promise<Page<Group>> {
  const { by, orderBy, scores } = request;
  async function totalsIn(db: Db): Promise<Sql> {
    const { parts, rolledUp } = await request.partsIn(db);
    const percentiles = request.percentiles || needsPercentiles(orderBy);
    const totals = totalsOf(parts, {
      percentiles: percentiles ? (rolledUp ? 'binned' : 'exact') : undefined,
      scores: scores === 'all' || !orderBy?.score ? scores : [...scores, orderBy.score],
    });
    return sql`select *, ${rolledUp}::bool as approximate from (${totals}) totals`;
  }
  return pageOfGroups(context, request, { sortKeys: sortKeysOf(by, orderBy), totalsIn });
}

const isWhole = ({ edges }: Page<Group>): boolean => !edges[0]?.node.unread;

export async function listGroups(context: Context, request: GroupRequest): Promise<Page<Group>> {
  checkGroupings(request.by);
  await checkTimeZone(context.db, request.timeZone);
  const found = await readPage(context, request);
  if (isWhole(found)) return found;

  const until = Date.now() + FILLING_MS;
  let more = true;
  while (more && Date.now() < until) more = await fillModelUsage(context.db, request.projectId, request.traces);
  const again = more ? found : await readPage(context, request);
  if (isWhole(again)) return again;
  throw conflict(
    'The model calls of some of these traces are still being read after an upgrade, so the figures would be too low. ' +
      'The newest are read first. Try again later, or choose a later start.',
  );
}
