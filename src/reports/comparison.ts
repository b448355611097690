import { counted, figure, fixed, listed } from '../base/words.ts';
import { worstGroups } from '../base/worst-first.ts';
import { type Block, type Cell, excerpt, type Tone } from './blocks.ts';
import type { ChangeData, ComparisonData } from './data.ts';
import { headToHeadNotes } from './runs.ts';
import { toolCallBlocks } from './tool-calls.ts';
import { endingBlock } from './transcript.ts';

const DIFFERENCES_SHOWN = 15;
const GROUPS_SHOWN = 10;
const TONES: Partial<Record<ChangeData['status'], Tone>> = {
  IMPROVED: 'good',
  REGRESSION: 'bad',
  CHANGED: 'unsure',
  INSUFFICIENT_N: 'unsure',
  CONFIG_MISMATCH: 'unsure',
  UNAVAILABLE: 'unsure',
};

type Metric = ComparisonData['metrics'][number];
type WorseItem = Metric['worseItems']['nodes'][number];

type Change = Omit<ChangeData, 'pairs' | 'minDetectableDelta' | 'better' | 'worse'>;

export const AMOUNTS = {
  latency: { label: 'mean latency, ms', shown: (ms: number) => fixed(ms, 0) },
  cost: { label: 'mean cost, USD', shown: (usd: number) => fixed(usd, 6) },
};

export const verdictBlock = ({ headline, status }: Pick<ComparisonData, 'headline' | 'status'>): Block => ({
  kind: 'verdict',
  text: headline,
  tone: TONES[status],
});

/** The headings of `changeCells`. */
export const changeHeader = ({ baseline, candidate }: Record<'baseline' | 'candidate', { name: string }>): string[] => [
  excerpt(baseline.name, 24),
  excerpt(candidate.name, 24),
  'change',
  '95% interval',
  'p',
  '',
];

export function changeCells(change: Change, shown: (value: number) => string = fixed): Cell[] {
  const withSign = (value: number): string => `${value < 0 ? '-' : '+'}${shown(Math.abs(value))}`;
  const { baselineMean, candidateMean, delta, interval, adjustedPValue, pValue } = change;
  const p = interval && (adjustedPValue ?? pValue);
  return [
    baselineMean === null ? '' : shown(baselineMean),
    candidateMean === null ? '' : shown(candidateMean),
    delta === null ? '' : withSign(delta),
    interval ? `[${withSign(interval.low)}, ${withSign(interval.high)}]` : '',
    p === null ? '' : p < 0.001 ? '<0.001' : fixed(p),
    { text: change.explanation, tone: TONES[change.status] },
  ];
}

function methodNote({ stoppedEarly, metrics }: ComparisonData): string {
  if (!stoppedEarly) return metrics.length > 1 ? " The metrics' p-values are Holm-adjusted." : '';
  return ' The means are of those scored before the early stop. The intervals are for all, and allow for the stopping.';
}

function pairedItems({ stoppedEarly, metrics, sharedItems }: ComparisonData): string {
  const all = counted(sharedItems, 'paired item');
  if (!stoppedEarly) return all;
  // A metric that was finished since has every pair, and is not what this is about.
  const counts = metrics.flatMap(({ pairs }) => (pairs > 0 ? [pairs] : []));
  return counts.length > 0 ? `${Math.min(...counts).toLocaleString('en-US')} of ${all}` : all;
}

/** The changes, and what they leave out. */
function changeBlocks(comparison: ComparisonData): Block[] {
  const { baseline, candidate, metrics, measures, latency, cost, groups, experimentMetrics } = comparison;
  const figures = changeHeader(comparison);
  const rows = [
    ...metrics.map((metric) => [metric.pairwise ? `${metric.name}, win rate` : metric.name, ...changeCells(metric)]),
    ...measures.map((measure) => [
      `${measure.metric}: ${excerpt(measure.name, 60)}`,
      ...changeCells(measure, measure.guardedInterval ? fixed : figure),
    ]),
    ...(latency ? [[AMOUNTS.latency.label, ...changeCells(latency, AMOUNTS.latency.shown)]] : []),
    ...(cost ? [[AMOUNTS.cost.label, ...changeCells(cost, AMOUNTS.cost.shown)]] : []),
    ...experimentMetrics.map(({ name, baseline: before, candidate: after, delta }) => {
      const shown = (value: number | null): string => (value === null ? '' : String(Number(value.toPrecision(6))));
      return [name, shown(before), shown(after), `${(delta ?? 0) > 0 ? '+' : ''}${shown(delta)}`, '', '', 'logged'];
    }),
  ];
  const leftOut = [
    [comparison.changedItems, 'that changed between the dataset versions'],
    [comparison.baselineOnlyItems, `only in ${baseline.name}`],
    [comparison.candidateOnlyItems, `only in ${candidate.name}`],
  ].flatMap(([count, why]) => (count ? [`${count} ${why}`] : []));
  const scope = `${pairedItems(comparison)}${leftOut.length > 0 ? `; left out: ${listed(leftOut)}` : ''}.`;
  const blocks: Block[] = [
    { kind: 'table', header: ['metric', ...figures], rows },
    { kind: 'text', text: `${scope}${methodNote(comparison)}` },
  ];
  if (!groups) return blocks;
  const worst = worstGroups(groups, GROUPS_SHOWN);
  const groupRows = worst.map((group) => [group.metric, group.group, String(group.pairs), ...changeCells(group)]);
  blocks.push(
    { kind: 'heading', text: 'By group' },
    { kind: 'table', header: ['metric', 'group', 'pairs', ...figures], rows: groupRows },
  );
  if (groups.length === worst.length) return blocks;
  const text = `These are each metric's ${GROUPS_SHOWN} worst groups. The JSON report has ${counted(groups.length - worst.length, 'more row')}.`;
  return [...blocks, { kind: 'text', text }];
}

