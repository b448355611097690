import { Check, CircleCheck, X } from 'lucide-react';
import { useEffect, useState } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useReviewer } from '../../api/reviewer.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';
import { Empty, ErrorState, Loading } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import type { Experiment, Run } from './experiment.ts';
import { OutputFields, OutputView } from './output-view.tsx';

const Scorable = graphql(
  `query ScorableOutputs($id: ID!, $first: Int = 100, $after: String) {
    node(id: $id) {
      __typename
      ... on Experiment {
        outputs(filter: { status: [OK] }, first: $first, after: $after) {
          pageInfo { hasNextPage endCursor }
          nodes { ...OutputFields results { run { id } } }
        }
      }
    }
  }`,
  [OutputFields],
);

export const RecordResults = graphql(
  `mutation RecordResults($input: RecordResultsInput!) { recordResults(input: $input) { id } }`,
);

/** Walks a person through the outputs that a manual run still lacks. */
export function ManualScoring({ experiment, run, onClose }: { experiment: Experiment; run: Run; onClose(): void }) {
  const pages = usePages(
    Scorable,
    { id: experiment.id },
    ({ node }) => node?.__typename === 'Experiment' && node.outputs,
  );
  const record = useAction(RecordResults, { refresh: false });
  const reviewer = useReviewer();
  const [seen, setSeen] = useState<string[]>([]);
  const [score, setScore] = useState('');
  const [explanation, setExplanation] = useState('');
  const placeOf = ({ item, trial }: { item: { key: string }; trial: number }) => `${trial} ${item.key}`;
  const output = pages.rows?.find(
    (each) => !seen.includes(placeOf(each)) && !each.results.some((result) => result.run.id === run.id),
  );
  useEffect(() => {
    if (!output && pages.hasMore) pages.loadMore();
  });

  function next() {
    if (output) setSeen([...seen, placeOf(output)]);
    setScore('');
    setExplanation('');
  }
  async function save(verdict: Pick<SchemaType<'ResultInput'>, 'score' | 'passed'>) {
    if (!output || record.busy) return;
    const results = [{ itemKey: output.item.key, trial: output.trial, explanation: explanation || null, ...verdict }];
    if (
      await record.run({ input: { experimentId: experiment.id, name: run.name, source: 'HUMAN', reviewer, results } })
    )
      next();
  }
  function close() {
    refreshViews();
    onClose();
  }
  const waiting = pages.error ? <ErrorState message={pages.error} onRetry={pages.refresh} /> : <Loading />;
  const quickVerdicts = (
    <>
      <Button variant="ghost" onClick={next}>
        Leave for later
      </Button>
      <Button icon={X} onClick={() => save({ passed: false })}>
        Fail
      </Button>
      <Button icon={Check} onClick={() => save({ passed: true })}>
        Pass
      </Button>
    </>
  );
  return (
    <Dialog
      shape="drawer"
      title={`Score ${run.name} by hand`}
      description={isObject(run.config) && asText(run.config.instructions)}
      onClose={close}
    >
      {output ? (
        <>
          <h3 aria-live="polite">{output.item.key}</h3>
          <OutputView experimentId={experiment.id} output={output} />
          <Form
            onSubmit={() => save({ score: Number(score) })}
            submitLabel="Save score"
            busy={record.busy}
            error={record.error}
            actions={quickVerdicts}
          >
            <div className="halves">
              <TextField
                label="Score, from 0 to 1"
                type="number"
                min={0}
                max={1}
                step="any"
                required
                value={score}
                onChange={setScore}
              />
              <TextField label="Why" value={explanation} onChange={setExplanation} />
            </div>
          </Form>
        </>
      ) : pages.rows && !pages.hasMore && !pages.error ? (
        <Empty icon={CircleCheck} title="You have seen every output" action={<Button onClick={close}>Done</Button>} />
      ) : (
        waiting
      )}
    </Dialog>
  );
}
