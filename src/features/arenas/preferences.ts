// Which models an arena's pairwise evaluator preferred, as Bradley–Terry ratings.
import type { Db, EvaluationRun } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import { TIE } from '../../evaluation/pairwise.ts';
import { HEAD_TO_HEAD, matchesOf } from '../../runner/arena/matches.ts';
import type { Rating } from '../../stats/bradley-terry.ts';
import type { Interval } from '../../stats/interval.ts';
import type { StatsPool } from '../../stats/pool.ts';
import { biasNotes, type HeadToHead } from '../scoring/head-to-head.ts';
import { headToHeadOf } from '../scoring/summary.ts';

/** Ratings are given as in chess: the mean is 1,000, and 400 points more make the odds ten to one. */
const eloOf = (strength: number): number => 1000 + (400 * strength) / Math.LN10;

export type MatchRecord = { wins: number; ties: number; losses: number };

export type Preference = MatchRecord & {
  winRate: number;
  winRateInterval: Interval;
  rating: number;
  /** An end is null where the comparisons set no limit. */
  ratingInterval: { low: number | null; high: number | null };
  opponents: (MatchRecord & { key: string })[];
};

export interface Preferences {
  /** By key. A model that was never compared has none. */
  ofModel: Map<string, Preference>;
  /** By key: its comparisons that have an error or no result. */
  unjudged: Map<string, number>;
  /** Every comparison has a result, even if that is an error. */
  finished: boolean;
  /** The cases with at least one comparison. */
  cases: number;
  /** The standard error of the difference between two models' win rates. */
  gapError(first: string, second: string): number | undefined;
  notes: string[];
}

interface Contender {
  key: string;
  experimentId: number;
}

/** The latest run of a match that the arena itself began, or that its client filled. */
export const matchRunOf = (experimentId: number | Sql, baselineId: number | Sql): Sql => sql`
  select * from evaluation_run
  where experiment_id = ${experimentId} and baseline_id = ${baselineId} and name = ${HEAD_TO_HEAD} and for_comparison
  order by id desc limit 1`;

export interface Match {
  candidateKey: string;
  baselineKey: string;
  run: EvaluationRun;
}

export async function loadMatches(db: Db, arenaId: number): Promise<Match[]> {
  const found = await rows<EvaluationRun & Omit<Match, 'run'>>(
    db,
    sql`select candidate.key as candidate_key, baseline.key as baseline_key, run.*
        from arena_entry candidate join arena_entry baseline using (arena_id)
        cross join lateral (${matchRunOf(sql`candidate.experiment_id`, sql`baseline.experiment_id`)}) run
        where arena_id = ${arenaId} and baseline.experiment_id < candidate.experiment_id
        order by candidate.experiment_id, baseline.experiment_id`,
  );
  return found.map(({ candidateKey, baselineKey, ...run }) => ({ candidateKey, baselineKey, run }));
}

type CaseTally = MatchRecord & { position: number; score: number | null; errors: number; lacking: number };

/** A failed call loses to any answer, or a model could win on the few cases that it answered. Two failures are no match. */
function tallyCases(db: Db, candidateId: number, baselineId: number, run?: EvaluationRun): Promise<CaseTally[]> {
  const count = (condition: Sql): Sql => sql`count(*) filter (where ${condition})::int`;
  const tie = sql`${TIE}::float8`;
  return rows(
    db,
    sql`select position, avg(score) as score, ${count(sql`score > ${tie}`)} as wins, ${count(sql`score = ${tie}`)} as ties,
               ${count(sql`score < ${tie}`)} as losses, ${count(sql`status = 'ERROR'`)} as errors,
               ${count(sql`status is null`)} as lacking
        from (
          select position, trial, coalesce(max(forfeit), max(score)) as score,
                 case when count(forfeit) = 0 then max(status) else 'SCORED' end as status
          from (
            select position, trial, 1 as outputs, case when failed then (experiment_id = ${baselineId})::int end as forfeit,
                   null::float8 as score, null::text as status
            from output where experiment_id in (${candidateId}, ${baselineId})
            union all
            select position, trial, 0, null, score, status::text from evaluation_result
            where run_id = ${run && !run.stale ? run.id : null}::int
          ) both_tables group by position, trial having sum(outputs) = 2 and count(forfeit) < 2
        ) slots group by position`,
  );
}

