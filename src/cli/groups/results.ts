import type { Command } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { GROUP_FIGURES, TIME_FIELDS } from '../../base/group-fields.ts';
import { counted, dollars, figure, quoted } from '../../base/words.ts';
import { type Block, excerpt } from '../../reports/blocks.ts';
import { graphql, type ResultOf, type SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { type ItemFilterOptions, itemFilterOf, withItemFilter } from '../item-filter.ts';
import { repeated } from '../options.ts';
import { show, table } from '../output.ts';
import { type GroupOptions, groupingsOf, orderOf } from './options.ts';
import { scoreCell } from './traces.ts';

const ResultGroups = graphql(`
  query ResultGroups($slug: String!, $by: [ResultGrouping!]!, $filter: ResultGroupFilter, $timeZone: String!, $orderBy: GroupOrder, $first: Int!) {
    project(slug: $slug) {
      resultGroups(by: $by, filter: $filter, timeZone: $timeZone, orderBy: $orderBy, first: $first) {
        totalCount staleRuns
        nodes {
          keys start dataset { name } experiment { id } experimentCount itemCount count errors errorRate
          p50DurationMs p95DurationMs totalTokens costUsd costIsPartial warnings
          scores { name count mean interval { low high } passRate }
          metrics { name scored missing skipped errors }
        }
      }
    }
  }
`);

type Group = NonNullable<ResultOf<typeof ResultGroups>['project']>['resultGroups']['nodes'][number];

const FIELDS = [
  ...TIME_FIELDS,
  ...(['EXPERIMENT', 'DATASET', 'MODEL', 'APP_CONFIG', 'BRANCH', 'VERSION_LABEL', 'TAG', 'METADATA', 'ITEM'] as const),
] satisfies SchemaType<'ResultField'>[];

export interface ResultGroupOptions extends GroupOptions, ItemFilterOptions {
  dataset?: string;
  experiment?: string[];
}

export const withResultFilter = (command: Command): Command =>
  withItemFilter(
    command
      .optionsGroup('For results:')
      .option('--dataset <name>', 'only the experiments on this dataset')
      .option('--experiment <name>', 'only these experiments; repeatable', repeated),
  ).optionsGroup('Options:');

/** A filter that is silently ignored would pass all traffic, or all results, for a slice. */
export function checkFlagsFit(what: string, options: ResultGroupOptions): void {
  const foreign =
    what === 'results'
      ? (['where', 'exact'] as const)
      : (['dataset', 'experiment', 'search', 'tag', 'metadata'] as const);
  const flag = foreign.find((name) => options[name] !== undefined);
  const instead = what === 'results' ? '--dataset, --experiment, --search, --tag or --metadata' : '--where';
  if (flag) throw badInput(`--${flag} does not apply to ${what}. Narrow them with ${instead}.`);
}

async function filterOf(session: Session, options: ResultGroupOptions): Promise<SchemaType<'ResultGroupFilter'>> {
  const { dataset, experiment, from, to, score } = options;
  const datasetId = dataset === undefined ? undefined : (await session.resolve('DATASET', dataset)).id;
  const experiments = experiment && (await Promise.all(experiment.map((name) => session.experiment(name))));
  return {
    ...itemFilterOf(options),
    experiments: { datasetId, from, to },
    experimentIds: experiments?.map(({ id }) => id),
    metrics: score,
  };
}

/** Each warning once, numbered in the order in which the table first has it. */
const notesOf = (groups: Group[]): string[] => [...new Set(groups.flatMap(({ warnings }) => warnings))];

function tableOf(groups: Group[], by: string[], names: string[]): Block[] {
  const notes = notesOf(groups);
  const always = true;
  const columns: [header: string, shown: boolean, cell: (group: Group) => string | null | undefined][] = [
    // Items and experiments of different datasets may share a name.
    [
      'in dataset',
      new Set(groups.map(({ dataset }) => dataset?.name)).size > 1 && !by.includes('dataset'),
      ({ dataset }) => dataset?.name,
    ],
    ['experiments', always, ({ experimentCount }) => figure(experimentCount)],
    ['outputs', always, ({ count }) => figure(count)],
    ['failed', always, ({ errors }) => figure(errors)],
    [
      'p95 ms',
      groups.some(({ p95DurationMs }) => p95DurationMs !== null),
      ({ p95DurationMs: ms }) => (ms === null ? null : figure(ms)),
    ],
    [
      'cost',
      groups.some(({ costUsd }) => costUsd !== null),
      ({ costUsd, costIsPartial }) => (costUsd === null ? 'unknown' : `${dollars(costUsd)}${costIsPartial ? '+' : ''}`),
    ],
    ...names.map((name): (typeof columns)[number] => [
      name,
      always,
      ({ scores }) => scoreCell(scores.find((score) => score.name === name)),
    ]),
    [
      'notes',
      notes.length > 0,
      ({ warnings }) => warnings.map((warning) => `[${notes.indexOf(warning) + 1}]`).join(''),
    ],
  ];
  const shown = columns.filter(([, isShown]) => isShown);
  return table(
    [...by, ...shown.map(([header]) => header)],
    groups.map((group) => [
      ...group.keys.map((key) => excerpt(key ?? '(none)', 60)),
      ...shown.map(([, , cell]) => cell(group)),
    ]),
    'No scored experiment matches.',
  );
}

export async function showResultGroups(session: Session, options: ResultGroupOptions): Promise<void> {
  const { timeZone, limit: first } = options;
  const by = groupingsOf(options, FIELDS);
  const asked = {
    by,
    timeZone,
    first,
    orderBy: orderOf(options, GROUP_FIGURES),
    filter: await filterOf(session, options),
  };
  const { project } = await session.api.request(ResultGroups, { slug: session.slug, ...asked });
  if (!project) throw notFound(`There is no project ${quoted(options.project)}.`);
  const { nodes, totalCount, staleRuns } = project.resultGroups;
  if (totalCount > nodes.length) notice(`Showing ${nodes.length} of ${totalCount}; see --limit.`);
  if (staleRuns > 0) notice(`Left out: ${counted(staleRuns, 'run')} whose outputs changed after scoring.`);
  const names = [...new Set(nodes.flatMap(({ metrics }) => metrics.map(({ name }) => name)))].sort();
  for (const name of options.score ?? [])
    if (!names.includes(name)) notice(`None of these groups has the score ${quoted(name)}.`);
  const units = by.some(({ field }) => field === 'ITEM') ? 'experiments' : 'items';
  const legend = [
    ...(nodes.length > 0 ? [`A score is its mean, its 95% interval and how many ${units} have it.`] : []),
    ...(nodes.some((group) => group.costUsd !== null && group.costIsPartial)
      ? ['+ marks a cost that leaves out outputs with none.']
      : []),
    ...notesOf(nodes).map((note, at) => `[${at + 1}] ${note}`),
  ];
  return show(options, nodes, [
    ...tableOf(nodes, options.by ?? [], names),
    ...legend.map((text): Block => ({ kind: 'text', text })),
  ]);
}
