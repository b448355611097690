// The order of groups.
import { badInput } from '../../base/errors.ts';
import { raw, type Sql, sql } from '../../db/sql.ts';
import type { SortKey } from '../../graphql/paging.ts';
import { type Grouping, isTimeUnit } from './keys.ts';

const FIGURES = {
  COUNT: sql`count`,
  ERRORS: sql`errors`,
  ERROR_RATE: sql`errors::float8 / count`,
  MEAN_DURATION: sql`mean_duration_ms`,
  P50_DURATION: sql`percentiles[1]`,
  P90_DURATION: sql`percentiles[2]`,
  P95_DURATION: sql`percentiles[3]`,
  P99_DURATION: sql`percentiles[4]`,
  MODEL_CALLS: sql`model_calls`,
  INPUT_TOKENS: sql`input_tokens`,
  OUTPUT_TOKENS: sql`output_tokens`,
  TOTAL_TOKENS: sql`coalesce(input_tokens + output_tokens, input_tokens, output_tokens)`,
  COST: sql`cost_usd`,
};

const SCORE_FIGURES = {
  SCORE_MEAN: (score: Sql) => sql`round((${score} ->> 'mean')::numeric, 300)`,
  SCORE_PASS_RATE: (score: Sql) => sql`${score} ->> 'passRate'`,
  SCORE_COUNT: (score: Sql) => sql`coalesce(nullif(${score} ->> 'valued', '0'), ${score} ->> 'judged')`,
};

type ScoreFigure = keyof typeof SCORE_FIGURES;
export type GroupFigure = 'TIME' | keyof typeof FIGURES | ScoreFigure;

export const GROUP_FIGURES = ['TIME', ...Object.keys(FIGURES), ...Object.keys(SCORE_FIGURES)] as GroupFigure[];

export interface GroupOrder {
  figure: GroupFigure;
  score?: string | null;
  direction: 'ASC' | 'DESC';
}

const isOfScore = (figure: GroupFigure): figure is ScoreFigure => figure in SCORE_FIGURES;

export const needsPercentiles = (order: GroupOrder | null | undefined): boolean => /^P\d/.test(order?.figure ?? '');

/** For a kind of group that works a figure out in its own way. */
type OwnFigures = Partial<typeof FIGURES>;

function figureOf({ figure, score }: GroupOrder, by: Grouping[], own: OwnFigures): Sql {
  if (isOfScore(figure)) {
    if (!score) throw badInput(`orderBy.figure is ${figure}, so orderBy.score must name a score.`);
    return SCORE_FIGURES[figure](sql`scores_by_name -> ${score}::text`);
  }
  if (score != null) throw badInput(`orderBy.score is given, but ${figure} is no figure of a score.`);
  if (figure !== 'TIME') return own[figure] ?? FIGURES[figure];
  if (by.some(({ field }) => isTimeUnit(field))) return sql`extract(epoch from start)`;
  throw badInput('orderBy.figure is TIME, but by has no unit of time.');
}

/** All ascending, as a cursor needs them. Nulls come last in either direction, and the group's keys settle ties. */
export function sortKeysOf(by: Grouping[], order: GroupOrder | null | undefined, own: OwnFigures = {}): SortKey[] {
  const nullsLast = (value: Sql, type: SortKey[1], none: Sql): SortKey[] => [
    [sql`(${value} is null)::int`, 'int'],
    [sql`coalesce(${value}, ${none})`, type],
  ];
  const sign = raw(order?.direction === 'DESC' ? '-' : '');
  return [
    ...(order ? nullsLast(sql`${sign}(${figureOf(order, by, own)})::float8`, 'float8', sql`0`) : []),
    [sql`extract(epoch from start)::float8`, 'float8'],
    [sql`-count`, 'int'],
    ...by
      .filter(({ field }) => !isTimeUnit(field))
      .flatMap((_, at) => nullsLast(raw(`keys[${at + 1}]`), 'text', sql`''`)),
  ];
}
