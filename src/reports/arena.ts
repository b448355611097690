import { graphql, type ResultOf } from '../base/graphql.ts';
import { counted, dollars } from '../base/words.ts';
import { RISK } from '../stats/settle.ts';
import { type Block, type Cell, excerpt, figure } from './blocks.ts';
import { onlyErrorsOf, onlyErrorsReport } from './only-errors.ts';
import { PreferenceFields, preferenceBlocks, winRateOf } from './preferences.ts';

export const ArenaFields = graphql(
  `
  fragment ArenaFields on Arena {
    id name label status stopReason stopEarly stopEarlyNote shuffleSeed evalgraphVersion createdAt finishedAt config
    usage { calls plannedCalls unpricedCalls costUsd judgeCostUsd }
    entries { key model provider experiment { id name git { commit dirty } runs { onlyErrors } outputs(first: 1, filter: { status: [FAILED] }) { nodes { error } } } }
    ranking(weights: $weights) {
      headline hypothetical tooClose casesNeeded rankedCases notes criteria { weights { name value } }
      standings {
        key status rank rankRange { best worst } composite paretoOptimal accuracy accuracyInterval { low high } reliability
        costPer1kCallsUsd meanLatencyMs p95LatencyMs attempted completed passed unscored flakyCases violations warnings
        drop { reason afterCases savedCalls savedCostUsd }
        unjudged preference { ...PreferenceFields }
        contributions { name weight value normalized } metrics { name value } accuracyByTag { name value }
      }
    }
    failures: cases(first: 3, filter: { failed: true }) {
      nodes { item { key input expectedOutput } cells { key output { output } result { passed missing } } }
    }
  }
`,
  [PreferenceFields],
);

export type ArenaData = ResultOf<typeof ArenaFields>;
type Standing = ArenaData['ranking']['standings'][number];

function rankOf({ status, rank, rankRange: range }: Standing): Cell {
  if (status === 'DROPPED') return { text: 'dropped', tone: 'unsure' };
  if (status !== 'RANKED') return { text: status === 'NO_DATA' ? 'no data' : 'disqualified', tone: 'bad' };
  return range && range.best < range.worst ? `${rank} (${range.best}–${range.worst})` : String(rank);
}

/** An arena that only compares its models with each other has no accuracy. */
function leaderboardOf(standings: Standing[]): Block {
  const rated = standings.some(({ preference }) => preference);
  const unused = !rated
    ? ['win rate']
    : standings.every(({ accuracy }) => accuracy === null)
      ? ['accuracy', 'passed']
      : [];
  const used = <Entry>(row: Entry[]): Entry[] => row.filter((_, at) => !unused.includes(COLUMNS[at] ?? ''));
  return { kind: 'table', header: used(COLUMNS), rows: standings.map(rowOf).map(used) };
}

const COLUMNS = [
  'rank',
  'model',
  'composite',
  'win rate',
  'accuracy',
  'passed',
  'reliability',
  'per 1k calls',
  'mean ms',
];

const rowOf = (standing: Standing): Cell[] => {
  const { key, paretoOptimal, composite, accuracy, passed, completed, reliability, meanLatencyMs } = standing;
  const { accuracyInterval: interval, costPer1kCallsUsd: cost } = standing;
  return [
    rankOf(standing),
    `${key}${paretoOptimal ? ' *' : ''}`,
    figure(composite),
    standing.preference ? winRateOf(standing.preference) : '',
    interval ? `${figure(accuracy)} [${figure(interval.low)}, ${figure(interval.high)}]` : '',
    completed > 0 ? `${passed} of ${completed}` : '',
    figure(reliability, 2),
    cost === null ? '' : dollars(cost),
    figure(meanLatencyMs, 0),
  ];
};

/** A table with a row for each model and a column for each name that any of them has. */
function byName(
  heading: string,
  standings: Standing[],
  valuesOf: (standing: Standing) => { name: string; value: number }[],
): Block[] {
  const names = [...new Set(standings.flatMap((standing) => valuesOf(standing).map(({ name }) => name)))].slice(0, 12);
  const rows = standings
    .filter((standing) => valuesOf(standing).length > 0)
    .map((standing) => [
      standing.key,
      ...names.map((name) => figure(valuesOf(standing).find((one) => one.name === name)?.value)),
    ]);
  return names.length > 1
    ? [
        { kind: 'heading', text: heading },
        { kind: 'table', header: ['model', ...names], rows },
      ]
    : [];
}

