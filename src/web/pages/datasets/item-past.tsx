import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { answerOrCalls, excerpt, formatCount, formatScore, sentenceCase } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { QueryState } from '../../ui/states.tsx';
import { itemPath } from './dataset.ts';

const ItemHistory = graphql(`
  query ItemHistory($id: ID!, $version: Int!, $key: String!) {
    node(id: $id) {
      __typename
      ... on Dataset {
        version(number: $version) {
          item(key: $key) {
            revisions(first: 20) { totalCount nodes { sinceVersion updatedAt archived expectedOutput } }
            history(first: 20) {
              totalCount
              nodes { trial status answer toolCalls { name arguments } experiment { id name } results { score run { name } } }
            }
          }
        }
      }
    }
  }
`);

const short = (value: unknown): string => excerpt(value, 120);

const heading = (title: string, { totalCount, nodes }: { totalCount: number; nodes: unknown[] }) => (
  <h3>
    {title} {totalCount > nodes.length && <small>{`The newest ${nodes.length} of ${formatCount(totalCount)}`}</small>}
  </h3>
);

/** What applications answered to an item, and how the item itself has changed. */
export function ItemPast({ datasetId, version, itemKey }: { datasetId: string; version: number; itemKey: string }) {
  const { path } = useProject();
  return (
    <QueryState view={useView(ItemHistory, { id: datasetId, version, key: itemKey })}>
      {({ node }) => {
        const item = node?.__typename === 'Dataset' && node.version?.item;
        if (!item) return null;
        const { history, revisions } = item;
        return (
          <>
            {history.totalCount > 0 && heading('In experiments', history)}
            <ul className="plain-list">
              {history.nodes.map(({ experiment, trial, status, results, ...output }) => (
                <li key={experiment.id + trial}>
                  <Link
                    to={`${path}/experiments/${experiment.id}?${new URLSearchParams({ item: itemKey, trial: String(trial) })}`}
                  >
                    {experiment.name}
                    {trial > 1 && `, trial ${trial}`}
                  </Link>{' '}
                  <small>{results.map(({ run, score }) => `${run.name} ${formatScore(score)}`).join(' · ')}</small>
                  <p className="muted">{status === 'OK' ? short(answerOrCalls(output)) : sentenceCase(status)}</p>
                </li>
              ))}
            </ul>
            {revisions.totalCount > 1 && (
              <>
                {heading('Revisions', revisions)}
                <ul className="plain-list">
                  {revisions.nodes.map(({ sinceVersion, updatedAt, archived, expectedOutput }) => (
                    <li key={sinceVersion}>
                      <Link to={`${itemPath(path, datasetId, itemKey)}&version=${sinceVersion}`}>
                        In version {sinceVersion}
                      </Link>{' '}
                      <small>
                        <Ago time={updatedAt} />
                      </small>
                      <p className="muted">{archived ? 'Archived' : short(expectedOutput)}</p>
                    </li>
                  ))}
                </ul>
              </>
            )}
          </>
        );
      }}
    </QueryState>
  );
}
