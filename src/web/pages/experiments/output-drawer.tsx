import { figure } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useParam, useView } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Evidence } from '../../ui/evidence.tsx';
import { answerOrCalls } from '../../ui/format.ts';
import { Empty, QueryState } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { AddToQueue } from '../queues/add-to-queue.tsx';
import { ReviewFields } from '../reviews/review.ts';
import { ReviewList } from '../reviews/review-list.tsx';
import { TryButton } from '../settings/try-dialog.tsx';
import type { Experiment } from './experiment.ts';
import { OutputFields, OutputView } from './output-view.tsx';
import { ResultBadge } from './result-badge.tsx';
import { LabelResult, ReviewResult } from './review-result.tsx';
import { SimulatedUser, SimulationFields } from './simulated-user.tsx';

const OneOutput = graphql(
  `query OneOutput($id: ID!, $itemKey: String!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        outputs(filter: { itemKey: $itemKey }) {
          nodes {
            ...OutputFields
            simulation { ...SimulationFields }
            results {
              status score passed missing label explanation metadata metrics { name value }
              run { id name source judgeModel pairwise baseline { name } }
              baselineOutput { answer error toolCalls { name arguments } }
              reviews { ...ReviewFields } resolution { status }
            }
          }
        }
      }
    }
  }`,
  [OutputFields, SimulationFields, ReviewFields],
);

export function useOpenOutput(): (row: { item: { key: string }; trial: number }) => void {
  const [, open] = useDrawer('item', 'trial');
  return ({ item, trial }) => open(item.key, { trial: trial > 1 ? String(trial) : null });
}

/** The output that the address names, with every metric's verdict on it. */
export function OutputDrawer({ experiment, firstRunId }: { experiment: Experiment; firstRunId?: string }) {
  const [itemKey, open] = useDrawer('item', 'trial');
  const trial = Number(useParam('trial', '1')[0]);
  const view = useView(OneOutput, { id: experiment.id, itemKey }, { pause: !itemKey });
  if (!itemKey) return null;
  return (
    <Dialog
      shape="drawer"
      title={experiment.trials > 1 ? `${itemKey}, trial ${trial}` : itemKey}
      onClose={() => open(null)}
    >
      <QueryState view={view}>
        {({ node }) => {
          const output = node?.__typename === 'Experiment' && node.outputs.nodes.find((each) => each.trial === trial);
          if (!output) return <Empty title="This experiment has no such output" />;
          const results = output.results.toSorted(
            (a, b) => Number(b.run.id === firstRunId) - Number(a.run.id === firstRunId),
          );
          return (
            <OutputView experimentId={experiment.id} output={output}>
              <SimulatedUser simulation={output.simulation} />
              <ul className="plain-list">
                {results.map((result) => (
                  <li key={result.run.id}>
                    <div className="row">
                      <h3>{result.run.name}</h3>
                      <ResultBadge result={result} pairwise={result.run.pairwise} />
                      {result.label && !result.run.pairwise && <Badge>{result.label}</Badge>}
                      <small>{result.run.judgeModel}</small>
                    </div>
                    {result.baselineOutput && (
                      <Value
                        label={`Baseline: ${result.run.baseline?.name}`}
                        value={result.baselineOutput.error ?? answerOrCalls(result.baselineOutput)}
                      />
                    )}
                    {result.explanation && <p className="muted">{result.explanation}</p>}
                    {result.metrics.length > 0 && (
                      <small>{result.metrics.map(({ name, value }) => `${name} ${figure(value)}`).join(' · ')}</small>
                    )}
                    <Evidence metadata={result.metadata} />
                    <ReviewList reviews={result.reviews} status={result.resolution.status} />
                    {result.run.judgeModel && result.status === 'SCORED' && !result.missing && (
                      <ReviewResult runId={result.run.id} itemKey={itemKey} trial={trial} reviews={result.reviews} />
                    )}
                    {result.run.source === 'HUMAN' && !result.run.pairwise && !result.missing && (
                      <LabelResult
                        experimentId={experiment.id}
                        name={result.run.name}
                        itemKey={itemKey}
                        trial={trial}
                      />
                    )}
                  </li>
                ))}
              </ul>
              <div className="row">
                <TryButton stored={{ output: { experimentId: experiment.id, itemKey, trial } }} />
                <AddToQueue as={{ RESULT: { experimentId: experiment.id, outputs: { itemKey, trial } } }} />
              </div>
            </OutputView>
          );
        }}
      </QueryState>
    </Dialog>
  );
}
