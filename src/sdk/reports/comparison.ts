import { counted, fixed, listed, signed } from '../../base/words.ts';
import { worstGroups } from '../../base/worst-first.ts';
import { type Block, type Cell, excerpt, type Tone } from './blocks.ts';
import type { ChangeData, ComparisonData } from './data.ts';

const DIFFERENCES_SHOWN = 15;
const GROUPS_SHOWN = 10;
const TONES: Partial<Record<ChangeData['status'], Tone>> = {
  IMPROVED: 'good',
  REGRESSION: 'bad',
  INSUFFICIENT_N: 'unsure',
  CONFIG_MISMATCH: 'unsure',
  UNAVAILABLE: 'unsure',
};

type Metric = ComparisonData['metrics'][number];
type WorseItem = Metric['worseItems']['nodes'][number];

function changeCells(change: ChangeData, digits = 3): Cell[] {
  const { baselineMean, candidateMean, delta, interval, adjustedPValue, pValue } = change;
  const p = interval && (adjustedPValue ?? pValue);
  return [
    baselineMean === null ? '' : fixed(baselineMean, digits),
    candidateMean === null ? '' : fixed(candidateMean, digits),
    delta === null ? '' : signed(delta, digits),
    interval ? `[${signed(interval.low, digits)}, ${signed(interval.high, digits)}]` : '',
    p === null ? '' : p < 0.001 ? '<0.001' : fixed(p),
    { text: change.explanation, tone: TONES[change.status] },
  ];
}

/** The changes, and what they leave out. */
function changeBlocks(comparison: ComparisonData): Block[] {
  const { baseline, candidate, metrics, latency, cost, groups, experimentMetrics } = comparison;
  const figures = [excerpt(baseline.name, 24), excerpt(candidate.name, 24), 'change', '95% interval', 'p', ''];
  const rows = [
    ...metrics.map((metric) => [metric.name, ...changeCells(metric)]),
    ...(latency ? [['mean latency, ms', ...changeCells(latency, 0)]] : []),
    ...(cost ? [['mean cost, USD', ...changeCells(cost, 6)]] : []),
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
  const scope = `${counted(comparison.sharedItems, 'paired item')}${leftOut.length > 0 ? `; left out: ${listed(leftOut)}` : ''}.`;
  const blocks: Block[] = [
    { kind: 'table', header: ['metric', ...figures], rows },
    { kind: 'text', text: metrics.length > 1 ? `${scope} The metrics' p-values are Holm-adjusted.` : scope },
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

function answerOf(result: WorseItem['baselineResults'][number] | undefined): string {
  const { answer = null, error = null, documents = null } = result?.output ?? {};
  if (error !== null) return `(failed) ${excerpt(error)}`;
  const retrieved = documents?.length
    ? ` (retrieved ${excerpt(documents.map(({ id }) => id ?? '?').join(', '), 60)})`
    : '';
  return `${answer === null ? '(no output)' : excerpt(answer)}${retrieved}`;
}

/** Of several trials, the best before and the worst after show the change most clearly. */
function caseBlock({ baseline, candidate }: ComparisonData, drops: [string, WorseItem][]): Block[] {
  const [, first] = drops[0] ?? [];
  if (!first) return [];
  const before = first.baselineResults.toSorted((a, b) => (b.score ?? -1) - (a.score ?? -1))[0];
  const after = first.candidateResults.toSorted((a, b) => (a.score ?? 2) - (b.score ?? 2))[0];
  const moves = drops.map(
    ([metric, { baselineScore, candidateScore }]) =>
      `${metric} ${fixed(baselineScore, 2)} → ${fixed(candidateScore, 2)}`,
  );
  const fields: [string, string][] = [
    ['input', excerpt(first.item.input ?? '')],
    ['expected', excerpt(first.item.expectedOutput ?? '')],
    [excerpt(baseline.name, 24), answerOf(before)],
    [excerpt(candidate.name, 24), answerOf(after)],
    ['why', excerpt(after?.explanation ?? '')],
  ];
  return [
    {
      kind: 'case',
      title: `${excerpt(first.item.key, 60)}: ${moves.join(', ')}`,
      fields: fields.filter(([, text]) => text),
    },
  ];
}

/** The cases that got worse on the most metrics, then by the most. */
function worseCaseBlocks(comparison: ComparisonData, limit: number): Block[] {
  const byKey = new Map<string, [string, WorseItem][]>();
  for (const { name, worseItems } of comparison.metrics) {
    for (const node of worseItems.nodes) byKey.set(node.item.key, [...(byKey.get(node.item.key) ?? []), [name, node]]);
  }
  const loss = (drops: [string, WorseItem][]): number =>
    drops.reduce((sum, [, node]) => sum + node.baselineScore - node.candidateScore, 0);
  const worst = [...byKey.values()].sort((a, b) => b.length - a.length || loss(b) - loss(a)).slice(0, limit);
  if (worst.length === 0) return [];
  const more =
    byKey.size > worst.length || comparison.metrics.some(({ worse, worseItems }) => worse > worseItems.nodes.length);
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

export function comparisonDetails(comparison: ComparisonData, cases: number): Block[] {
  return [...changeBlocks(comparison), ...worseCaseBlocks(comparison, cases), ...differenceBlocks(comparison)];
}

export function comparisonReport(comparison: ComparisonData, cases: number): Block[] {
  const has = (status: ChangeData['status']): boolean => comparison.metrics.some((metric) => metric.status === status);
  return [
    {
      kind: 'verdict',
      text: comparison.headline,
      tone: has('REGRESSION') ? 'bad' : has('IMPROVED') ? 'good' : undefined,
    },
    ...comparisonDetails(comparison, cases),
  ];
}
