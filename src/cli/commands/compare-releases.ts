import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { refuseBlankNames } from '../../sdk/blank-settings.ts';
import { graphql } from '../../sdk/graphql.ts';
import { asReport, ReportFields } from '../../sdk/reports.ts';
import { type ClientOptions, examples, oneOf, repeated, withConnection } from '../options.ts';
import { layout, show } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';
import {
  conditions,
  type TraceFilter,
  type TraceFilterOptions,
  traceFilterOf,
  withTraceFilter,
} from '../trace-filter.ts';

const CompareReleases = graphql(
  `query CompareReleases($slug: String!, $baseline: TraceFilter!, $candidate: TraceFilter!, $filter: TraceFilter,
    $clusterBy: TraceCluster! = USER, $weighEqually: Boolean! = false, $scores: [String!], $directions: [MeasureDirectionInput!],
    $width: Int, $color: Boolean) {
    project(slug: $slug) {
      productionComparison(baseline: $baseline, candidate: $candidate, filter: $filter, clusterBy: $clusterBy,
        weighEqually: $weighEqually, scores: $scores, directions: $directions) { report { ...ReportFields } }
    }
  }`,
  [ReportFields],
);

interface Options extends ClientOptions, TraceFilterOptions {
  candidateWhere?: TraceFilter;
  baselineWhere?: TraceFilter;
  clusterBy?: 'USER' | 'SESSION';
  weighEqually?: boolean;
  score?: string[];
  lowerIsBetter?: string[];
  higherIsBetter?: string[];
}

function directionsOf({ lowerIsBetter = [], higherIsBetter = [] }: Options) {
  const both = lowerIsBetter.find((name) => higherIsBetter.includes(name));
  if (both) throw badInput(`${quoted(both)} cannot be better both when lower and when higher.`);
  return [
    ...lowerIsBetter.map((name) => ({ name, direction: 'LOWER' as const })),
    ...higherIsBetter.map((name) => ({ name, direction: 'HIGHER' as const })),
  ];
}

function compare(candidate: string | undefined, baseline: string | undefined, options: Options): Promise<void> {
  refuseBlankNames({ 'The candidate': candidate, 'The baseline': baseline });
  if (candidate === undefined && !options.candidateWhere) throw badInput('Name a release, or give --candidate-where.');
  requireStoredData(options, '"compare-releases"');
  const variables = {
    candidate: { release: candidate, ...options.candidateWhere },
    baseline: { release: baseline, ...options.baselineWhere },
    filter: traceFilterOf(options),
    clusterBy: options.clusterBy,
    weighEqually: options.weighEqually,
    scores: options.score,
    directions: directionsOf(options),
  };
  return inSession(options, async ({ api, slug }) => {
    const { project } = await api.request(CompareReleases, { slug, ...variables, ...layout() });
    if (!project) throw notFound(`There is no project ${quoted(slug)}.`);
    const report = asReport<'production'>(project.productionComparison.report);
    await show(options, report.data.production, report);
  });
}

export function compareReleasesCommand(program: Command): void {
  const command = program
    .command('compare-releases')
    .summary('show what changed between two releases in production')
    .description('Compares two sets of traces on each score, the error rate, latency and cost. It gates nothing.')
    .argument('[candidate]', 'a release, as its traces name it')
    .argument('[baseline]', 'another release; all other traces unless given')
    .option('--candidate-where <field=value>', 'like --where, for the candidate alone', conditions)
    .option('--baseline-where <field=value>', 'like --where, for the baseline alone', conditions)
    .option(
      '--cluster-by <field>',
      'user or session: whose traces are not independent; user unless given',
      oneOf(['USER', 'SESSION']),
    )
    .option('--weigh-equally', 'count each user or session once, however many traces it has')
    .option('--score <name>', 'compare only these scores; repeatable', repeated)
    .option('--lower-is-better <score>', 'as for toxicity; repeatable', repeated)
    .option('--higher-is-better <score>', 'for a number that does not say whether it passed; repeatable', repeated);
  withConnection(withTraceFilter(command))
    .addHelpText(
      'after',
      examples(
        'compare-releases v2 v1 --from 7d --where environment=production',
        'compare-releases --candidate-where from=24h --baseline-where from=8d',
      ),
    )
    .action(compare);
}
