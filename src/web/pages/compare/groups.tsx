import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Select } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { ChangeFields } from './change.tsx';
import { type Comparison, pairOf } from './comparison.ts';
import { ForestPlot } from './forest-plot.tsx';

const MAX_GROUPS = 50;

const GroupChanges = graphql(
  `query GroupChanges($candidate: ID!, $baseline: ID!, $by: String!) {
    node(id: $candidate) {
      __typename
      ... on Experiment { comparison(baselineId: $baseline) { groups(by: $by) { name: group metric ...ChangeFields } } }
    }
  }`,
  [ChangeFields],
);

/** The fields whose values repeat in a sample of the items, those with the fewest values first. */
function groupingsOf(items: Comparison['candidate']['items']['nodes']): string[] {
  const values = new Map<string, Set<unknown>>([['tags', new Set(items.flatMap(({ tags }) => tags))]]);
  for (const { metadata } of items) {
    for (const [field, value] of Object.entries(isObject(metadata) ? metadata : {})) {
      if (typeof value !== 'object') values.set(field, (values.get(field) ?? new Set()).add(value));
    }
  }
  const rank = ({ size }: Set<unknown>) => (size === 1 ? MAX_GROUPS : size);
  return [...values]
    .filter(([, { size }]) => size > 0 && size <= Math.min(MAX_GROUPS, items.length / 2))
    .sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([field]) => field);
}

export function Groups({ comparison, metric }: { comparison: Comparison; metric: string }) {
  const groupings = groupingsOf(comparison.candidate.items.nodes);
  const [by, setBy] = useParam('by', groupings[0]);
  const view = useView(GroupChanges, { ...pairOf(comparison), by }, { pause: !by });
  const picker = by && (
    <Select inline label="Group by" value={by} onChange={setBy} options={[...new Set([...groupings, by])]} />
  );
  return (
    <Card title={`${metric} by group`} actions={picker}>
      {by ? (
        <QueryState view={view}>
          {({ node }) => {
            const groups = node?.__typename === 'Experiment' ? node.comparison.groups : [];
            const rows = groups.filter((group) => group.metric === metric);
            if (rows.length === 0) return <p className="muted">No scored pair has a value for {by}.</p>;
            return (
              <>
                <ForestPlot subject="Group" rows={rows} />
                <small>Among many groups, some move by chance. The p-values are adjusted for that.</small>
              </>
            );
          }}
        </QueryState>
      ) : (
        <p className="muted">Give the items tags, or a metadata field such as a topic, to see where the change lies.</p>
      )}
    </Card>
  );
}
