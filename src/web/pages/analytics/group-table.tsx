import { Link, useNavigate, useSearchParams } from 'react-router';
import { GROUP_FIGURES, TIME_FIELDS, TRACE_FIELDS } from '../../../base/group-fields.ts';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useSetParams } from '../../api/hooks.ts';
import { type Pages, usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { formatCount, formatInterval, formatPercent, UNKNOWN } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { useRangedFilter } from './analytics-header.tsx';
import { timeZone } from './date-range.tsx';
import { costOf, formatAnyScore, GROUP_FIELDS, percentileOf } from './figures.ts';
import { GroupingFields, groupingsIn, labelOf, useGroupings } from './groupings.tsx';
import { useLinkToTraces } from './link-to-traces.ts';

const TraceGroups = graphql(`
  query TraceGroups($slug: String!, $by: [TraceGrouping!]!, $filter: TraceFilter, $timeZone: String!, $orderBy: GroupOrder, $after: String) {
    project(slug: $slug) {
      traceGroups(by: $by, filter: $filter, timeZone: $timeZone, orderBy: $orderBy, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { ${GROUP_FIELDS} }
      }
    }
  }
`);

const SpanGroups = graphql(`
  query SpanGroups($slug: String!, $by: [SpanGrouping!]!, $spans: SpanFilter, $filter: TraceFilter, $timeZone: String!, $orderBy: GroupOrder, $after: String) {
    project(slug: $slug) {
      spanGroups(by: $by, spans: $spans, filter: $filter, timeZone: $timeZone, orderBy: $orderBy, after: $after) {
        totalCount pageInfo { hasNextPage endCursor } nodes { ${GROUP_FIELDS} }
      }
    }
  }
`);

export type Group = NonNullable<ResultOf<typeof TraceGroups>['project']>['traceGroups']['nodes'][number];
type Figure = SchemaType<'GroupFigure'>;
type Scored = { score: string | undefined };

function useOrder({ score }: Scored) {
  const [params] = useSearchParams();
  const { by } = useGroupings();
  const figure = GROUP_FIGURES.find((name) => name.toLowerCase() === params.get('order'));
  const ofScore = figure?.startsWith('SCORE_');
  const hasTime = by.some(({ field }) => TIME_FIELDS.some((unit) => unit === field));
  if (!figure || (ofScore && !score) || (figure === 'TIME' && !hasTime)) return undefined;
  const direction = params.get('ascending') ? ('ASC' as const) : ('DESC' as const);
  return { figure, direction, score: ofScore ? score : undefined };
}

const useVariables = (scored: Scored) => ({
  slug: useProject().slug,
  filter: useRangedFilter(),
  timeZone,
  orderBy: useOrder(scored),
});

function scoreCell({ scores }: Group, name: string) {
  const score = scores.find((one) => one.name === name);
  if (!score) return UNKNOWN;
  return (
    <span title={`The mean of ${formatCount(score.count)}, with its 95% interval`}>
      {formatAnyScore(score.mean)} {score.interval && <small>{formatInterval(score.interval, formatAnyScore)}</small>}
    </span>
  );
}

function Groups({ pages, score }: Scored & { pages: Pages<Group> }) {
  const { by, ofSpans } = useGroupings();
  const order = useOrder({ score });
  const setParams = useSetParams();
  const navigate = useNavigate();
  const linkOf = useLinkToTraces();
  function sortBy(figure: Figure): Column<Group>['sort'] {
    const direction = order?.figure === figure ? order.direction : undefined;
    return {
      direction,
      toggle: () => setParams({ order: figure.toLowerCase(), ascending: direction === 'DESC' ? 'true' : null }),
    };
  }
  const column = (header: string, figure: Figure, width: number, cell: Column<Group>['cell']): Column<Group> => ({
    header,
    width,
    cell,
    numeric: true,
    sort: sortBy(figure),
  });
  const keyColumns = by.map(
    (grouping, at): Column<Group> => ({
      header: labelOf(grouping),
      sort: TIME_FIELDS.some((unit) => unit === grouping.field) ? sortBy('TIME') : undefined,
      cell(group) {
        const text = group.keys[at] || <span className="muted">{group.keys[at] === '' ? 'Empty' : 'None'}</span>;
        const link = at === 0 && linkOf(group);
        return link ? <Link to={link}>{text}</Link> : text;
      },
    }),
  );
  const rows = pages.rows ?? [];
  return (
    <>
      <Table
        label="Groups"
        pages={pages}
        rowKey={({ keys }) => JSON.stringify(keys)}
        onOpen={(group) => {
          const link = linkOf(group);
          if (link) navigate(link);
        }}
        columns={[
          ...keyColumns,
          column(ofSpans ? 'Spans' : 'Traces', 'COUNT', 80, ({ count }) => formatCount(count)),
          column('Errors', 'ERRORS', 70, ({ errors }) => formatCount(errors)),
          column('Error rate', 'ERROR_RATE', 92, ({ errorRate }) => formatPercent(errorRate)),
          column('Median', 'P50_DURATION', 90, (group) =>
            percentileOf(group.p50DurationMs, group.percentilesAreApproximate),
          ),
          column('p95', 'P95_DURATION', 90, (group) =>
            percentileOf(group.p95DurationMs, group.percentilesAreApproximate),
          ),
          column('Tokens', 'TOTAL_TOKENS', 85, ({ totalTokens }) => formatCount(totalTokens)),
          column('Cost', 'COST', 110, costOf),
          ...(score ? [column(`Score: ${score}`, 'SCORE_MEAN', 160, (group) => scoreCell(group, score))] : []),
        ]}
        empty={<Empty title="Nothing meets these filters" />}
      />
      <small>
        {rows.some(({ costIsPartial }) => costIsPartial) && '≥ marks a partial cost: some calls have no known price. '}
        {rows.some((group) => group.percentilesAreApproximate) && '≈ marks an approximate figure, within 1%. '}
        {by.some(({ field }) => field === 'TAG' || (field === 'MODEL' && !ofSpans)) &&
          'A trace with several models or tags counts under each.'}
      </small>
    </>
  );
}

function OfTraces(scored: Scored) {
  const by = groupingsIn(useGroupings().text, TRACE_FIELDS);
  return (
    <Groups
      {...scored}
      pages={usePages(TraceGroups, { ...useVariables(scored), by }, (data) => data.project?.traceGroups)}
    />
  );
}

function OfSpans(scored: Scored) {
  const { by } = useGroupings();
  // Otherwise the largest group would be all the spans that are no tool.
  const spans = by.some(({ field }) => field === 'TOOL') ? { kind: ['TOOL' as const] } : undefined;
  return (
    <Groups
      {...scored}
      pages={usePages(SpanGroups, { ...useVariables(scored), by, spans }, (data) => data.project?.spanGroups)}
    />
  );
}

export function GroupTable(scored: Scored) {
  const { ofSpans } = useGroupings();
  return (
    <>
      <GroupingFields />
      {ofSpans ? <OfSpans {...scored} /> : <OfTraces {...scored} />}
    </>
  );
}
