// Works out a monitor's limit, once, when it is set. So an earlier period can never slide into a fault.
import { badInput } from '../../base/errors.ts';
import { counted } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { onlyRow, rows, type Sql, sql } from '../../db/sql.ts';
import type { Services } from '../../graphql/context.ts';
import { type Histogram, tallyOf, upperBoundOfMean } from '../../stats/change-detector.ts';
import { lossOf, samplesStarted } from './samples.ts';
import { figureOfLoss, isAmount, type Level, LONGEST_VISIT, scaleOf, shareAbove, type Watch } from './watch.ts';
import { nounOf } from './words.ts';

/** The chance that an earlier period looked so much better than it was that the limit is too strict. */
export const EARLIER_RISK = 0.01;
const FEWEST_EARLIER = 30;

function levelOfBound(watch: Watch, bound: number): Level {
  if (isAmount(watch.figure)) {
    if (bound <= 0) throw badInput(`bound is ${bound}. It must be above 0.`);
    return { limit: shareAbove(watch), threshold: bound, earlier: null };
  }
  const { worst, best } = scaleOf(watch);
  const limit = (bound - best) / (worst - best);
  if (limit > 0 && limit < 1) return { limit, threshold: null, earlier: null };
  const hint = watch.figure === 'SCORE_MEAN' ? "the ends of the score's scale" : 'as in 0.05 for 5%';
  throw badInput(
    `bound is ${bound}. It must be above ${Math.min(worst, best)} and below ${Math.max(worst, best)}, ${hint}.`,
  );
}

/** Cuts samples into visits as a check would have. Losses are rounded up, to keep the histogram small. */
const lossesOfVisits = (db: Db, { quietSeconds }: Watch, samples: Sql, loss: Sql): Promise<Histogram> =>
  rows(
    db,
    sql`with timed as (select unit, ${loss} as loss, extract(epoch from started_at)::float8 as at from (${samples}) sample),
        marked as (select *, at - lag(at) over (partition by unit order by at) as gap from timed),
        begun as (
          select *, max(at) filter (where gap is null or gap > ${quietSeconds}::int) over (partition by unit order by at) as began
          from marked),
        visit as (
          select avg(loss) as loss from begun
          group by unit, began, floor((at - began) / ${quietSeconds * LONGEST_VISIT}::int))
        select ceil(loss * 1e4 - 1e-6) / 1e4::float8 as value, count(*)::int from visit group by 1`,
  );

async function levelOfPeriod(
  db: Db,
  projectId: number,
  watch: Watch,
  { from, to, tolerance }: NonNullable<Watch['earlier']>,
): Promise<Level> {
  const samples = samplesStarted(projectId, watch, { from: new Date(from), to: new Date(to) });
  const { amount } = isAmount(watch.figure)
    ? await onlyRow<{ amount: number | null }>(
        db,
        sql`select percentile_disc(${1 - shareAbove(watch)}::float8) within group (order by value) as amount from (${samples}) sample`,
      )
    : { amount: null };
  const losses = await lossesOfVisits(db, watch, samples, lossOf(watch, amount));
  const { count, sum } = tallyOf(losses);
  if (count < FEWEST_EARLIER)
    throw badInput(
      `The earlier period has ${counted(count, nounOf(watch))} with a value, and ${FEWEST_EARLIER} are needed. Choose a longer one, or give a bound.`,
    );
  const highest = upperBoundOfMean(losses, EARLIER_RISK);
  const { worst, best } = scaleOf(watch);
  const limit = amount === null ? highest + tolerance / Math.abs(worst - best) : Math.max(highest, shareAbove(watch));
  if (limit >= 1)
    throw badInput(
      'Nothing could be worse than the earlier period by this tolerance, so the monitor would never fire.',
    );
  return {
    limit,
    threshold: amount === null ? null : amount * (1 + tolerance),
    earlier: { value: amount ?? figureOfLoss(watch, sum / count), count },
  };
}

export async function findLevel(services: Services, projectId: number, watch: Watch): Promise<Level> {
  const { earlier, bound } = watch;
  if (!earlier) return levelOfBound(watch, bound ?? 0);
  return services.heavyRead((db) => levelOfPeriod(db, projectId, watch, earlier));
}
