import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/form.tsx';
import { Card } from '../../ui/page.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { ChangeFields } from './change.tsx';
import { type Compared, type Comparison, pairOf } from './comparison.ts';
import { ForestPlot } from './forest-plot.tsx';

const FIRST_SHOWN = 15;

type Sample = Compared['items']['nodes'];

const GroupChanges = graphql(
  `query GroupChanges($candidate: ID!, $baseline: ID!, $by: String!, $worst: Int!, $clusterBy: String) {
    node(id: $candidate) {
      __typename
      ... on Experiment { comparison(baselineId: $baseline, clusterBy: $clusterBy) { groups(by: $by, worst: $worst) { name: group metric ...ChangeFields } } }
    }
  }`,
  [ChangeFields],
);

/** The fields in a sample of the items, those with the fewest values first, and whether their values repeat in it. */
function groupingsOf(items: Sample): { field: string; repeats: boolean }[] {
  const values = new Map<string, Set<unknown>>([['tags', new Set(items.flatMap(({ tags }) => tags))]]);
  for (const { metadata } of items) {
    for (const [field, value] of Object.entries(isObject(metadata) ? metadata : {})) {
      if (typeof value !== 'object') values.set(field, (values.get(field) ?? new Set()).add(value));
    }
  }
  const rank = ({ size }: Set<unknown>) => (size === 1 ? items.length : size);
  return [...values]
    .filter(([, { size }]) => size > 0)
    .sort(([, a], [, b]) => rank(a) - rank(b))
    .map(([field, { size }]) => ({ field, repeats: size <= items.length / 2 }));
}

export function Groups({ comparison, sample, metric }: { comparison: Comparison; sample: Sample; metric: string }) {
  const groupings = groupingsOf(sample);
  const clusterBy = useParam('cluster')[0] || null;
  const [by, setBy] = useParam('by', groupings.find(({ repeats }) => repeats)?.field);
  const fields = [...new Set([by, ...groupings.map(({ field }) => field)])].map((value) => ({
    value,
    label: value || 'Choose…',
  }));
  const [shown, setShown] = useState(FIRST_SHOWN);
  // Asking for one more group than is shown tells whether there are more.
  const view = useView(GroupChanges, { ...pairOf(comparison), by, clusterBy, worst: shown + 1 }, { pause: !by });
  const picker = (by || groupings.length > 0) && (
    <Select inline label="Group by" value={by} onChange={setBy} options={fields} />
  );
  return (
    <Card title={`${metric} by group`} actions={picker}>
      <Notice>
        {by === clusterBy &&
          `Clustering by ${by} makes each group one piece of evidence, too few for a verdict. Group by another field, or cluster by nothing.`}
      </Notice>
      {by ? (
        <QueryState view={view}>
          {({ node }) => {
            const groups = node?.__typename === 'Experiment' ? node.comparison.groups : [];
            const rows = groups.filter((group) => group.metric === metric);
            if (rows.length === 0) return <p className="muted">No scored pair has a value for {by}.</p>;
            return (
              <>
                <ForestPlot subject="Group" rows={rows.slice(0, shown)} />
                {rows.length > shown && <Button onClick={() => setShown(shown * 4)}>Show more groups</Button>}
                <small>
                  The worst come first. Among many groups, some move by chance. The p-values are adjusted for that.
                </small>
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
