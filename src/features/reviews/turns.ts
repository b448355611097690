// Hands out the scores and results that wait for a verdict, one at a time, so that no two people get the same one.
import type { Audit, Db } from '../../db/client.ts';
import { allOf, type Sql, sql } from '../../db/sql.ts';
import { endLeases, type LeaseHolder, takeLeases } from '../leases/leases.ts';
import { type ScoreConditions, scoresMatching } from '../scores/graphql.ts';
import { drawOf } from './audits.ts';

export type ReviewNeed = 'FIRST' | 'SECOND' | 'TIE';

export interface TurnRequest extends LeaseHolder {
  /** Without an audit, it is a score that meets `filter`. */
  audit?: Audit;
  filter: ScoreConditions;
  need: ReviewNeed;
  /** One who may settle is also given the ties that they are a party to. */
  maySettle: boolean;
  skip: string[];
}

/** A lease is chosen among this many, so that its cost does not grow with the backlog. */
const CONSIDERED = 1_000;

function needs({ need, holder, maySettle }: TurnRequest, itsReviews: Sql): Sql {
  const verdicts = sql`from review where ${itsReviews} and verdict is not null`;
  if (need === 'FIRST') return sql`not exists (select ${verdicts})`;
  const notMine = sql`not bool_or(reviewer_key = ${holder})`;
  const wanted =
    need === 'SECOND'
      ? sql`${notMine} and count(distinct reviewer_key) = 1 and not bool_or(settles)`
      : allOf(sql`not bool_or(counts)`, !maySettle && notMine);
  // The first condition lets Postgres start from the reviews, which are far fewer than the scores.
  return sql`exists (select ${verdicts}) and (select ${wanted} ${verdicts})`;
}

/** Selects the `subject` and `place` of all that wait and were not skipped. An audit goes in the order of its draw. */
export function waitingFor(request: TurnRequest): Sql {
  const { projectId, audit, filter, skip } = request;
  const subject = audit?.runId
    ? sql`concat_ws(':', 'result', result.run_id, result.position, result.trial)`
    : sql`'score:' || score.id`;
  const { from, itsReviews } = audit
    ? drawOf(audit)
    : { from: sql`score`, itsReviews: sql`review.score_id = score.id` };
  const among = audit
    ? sql`audit_id = ${audit.id}`
    : sql`project_id = ${projectId} and score.passed is not null and ${scoresMatching(filter)}`;
  return sql`select ${subject} as subject, ${audit ? sql`audit_item.position` : sql`score.id`} as place from ${from}
    where ${allOf(among, needs(request, itsReviews), sql`${subject} <> all (${skip}::text[])`)}`;
}

/** Gives back what was skipped, and leases `wanted` or else the next one. Call it in a transaction. */
export async function takeTurn(tx: Db, request: TurnRequest, wanted?: string | null): Promise<string | undefined> {
  // A score is found by its id, or else every renewal would read all of the project's scores.
  const scoreId = request.audit ? undefined : wanted?.match(/^score:(\d{1,18})$/)?.[1];
  const isWanted = scoreId ? sql`place = ${scoreId}::bigint` : wanted && sql`subject = ${wanted}`;
  const next = sql`select subject, 1 as seats, ${request.audit ? sql`place` : sql`-place`} as rank
    from (${waitingFor(request)}) waiting where ${allOf(isWanted)}
    order by place ${request.audit ? sql`asc` : sql`desc`} limit ${CONSIDERED}`;
  const [lease] = await takeLeases(tx, request, next, 1);
  await endLeases(tx, request, request.skip);
  return lease?.subject;
}
