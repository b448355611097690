// The server writes every report. These are the ways to ask for one.
import type { ArenaData } from '../reports/arena.ts';
import type { CheckData, ComparisonData, ExperimentData, RunData } from '../reports/data.ts';
import type { FitData } from '../reports/fit.ts';
import type { ProductionData } from '../reports/production.ts';
import { graphql, type ResultOf } from './graphql.ts';
import { notice } from './notice.ts';
import { type RescoringOptions, rescoreForCheck } from './rescoring.ts';
import type { Session } from './session.ts';

/** How the text is laid out. With neither, it is plain and not wrapped. */
export interface Layout {
  width?: number;
  color?: boolean;
}

export const ReportFields = graphql(
  `fragment ReportFields on Report { data text(width: $width, color: $color) markdown html }`,
);

/** `Report.data`, which has those of these that apply. */
interface ReportData {
  check: CheckData;
  comparison: ComparisonData & { onlyErrors: string[] };
  production: ProductionData;
  experiment: ExperimentData;
  runs: RunData[][];
  arena: ArenaData;
  evaluatorFit?: FitData;
}

export type Report<Part extends keyof ReportData> = Omit<ResultOf<typeof ReportFields>, 'data'> & {
  data: Pick<ReportData, Part>;
};

/** Gives `data` the type of the fragments that the server ran for it. */
export const asReport = <Part extends keyof ReportData>(report: ResultOf<typeof ReportFields>): Report<Part> =>
  report as unknown as Report<Part>;

const Compare = graphql(
  `query Compare($id: ID!, $baselineId: ID, $clusterBy: String, $cases: Int!, $groupBy: String, $width: Int, $color: Boolean) {
    node(id: $id) { __typename ... on Experiment {
      comparison(baselineId: $baselineId, clusterBy: $clusterBy) { report(cases: $cases, groupBy: $groupBy) { ...ReportFields } }
    } }
  }`,
  [ReportFields],
);

export async function loadComparison(
  session: Session,
  candidate: string,
  baseline: string | undefined,
  options: Layout & RescoringOptions & { cases: number; groupBy?: string; clusterBy?: string },
): Promise<Report<'comparison'>> {
  const { cases, groupBy, clusterBy, width, color } = options;
  const experiment = await session.experiment(candidate);
  const { id } = experiment;
  const baselineId = baseline === undefined ? undefined : (await session.experiment(baseline, 'baseline')).id;
  // A comparison changes nothing, unless the caller has named plugins that only it can score with.
  if (session.ownPlugins) {
    const { notes } = await rescoreForCheck(session, experiment, { baselineId }, { ...options, onlyLocal: true });
    for (const note of notes) notice(`note: ${note}`);
  }
  const { node } = await session.api.request(Compare, { id, baselineId, clusterBy, cases, groupBy, width, color });
  return asReport(
    await session.found(node?.__typename === 'Experiment' ? node.comparison.report : null, 'EXPERIMENT', candidate),
  );
}
