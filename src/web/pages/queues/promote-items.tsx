import { useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { QueryState } from '../../ui/states.tsx';
import { CreateDataset } from '../datasets/dataset.ts';
import { commaList, Targets } from '../traces/promote-dialog.tsx';
import { LeftOut, type Queue } from './queue.tsx';

const Promote = graphql(`
  mutation PromoteQueueItems($input: PromoteQueueItemsInput!) {
    promoteQueueItems(input: $input) { change { created updated unchanged version { number } } leftOut { reason count } }
  }
`);

/** No dataset has this id. */
const NEW_DATASET = 'new';

type Props = { queue: Queue; itemIds?: string[] };

function PromoteDialog({ queue, itemIds, onClose }: Props & { onClose(): void }) {
  const { id: projectId, slug, path } = useProject();
  const view = useView(Targets, { slug });
  const [chosenId, choose] = useState('');
  const [newName, setNewName] = useState('');
  const [expectedFrom, setExpectedFrom] = useState('');
  const [withoutExpected, setWithoutExpected] = useState(false);
  const [keepExisting, setKeepExisting] = useState(true);
  const [tags, setTags] = useState('');
  const [result, setResult] = useState<ResultOf<typeof Promote>['promoteQueueItems']>();
  const { run, busy, error } = useAction(Promote, { refresh: false });
  const create = useAction(CreateDataset);
  const datasets = view.data?.project?.datasets.nodes ?? [];
  const dataset = datasets.find(({ id }) => id === chosenId);
  const sources = queue.questions.filter(({ type }) => type !== 'PREFERENCE');

  async function submit(): Promise<void> {
    const datasetId =
      chosenId === NEW_DATASET
        ? (await create.run({ input: { projectId, name: newName } }))?.createDataset.id
        : chosenId;
    if (!datasetId) return;
    choose(datasetId);
    const choice = { expectedFrom: expectedFrom || null, withoutExpected, keepExisting, tags: commaList(tags) };
    setResult((await run({ input: { queueId: queue.id, datasetId, itemIds, ...choice } }))?.promoteQueueItems);
  }
  const form = (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel="Add to the dataset"
      busy={busy || create.busy}
      error={chosenId === NEW_DATASET ? create.error : error}
    >
      <Select
        label="Dataset"
        value={chosenId}
        onChange={choose}
        required
        options={[
          { value: '', label: 'Choose one' },
          ...datasets.map(({ id, name }) => ({ value: id, label: name })),
          { value: NEW_DATASET, label: 'A new one' },
        ]}
      />
      {chosenId === NEW_DATASET && <TextField label="Its name" required value={newName} onChange={setNewName} />}
      <Select
        label="Expected output"
        hint="Where it is blank, the test case's own is used, or else an answer that people approved."
        value={expectedFrom}
        onChange={setExpectedFrom}
        options={[
          { value: '', label: 'From no question' },
          ...sources.map(({ name, prompt }) => ({ value: name, label: `The answer to “${prompt}”` })),
        ]}
      />
      <Checkbox
        label="Also promote items with no expected output"
        checked={withoutExpected}
        onChange={setWithoutExpected}
      />
      <Checkbox label="Leave alone what was promoted before" checked={keepExisting} onChange={setKeepExisting} />
      <TextField label="Tags" hint="With commas between them." value={tags} onChange={setTags} />
    </Form>
  );
  return (
    <Dialog title="Promote to test cases" onClose={onClose}>
      {result ? (
        <>
          <p role="status">
            <Link to={`${path}/datasets/${chosenId}`}>{dataset?.name}</Link>, version {result.change.version.number}:{' '}
            {result.change.created} added, {result.change.updated} updated, {result.change.unchanged} unchanged.
          </p>
          <LeftOut leftOut={result.leftOut} />
          <div className="row end">
            <Button variant="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </div>
        </>
      ) : (
        <QueryState view={view}>{() => form}</QueryState>
      )}
    </Dialog>
  );
}

export function PromoteItems(props: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setOpen(true)}>
        Promote
      </Button>
      {open && <PromoteDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}
