import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Select } from '../../ui/form.tsx';
import { formatCount, formatInterval, formatPercent, formatScore } from '../../ui/format.ts';
import { Sideways } from '../../ui/sideways.tsx';
import { Empty, QueryState } from '../../ui/states.tsx';
import type { Experiment, Run } from './experiment.ts';

const GROUPS_SHOWN = 200;
const NO_VALUE = '(none)';

const Fields = graphql(`
  query GroupFields($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        tags: itemValues(field: TAG, first: 1) { nodes { value } }
        keys: itemValues(field: METADATA_KEY, first: 200) { nodes { value } }
      }
    }
  }
`);

const Groups = graphql(`
  query RunGroups($id: ID!, $by: String!, $worst: Int!) {
    node(id: $id) {
      __typename
      ... on EvaluationRun { groups(by: $by, worst: $worst) { group items mean interval { low high } passRate } }
    }
  }
`);

function GroupTable({ run, by }: { run: Run; by: string }) {
  const view = useView(Groups, { id: run.id, by, worst: GROUPS_SHOWN });
  const resultsOf = (group: string) =>
    `?${new URLSearchParams({ metric: run.name, [by === 'tags' ? 'tag' : `metadata.${by}`]: group === NO_VALUE ? '' : group })}`;
  return (
    <QueryState view={view}>
      {({ node }) => (
        <div className="card">
          <Sideways>
            <table className="plain-table" aria-label={`${run.name} by ${by}`}>
              <thead>
                <tr>
                  <th>{by}</th>
                  {['Items', 'Mean', '95% interval', 'Pass rate'].map((header) => (
                    <th key={header} className="numeric">
                      {header}
                    </th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {node?.__typename === 'EvaluationRun' &&
                  node.groups.map(({ group, items, mean, interval, passRate }) => (
                    <tr key={group}>
                      {/* No filter finds the items that have no tag. */}
                      <td>
                        {by === 'tags' && group === NO_VALUE ? group : <Link to={resultsOf(group)}>{group}</Link>}
                      </td>
                      <td className="numeric">{formatCount(items)}</td>
                      <td className="numeric">{formatScore(mean)}</td>
                      <td className="numeric">{formatInterval(interval)}</td>
                      <td className="numeric">{formatPercent(passRate)}</td>
                    </tr>
                  ))}
              </tbody>
            </table>
          </Sideways>
        </div>
      )}
    </QueryState>
  );
}

/** One run's figures for each tag, or each value of a metadata field. */
export function ResultGroups({ experiment, run }: { experiment: Experiment; run: Run }) {
  const view = useView(Fields, { id: experiment.id });
  const [asked, setBy] = useParam('by');
  return (
    <QueryState view={view}>
      {({ node }) => {
        if (node?.__typename !== 'Experiment') return null;
        const fields = [...(node.tags.nodes.length > 0 ? ['tags'] : []), ...node.keys.nodes.map(({ value }) => value)];
        const by = asked || fields[0];
        if (!by) return <Empty title="Nothing to group by">These items have no tags and no metadata.</Empty>;
        return (
          <>
            <div className="row spread">
              <Select inline label="Group by" value={by} onChange={setBy} options={[...new Set([...fields, by])]} />
              <small>
                Lowest mean of {run.name} first, up to {GROUPS_SHOWN} groups
              </small>
            </div>
            <GroupTable run={run} by={by} />
          </>
        );
      }}
    </QueryState>
  );
}
