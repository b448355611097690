import { useEffect } from 'react';
import { useSubscription } from 'urql';
import { graphql } from '../../../sdk/graphql.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { counted, formatCount, formatScore } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { ExperimentStatus } from './early-stop.tsx';

const Progress = graphql(`
  subscription Progress($id: ID!) {
    scoringProgress(id: $id) { status scoredNothing following done total runs { name summary { mean errors } } }
  }
`);

const Cancel = graphql(`mutation CancelScoring($id: ID!) { cancelScoring(id: $id) { status } }`);

const Finish = graphql(`mutation FinishFollowing($id: ID!) { finishScoring(id: $id) { status } }`);

/** Follows a scoring, and refreshes the page when it ends. */
export function ScoringProgress({ id }: { id: string }) {
  const [{ data }] = useSubscription({ query: Progress, variables: { id } });
  const cancel = useAction(Cancel);
  const finish = useAction(Finish);
  const { status = 'QUEUED', scoredNothing, following, done = 0, total = 0, runs = [] } = data?.scoringProgress ?? {};
  const ended = status !== 'QUEUED' && status !== 'RUNNING';
  const waiting = following && !ended;
  useEffect(() => {
    if (ended) refreshViews();
  }, [ended]);
  const means = runs.map(({ name, summary: { mean, errors } }) => [
    name,
    formatScore(mean) + (errors ? `, ${counted(errors, 'error')}` : ''),
  ]);
  return (
    <div className="stack">
      <div className="row spread">
        <span className="row numeric">
          <ExperimentStatus status={status} scoredNothing={scoredNothing} /> {formatCount(done)} of {formatCount(total)}{' '}
          results
        </span>
        <span className="row">
          {waiting && (
            <Button needs="WRITE" busy={finish.busy} onClick={() => finish.run({ id })}>
              Finish
            </Button>
          )}
          <Button needs="WRITE" busy={cancel.busy} disabled={ended} onClick={() => cancel.run({ id })}>
            Cancel
          </Button>
        </span>
      </div>
      <progress aria-label="Scoring progress" value={done} max={total || 1} />
      <Facts facts={Object.fromEntries(means)} />
      <Notice>
        {waiting &&
          'Waiting for outputs, which are scored as they arrive. Finish it if no more will come: failed and missing ones then score 0.'}
      </Notice>
      <Notice tone="bad">{cancel.error ?? finish.error}</Notice>
    </div>
  );
}
