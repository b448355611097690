import { useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { counted, formatCount, sentenceCase } from '../../ui/format.ts';
import { Empty, Loading, QueryState } from '../../ui/states.tsx';
import type { Addable } from './add-to-queue.tsx';
import { LeftOut, pluralOf, type Subject } from './queue.tsx';
import { QueueDialog } from './queue-dialog.tsx';
import { mostRecentOf, rememberQueue } from './recent-queues.ts';

const Targets = graphql(
  'query QueuesToFill($slug: String!) { project(slug: $slug) { reviewQueues { id name subject } } }',
);
const Add = graphql(`
  mutation AddToQueue($input: AddToReviewQueueInput!) {
    addToReviewQueue(input: $input) { queue { id name subject } matched added alreadyThere leftOut { reason count } }
  }
`);

const SPAN_KINDS = [
  { value: '', label: 'Any' },
  { value: 'LLM', label: 'Model calls' },
  ...['TOOL', 'RETRIEVER', 'AGENT', 'CHAIN'].map((value) => ({ value, label: `${sentenceCase(value)}s` })),
];

type Added = ResultOf<typeof Add>['addToReviewQueue'];

function Outcome({ result, onClose }: { result: Added; onClose(): void }) {
  const { queue, added, matched, alreadyThere, leftOut } = result;
  return (
    <>
      <p role="status">
        Added {formatCount(added)} of {counted(matched, queue.subject.toLowerCase())} to{' '}
        <Link to={`${useProject().path}/queues/${queue.id}`}>{queue.name}</Link>.
        {alreadyThere > 0 && ` It had ${formatCount(alreadyThere)} already.`}
      </p>
      <LeftOut leftOut={leftOut} />
      <div className="row end">
        <Button variant="primary" autoFocus onClick={onClose}>
          Done
        </Button>
      </div>
    </>
  );
}

export function AddDialog({ as: selections, many, unfiltered, onClose }: Addable & { onClose(): void }) {
  const { slug } = useProject();
  const subjects = Object.keys(selections) as Subject[];
  const view = useView(Targets, { slug });
  const [chosenId, choose] = useState<string>();
  const [creating, setCreating] = useState(false);
  const [filtered, setFiltered] = useState(true);
  const [sampled, setSampled] = useState(true);
  const [size, setSize] = useState('50');
  const [seed, setSeed] = useState('');
  const [spanKind, setSpanKind] = useState('LLM');
  const [spanName, setSpanName] = useState('');
  const [result, setResult] = useState<Added>();
  const { run, busy, error } = useAction(Add, { refresh: false });
  const queues = view.data?.project?.reviewQueues.filter(({ subject }) => subjects.includes(subject)) ?? [];
  // A queue that was just made is not listed yet, and no other may stand in for it.
  const queue = chosenId ? queues.find(({ id }) => id === chosenId) : mostRecentOf(queues);
  const choosesSpans = many && queue?.subject === 'SPAN';

  async function submit(): Promise<void> {
    if (!queue) return;
    const spans = { kind: spanKind ? [spanKind as SchemaType<'SpanKind'>] : null, name: spanName || null };
    const input = {
      ...(filtered ? selections[queue.subject] : unfiltered),
      ...(choosesSpans && { spans }),
      ...(many && sampled && { sample: Number(size), seed: seed.trim() || null }),
      queueId: queue.id,
    };
    const data = await run({ input });
    if (data) rememberQueue(queue.id);
    setResult(data?.addToReviewQueue);
  }
  if (creating) return <QueueDialog subjects={subjects} onCreated={choose} onClose={() => setCreating(false)} />;
  const newQueue = <Button onClick={() => setCreating(true)}>New queue</Button>;
  const form = (
    <Form needs="WRITE" onSubmit={submit} submitLabel="Add" busy={busy} error={error} actions={newQueue}>
      <Select
        label="Queue"
        value={queue?.id ?? ''}
        onChange={choose}
        options={queues.map(({ id, name, subject }) => ({ value: id, label: `${name} (${pluralOf(subject)})` }))}
      />
      {choosesSpans && (
        <div className="row unbroken">
          <Select label="Kind of span" value={spanKind} onChange={setSpanKind} options={SPAN_KINDS} />
          <TextField label="Span's name" placeholder="any" value={spanName} onChange={setSpanName} />
        </div>
      )}
      {unfiltered && <Checkbox label="Only those that this view lists" checked={filtered} onChange={setFiltered} />}
      {many && <Checkbox label="Only a random sample" checked={sampled} onChange={setSampled} />}
      {many && sampled && (
        <div className="row unbroken">
          <TextField label="Sample size" type="number" min={1} required value={size} onChange={setSize} />
          <TextField label="Seed" placeholder="the queue's" value={seed} onChange={setSeed} />
        </div>
      )}
    </Form>
  );
  const none = <Empty title={`There is no queue of ${subjects.map(pluralOf).join(' or ')} yet`} action={newQueue} />;
  return (
    <Dialog
      title="Add to a review queue"
      description={many && !unfiltered && "It takes what meets this view's filters."}
      onClose={onClose}
    >
      {result ? (
        <Outcome result={result} onClose={onClose} />
      ) : (
        <QueryState view={view}>{() => (queue ? form : chosenId ? <Loading /> : none)}</QueryState>
      )}
    </Dialog>
  );
}