function remarksOnDrops(arena: ArenaData): string[] {
  const {
    stopEarly,
    stopEarlyNote,
    shuffleSeed,
    status,
    ranking: { standings },
  } = arena;
  const drops = standings.flatMap(({ key, drop }) => {
    if (!drop) return [];
    const { afterCases, savedCalls, savedCostUsd, reason } = drop;
    const money = savedCostUsd ? ` and about ${dollars(savedCostUsd)}` : '';
    return `${key}: Dropped after ${counted(afterCases, 'case')}, which saved ${counted(savedCalls, 'call')}${money}. ${reason}`;
  });
  if (drops.length > 0)
    return [
      ...drops,
      `The cases ran in the order of seed ${shuffleSeed}, with at most a ${100 * RISK}% chance of dropping the model that a full run would rank first.`,
      "A dropped model's cases that were not run are not failures, and its interval holds despite the stopping. To finish it, resume the arena without stopping early.",
    ];
  if (stopEarlyNote) return [stopEarlyNote];
  return stopEarly && status === 'COMPLETED' ? ['No model was dropped: none was ruled out before its last case.'] : [];
}

export function arenaReport(arena: ArenaData): Block[] {
  const { id, name, stopReason, status, usage, entries, ranking, failures } = arena;
  const { headline, hypothetical, tooClose, standings, notes } = ranking;
  const judging = usage.judgeCostUsd > 0 ? `, and judging ${dollars(usage.judgeCostUsd)}` : '';
  const remarks = [
    ...(hypothetical ? ['This is a what-if, under other weights than the arena was run with.'] : []),
    ...(status === 'COMPLETED'
      ? []
      : [stopReason ? `It stopped early. ${stopReason}` : 'It is still running, or its command died.']),
    ...remarksOnDrops(arena),
    ...standings.flatMap(({ key, violations, warnings }) =>
      [...violations, ...warnings].map((text) => `${key}: ${text}`),
    ),
    ...entries.flatMap(({ key, experiment }) =>
      experiment.outputs.nodes.map(
        ({ error }) => `${key}: Its first failed call: ${excerpt(error ?? 'It returned nothing.')}`,
      ),
    ),
    ...notes,
    `${counted(usage.calls, 'call')} cost ${dollars(usage.costUsd)}${usage.unpricedCalls ? `, of which ${usage.unpricedCalls} have no price` : ''}${judging}.`,
    `Ranks in brackets are those that the data allow. * marks the ${standings.some(({ preference }) => preference) ? 'quality' : 'accuracy'}, cost and latency Pareto front.`,
  ];
  const cases = failures.nodes.map(({ item, cells }): Block => {
    const wrong = cells.filter(({ result }) => result?.passed === false && !result.missing).slice(0, 3);
    return {
      kind: 'case',
      title: item.key,
      fields: [
        ['input', excerpt(item.input)],
        ['reference', excerpt(item.expectedOutput)],
        ...wrong.map(({ key, output }): [string, string] => [key, excerpt(output.output)]),
      ],
    };
  });
  return [
    ...onlyErrorsReport(onlyErrorsOf(entries.flatMap(({ experiment }) => experiment.runs))),
    {
      kind: 'verdict',
      text: `${name}: ${headline}`,
      tone: standings[0]?.status !== 'RANKED' ? 'bad' : tooClose ? 'unsure' : 'good',
    },
    leaderboardOf(standings),
    { kind: 'list', items: remarks },
    ...preferenceBlocks(standings),
    ...byName('What each composite is made of', standings, ({ contributions }) =>
      contributions.map((one) => ({ name: one.name, value: one.weight * one.normalized })),
    ),
    ...byName('Accuracy by tag', standings, ({ accuracyByTag }) => accuracyByTag),
    ...(cases.length > 0 ? [{ kind: 'heading', text: 'Some failures' } as const, ...cases] : []),
    { kind: 'text', text: `See it again with: evalgraph arena report ${id}` },
  ];
}