function answerOf(output: WorseItem['baselineResults'][number]['output'] | undefined): string {
  const { answer = null, error = null, documents = null } = output ?? {};
  if (error !== null) return `(failed) ${excerpt(error)}`;
  const retrieved = documents?.length
    ? ` (retrieved ${excerpt(documents.map(({ id }) => id ?? '?').join(', '), 60)})`
    : '';
  return `${answer === null ? '(no output)' : excerpt(answer)}${retrieved}`;
}

const worstTrial = ({ candidateResults }: WorseItem): WorseItem['candidateResults'][number] | undefined =>
  candidateResults.toSorted((a, b) => (a.score ?? 2) - (b.score ?? 2))[0];

/** Of several trials, the best before and the worst after show the change most clearly. */
function caseBlock({ baseline, candidate, endings = [] }: ComparisonData, drops: [string, WorseItem][]): Block[] {
  const [, first] = drops[0] ?? [];
  if (!first) return [];
  const after = worstTrial(first);
  const best = first.baselineResults.toSorted((a, b) => (b.score ?? -1) - (a.score ?? -1))[0];
  const moves = drops.map(([metric, { baselineScore, candidateScore, baselineResults }]) =>
    // Only a pairwise metric has no results on the baseline.
    baselineResults.length === 0
      ? `${metric} lost`
      : `${metric} ${fixed(baselineScore, 2)} → ${fixed(candidateScore, 2)}`,
  );
  const fields: [string, string][] = [
    ['input', excerpt(first.item.input ?? '')],
    ['expected', excerpt(first.item.expectedOutput ?? '')],
    [excerpt(baseline.name, 24), answerOf(after?.baselineOutput ?? best?.output)],
    [excerpt(candidate.name, 24), answerOf(after?.output)],
    ['why', excerpt(after?.explanation ?? '')],
  ];
  return [
    {
      kind: 'case',
      title: `${excerpt(first.item.key, 60)}: ${moves.join(', ')}`,
      fields: fields.filter(([, text]) => text),
    },
    ...toolCallBlocks(drops.flatMap(([, { candidateResults }]) => candidateResults)),
    ...endings.filter(({ itemKey }) => itemKey === first.item.key).map((ending) => endingBlock(candidate.name, ending)),
  ];
}

/** The cases that got worse on the most metrics, then by the most. */
function worseCases(comparison: ComparisonData): [string, WorseItem][][] {
  const byKey = new Map<string, [string, WorseItem][]>();
  for (const { name, worseItems } of comparison.metrics) {
    for (const node of worseItems.nodes) byKey.set(node.item.key, [...(byKey.get(node.item.key) ?? []), [name, node]]);
  }
  const loss = (drops: [string, WorseItem][]): number =>
    drops.reduce((sum, [, node]) => sum + node.baselineScore - node.candidateScore, 0);
  return [...byKey.values()].sort((a, b) => b.length - a.length || loss(b) - loss(a));
}

/** The candidate's outputs that the report shows. */
export const worstOutputs = (comparison: ComparisonData, limit: number): { itemKey: string; trial: number }[] =>
  worseCases(comparison)
    .slice(0, limit)
    .flatMap(([drop]) => {
      const result = drop && worstTrial(drop[1]);
      return result ? [{ itemKey: drop[1].item.key, trial: result.trial }] : [];
    });

function worseCaseBlocks(comparison: ComparisonData, limit: number): Block[] {
  const all = worseCases(comparison);
  const worst = all.slice(0, limit);
  if (worst.length === 0) return [];
  const more =
    all.length > worst.length || comparison.metrics.some(({ worse, worseItems }) => worse > worseItems.nodes.length);
  return [
    { kind: 'heading', text: more ? `${worst.length} of the cases that got worse` : 'Cases that got worse' },
    ...worst.flatMap((drops) => caseBlock(comparison, drops)),
  ];
}

function differenceBlocks({ differences: all, codeDiffUrl }: ComparisonData): Block[] {
  // Code that one side did not record is not known to differ.
  const differences = all.filter(
    ({ path, baseline, candidate }) =>
      !/^(git\.|versionLabel$)/.test(path) || (baseline !== null && candidate !== null),
  );
  const shown = (value: unknown): string => (value === null ? '(none)' : excerpt(value, 80));
  const items = differences
    .slice(0, DIFFERENCES_SHOWN)
    .map(({ path, baseline, candidate }) => `${path}: ${shown(baseline)} → ${shown(candidate)}`);
  if (differences.length > items.length) items.push(`…and ${differences.length - items.length} more`);
  if (items.length === 0) return [];
  const link: Block[] = codeDiffUrl ? [{ kind: 'link', text: 'Code diff', url: codeDiffUrl }] : [];
  return [{ kind: 'heading', text: 'What differed' }, { kind: 'list', items }, ...link];
}

function headToHeadBlocks({ metrics }: ComparisonData): Block[] {
  const items = metrics.flatMap(({ name, headToHead }) => headToHeadNotes(name, headToHead));
  return items.length > 0 ? [{ kind: 'list', items }] : [];
}

export function comparisonDetails(comparison: ComparisonData, cases: number): Block[] {
  return [
    ...changeBlocks(comparison),
    ...headToHeadBlocks(comparison),
    ...worseCaseBlocks(comparison, cases),
    ...differenceBlocks(comparison),
  ];
}

export function comparisonReport(comparison: ComparisonData, cases: number): Block[] {
  return [verdictBlock(comparison), ...comparisonDetails(comparison, cases)];
}
