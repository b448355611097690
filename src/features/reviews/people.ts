// How well people agree with each other, which bounds how well any judge can agree with them.
import { groupBy } from '../../base/lists.ts';
import type { Db, Review } from '../../db/client.ts';
import { rows, type Sql, sql } from '../../db/sql.ts';
import { krippendorffAlpha, type Reliability } from '../../stats/krippendorff.ts';
import { type Ballot, resolve } from './resolution.ts';

export const verdictColumns = sql`review.id, review.subject, review.reviewer_key, review.settles, review.created_at, review.verdict`;

type Verdict = Ballot & Pick<Review, 'subject' | 'verdict'> & { passed: boolean };

/**
 * `verdicts` selects `verdictColumns` and the judge's `passed`. The ratings are people's own passes and fails. Their
 * verdicts would not do: with a good judge nearly all are AGREE, and chance alone would seem to explain that.
 */
export async function agreementAmong(db: Db, verdicts: Sql): Promise<Reliability> {
  const shared = await rows<Verdict>(
    db,
    sql`select * from (select *, count(*) over (partition by subject) as others from (${verdicts}) verdicts) counted
        where others > 1`,
  );
  const units = [...groupBy(shared, ({ subject }) => subject).values()].map((reviews) =>
    resolve(reviews, ({ verdict, passed }) => Number(passed === (verdict === 'AGREE'))).votes.map(
      ({ answer }) => answer,
    ),
  );
  return krippendorffAlpha(units);
}
