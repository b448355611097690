import { notFound } from '../../base/errors.ts';
import { GROUP_FIGURES, SPAN_FIELDS, TRACE_FIELDS } from '../../base/group-fields.ts';
import { dollars, figure, fixed, quoted } from '../../base/words.ts';
import type { Block } from '../../reports/blocks.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { show, table } from '../output.ts';
import { traceFilterOf } from '../trace-filter.ts';
import { type GroupOptions, groupingsOf, orderOf } from './options.ts';

const FIGURES = `{ totalCount nodes {
  keys start count errors errorRate meanDurationMs p50DurationMs p95DurationMs percentilesAreApproximate
  modelCalls inputTokens outputTokens totalTokens costUsd costIsPartial unpricedCalls
  scores { name count mean interval { low high } passRate }
} }` as const;

const TraceGroups = graphql(`
  query TraceGroups($slug: String!, $by: [TraceGrouping!]!, $filter: TraceFilter, $timeZone: String!, $orderBy: GroupOrder, $first: Int!, $exact: Boolean! = false) {
    project(slug: $slug) {
      groups: traceGroups(by: $by, filter: $filter, timeZone: $timeZone, orderBy: $orderBy, first: $first, exact: $exact) ${FIGURES}
    }
  }
`);

const SpanGroups = graphql(`
  query SpanGroups($slug: String!, $by: [SpanGrouping!]!, $filter: TraceFilter, $timeZone: String!, $orderBy: GroupOrder, $first: Int!) {
    project(slug: $slug) {
      groups: spanGroups(by: $by, filter: $filter, timeZone: $timeZone, orderBy: $orderBy, first: $first) ${FIGURES}
    }
  }
`);

type Reply = ResultOf<typeof TraceGroups>;
type Group = NonNullable<Reply['project']>['groups']['nodes'][number];

const variablesOf = ({ slug }: Session, options: GroupOptions) => ({
  slug,
  filter: traceFilterOf(options),
  timeZone: options.timeZone,
  orderBy: orderOf(options, GROUP_FIGURES),
  first: options.limit,
});

export function scoreCell(score: Pick<Group['scores'][number], 'mean' | 'interval' | 'count'> | undefined): string {
  if (!score) return '';
  const { mean, interval, count } = score;
  const shown = Math.abs(mean) <= 1 ? fixed : figure;
  return `${shown(mean)}${interval ? ` [${shown(interval.low)}, ${shown(interval.high)}]` : ''} of ${figure(count)}`;
}

function rowOf(group: Group, scoreNames: string[]): (string | null)[] {
  const { keys, count, errors, totalTokens, costUsd, costIsPartial } = group;
  const about = group.percentilesAreApproximate ? '~' : '';
  return [
    ...keys.map((key) => key ?? '(none)'),
    figure(count),
    figure(errors),
    ...[group.p50DurationMs, group.p95DurationMs].map((ms) => `${about}${figure(ms)}`),
    totalTokens === null ? null : figure(totalTokens),
    costUsd === null ? (costIsPartial ? 'unknown' : null) : `${dollars(costUsd)}${costIsPartial ? '+' : ''}`,
    ...scoreNames.map((name) => scoreCell(group.scores.find((score) => score.name === name))),
  ];
}

function showGroups({ project }: Reply, subject: string, options: GroupOptions): Promise<void> {
  if (!project) throw notFound(`There is no project ${quoted(options.project)}.`);
  const { nodes, totalCount } = project.groups;
  if (totalCount > nodes.length) notice(`Showing ${nodes.length} of ${totalCount}; see --limit.`);
  const found = [...new Set(nodes.flatMap(({ scores }) => scores.map(({ name }) => name)))].sort();
  const names = options.score ?? found;
  for (const name of names) if (!found.includes(name)) notice(`None of these groups has the score ${quoted(name)}.`);
  const groups = nodes.map((group) => ({ ...group, scores: group.scores.filter(({ name }) => names.includes(name)) }));
  const header = [...(options.by ?? []), subject, 'errors', 'p50 ms', 'p95 ms', 'tokens', 'cost', ...names];
  const remarks = [
    groups.some(({ scores }) => scores.length > 0) &&
      `A score is its mean, its 95% interval and how many ${subject} have it.`,
    groups.some(({ costIsPartial }) => costIsPartial) && '+ marks a cost that leaves out calls with no known price.',
    groups.some((group) => group.percentilesAreApproximate) && '~ marks a figure that is within 1%; see --exact.',
  ].filter((remark) => remark !== false);
  const legend: Block[] = remarks.length > 0 ? [{ kind: 'text', text: remarks.join(' ') }] : [];
  return show(options, groups, [
    ...table(
      header,
      groups.map((group) => rowOf(group, names)),
    ),
    ...legend,
  ]);
}

export async function showTraceGroups(session: Session, options: GroupOptions): Promise<void> {
  const variables = { ...variablesOf(session, options), by: groupingsOf(options, TRACE_FIELDS), exact: options.exact };
  await showGroups(await session.api.request(TraceGroups, variables), 'traces', options);
}

export async function showSpanGroups(session: Session, options: GroupOptions): Promise<void> {
  const variables = { ...variablesOf(session, options), by: groupingsOf(options, SPAN_FIELDS) };
  await showGroups(await session.api.request(SpanGroups, variables), 'spans', options);
}