const totalOf = <Field extends string>(list: Record<Field, number>[], field: Field): number =>
  list.reduce((sum, entry) => sum + entry[field], 0);

const recordOf = (records: MatchRecord[]): MatchRecord => ({
  wins: totalOf(records, 'wins'),
  ties: totalOf(records, 'ties'),
  losses: totalOf(records, 'losses'),
});

function notesOn(runs: EvaluationRun[]): string[] {
  const tallies = runs.flatMap((run): HeadToHead | [] => (!run.stale && headToHeadOf(run)) || []);
  return biasNotes({
    askedInBothOrders: totalOf(tallies, 'askedInBothOrders'),
    firstPositionDecided: totalOf(tallies, 'firstPositionDecided'),
    secondPositionDecided: totalOf(tallies, 'secondPositionDecided'),
    longerWon: totalOf(tallies, 'longerWon'),
    shorterWon: totalOf(tallies, 'shorterWon'),
  });
}

function preferenceOf(rating: Rating, opponents: Preference['opponents']): Preference {
  const { strength, strengthInterval, winRate, winRateInterval } = rating;
  const end = (value: number): number | null => (Number.isFinite(value) ? eloOf(value) : null);
  const ratingInterval = { low: end(strengthInterval.low), high: end(strengthInterval.high) };
  return { ...recordOf(opponents), winRate, winRateInterval, rating: eloOf(strength), ratingInterval, opponents };
}

/** `contenders` are in the order of their experiments. `weights` gives the cases that count, by position. */
export async function measurePreferences(
  db: Db,
  stats: StatsPool,
  contenders: Contender[],
  weights: Map<number, number>,
): Promise<Preferences> {
  const matches = [];
  for (const { baseline, candidate } of matchesOf(contenders)) {
    const [run] = await rows<EvaluationRun>(db, matchRunOf(candidate.experimentId, baseline.experimentId));
    const all = await tallyCases(db, candidate.experimentId, baseline.experimentId, run);
    const cases = all.filter(({ position }) => weights.has(position));
    const judged = cases.filter(({ position, score }) => score !== null && weights.get(position));
    matches.push({ first: candidate.key, second: baseline.key, run, cases, judged });
  }
  const involving = (key: string) => (match: { first: string; second: string }) =>
    match.first === key || match.second === key;
  const played = matches.filter(({ judged }) => judged.length > 0);
  const keys = contenders.map(({ key }) => key).filter((key) => played.some(involving(key)));
  const positions = [...new Set(played.flatMap(({ judged }) => judged.map(({ position }) => position)))].sort(
    (a, b) => a - b,
  );
  const tournament = {
    contenders: keys.length,
    weights: Float64Array.from(positions, (position) => weights.get(position) as number),
    matches: played.map(({ first, second, judged }) => {
      const scoreAt = new Map(judged.map(({ position, score }) => [position, score]));
      const scores = Float64Array.from(positions, (position) => scoreAt.get(position) ?? Number.NaN);
      return { first: keys.indexOf(first), second: keys.indexOf(second), scores };
    }),
  };
  const fitted = played.length > 0 ? await stats.rateContenders(tournament) : undefined;

  const ofModel = new Map<string, Preference>();
  for (const [at, key] of keys.entries()) {
    const opponents = played.filter(involving(key)).map(({ first, second, judged }) => {
      const { wins, ties, losses } = recordOf(judged);
      return first === key ? { key: second, wins, ties, losses } : { key: first, wins: losses, ties, losses: wins };
    });
    const rating = fitted?.ratings[at];
    if (rating) ofModel.set(key, preferenceOf(rating, opponents));
  }
  const unjudged = new Map<string, number>();
  for (const { key } of contenders) {
    const cases = matches.filter(involving(key)).flatMap((match) => match.cases);
    unjudged.set(key, totalOf(cases, 'errors') + totalOf(cases, 'lacking'));
  }
  return {
    ofModel,
    unjudged,
    finished: matches.every(({ cases }) => totalOf(cases, 'lacking') === 0),
    cases: positions.length,
    gapError: (first, second) => fitted?.gapErrors[keys.indexOf(first)]?.[keys.indexOf(second)],
    notes: notesOn(matches.flatMap(({ run }) => run ?? [])),
  };
}
