// A pairwise run's wins, ties and losses, and what else than quality may have decided them.
import { counted, listed } from '../../base/words.ts';
import type { Db } from '../../db/client.ts';
import { onlyRow, type Sql, sql } from '../../db/sql.ts';
import { TIE } from '../../evaluation/pairwise.ts';
import { MIN_UNITS } from '../../stats/power.ts';

/** Each count is of results, so every trial counts and weights do not. */
export type HeadToHead = {
  wins: number;
  ties: number;
  losses: number;
  winsByDefault: number;
  tiesByDefault: number;
  lossesByDefault: number;
  askedInBothOrders: number;
  firstPositionDecided: number;
  secondPositionDecided: number;
  longerWon: number;
  shorterWon: number;
};

/** A condition on a result: a failure or the lack of an answer decided it, and no evaluator was asked. */
const BY_DEFAULT: Sql = sql`coalesce(metadata ->> 'by_default' = 'true', false)`;

export function countHeadToHead(db: Db, runId: number): Promise<HeadToHead> {
  const count = (condition: Sql): Sql => sql`count(*) filter (where ${condition})::int`;
  const metric = (name: string): Sql => sql`(metrics ->> ${name}::text)::float8`;
  return onlyRow(
    db,
    sql`select ${count(sql`lead > 0`)} as wins, ${count(sql`lead = 0`)} as ties, ${count(sql`lead < 0`)} as losses,
               ${count(sql`lead > 0 and by_default`)} as wins_by_default,
               ${count(sql`lead = 0 and by_default`)} as ties_by_default,
               ${count(sql`lead < 0 and by_default`)} as losses_by_default,
               count(coalesce(first, second))::int as asked_in_both_orders,
               ${count(sql`first = 1`)} as first_position_decided, ${count(sql`second = 1`)} as second_position_decided,
               ${count(sql`longer = 1`)} as longer_won, ${count(sql`longer = 0`)} as shorter_won
        from (
          select score - ${TIE}::float8 as lead, ${BY_DEFAULT} as by_default, ${metric('longer_won')} as longer,
                 ${metric('first_position_decided')} as first, ${metric('second_position_decided')} as second
          from evaluation_result where run_id = ${runId} and status = 'SCORED'
        ) results`,
  );
}

export const recordText = ({ wins, ties, losses }: Pick<HeadToHead, 'wins' | 'ties' | 'losses'>): string =>
  `${counted(wins, 'win')}, ${counted(ties, 'tie')}, ${counted(losses, 'loss', 'losses')}`;

export const countByDefault = (tally: HeadToHead): number =>
  tally.winsByDefault + tally.tiesByDefault + tally.lossesByDefault;

export function byDefaultNote(tally: HeadToHead): string | undefined {
  const parts = [
    tally.winsByDefault > 0 && `${counted(tally.winsByDefault, 'win')} where the baseline failed or gave no answer`,
    tally.tiesByDefault > 0 && `${counted(tally.tiesByDefault, 'tie')} where both failed`,
    tally.lossesByDefault > 0 &&
      `${counted(tally.lossesByDefault, 'loss', 'losses')} where the candidate failed or gave no answer`,
  ].filter((part) => typeof part === 'string');
  return parts.length > 0 ? `Decided without the evaluator: ${listed(parts)}.` : undefined;
}

type Bias = Pick<
  HeadToHead,
  'askedInBothOrders' | 'firstPositionDecided' | 'secondPositionDecided' | 'longerWon' | 'shorterWon'
>;

/** The share of the judged pairs whose verdict changed with the order. Too few pairs say nothing of a judge, and give 0. */
export function positionShare({ askedInBothOrders, firstPositionDecided, secondPositionDecided }: Bias): number {
  return askedInBothOrders < MIN_UNITS ? 0 : (firstPositionDecided + secondPositionDecided) / askedInBothOrders;
}

export const positionText = ({ askedInBothOrders, firstPositionDecided, secondPositionDecided }: Bias): string =>
  `${firstPositionDecided + secondPositionDecided} of ${counted(askedInBothOrders, 'pair')}`;

export function biasNotes(tally: Bias): string[] {
  const { askedInBothOrders, firstPositionDecided: first, secondPositionDecided: second, longerWon } = tally;
  const unequal = longerWon + tally.shorterWon;
  const positions = first + second > 0 ? `: ${first} for the answer shown first, and ${second} for the second` : '';
  return [
    askedInBothOrders > 0 && `Position decided ${positionText(tally)}${positions}.`,
    unequal > 0 &&
      `The longer answer won ${longerWon} of ${counted(unequal, 'pair')} with a winner and unequal lengths.`,
  ].filter((note) => typeof note === 'string');
}

export const headToHeadNotes = (tally: HeadToHead): string[] =>
  [...biasNotes(tally), byDefaultNote(tally) ?? []].flat();
