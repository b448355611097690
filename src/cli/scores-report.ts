// What `run`, `score` and `retry` print.
import { graphql, type SchemaType } from '../sdk/graphql.ts';
import { asReport, type Report, ReportFields } from '../sdk/reports.ts';
import type { Session } from '../sdk/session.ts';
import { layout } from './output.ts';

const ScoresReport = graphql(
  `query ScoresReport($input: ScoresReportInput!, $width: Int, $color: Boolean) { scoresReport(input: $input) { ...ReportFields } }`,
  [ReportFields],
);

/** The candidate comes last. `byDefault` says that no evaluator was named. */
export const scoresOf = (
  scored: { id: string; runs: { id: string }[] }[],
  byDefault = false,
): SchemaType<'ScoresReportInput'> => ({
  experiments: scored.map(({ id, runs }) => ({ experimentId: id, runIds: runs.map((run) => run.id) })),
  byDefault,
  client: 'CLI',
});

export const scoresReport = async (
  { api }: Session,
  input: SchemaType<'ScoresReportInput'>,
): Promise<Report<'runs' | 'evaluatorFit'>> =>
  asReport((await api.request(ScoresReport, { input, ...layout() })).scoresReport);
