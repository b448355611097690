import { useMemo, useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useDryRun } from '../../api/dry-run.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { commaList, counted } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { ChangeFields, ChangePreview, useConsent } from '../datasets/change-preview.tsx';
import { ExistingCase, ExistingFields } from '../datasets/existing-case.tsx';
import { useTargetDataset } from '../datasets/target-dataset.tsx';
import { LeftOut, type Queue } from './queue.tsx';

const Promote = graphql(
  `mutation PromoteQueueItems($input: PromoteQueueItemsInput!) {
    promoteQueueItems(input: $input) {
      change { ...ChangeFields } leftOut { reason count } existingCount existing { ...ExistingFields }
    }
  }`,
  [ChangeFields, ExistingFields],
);

type Props = { queue: Queue; itemIds?: string[] };

function PromoteDialog({ queue, itemIds, onClose }: Props & { onClose(): void }) {
  const { path } = useProject();
  const target = useTargetDataset();
  const [choice, setChoice] = useState({
    queueId: queue.id,
    itemIds,
    expectedFrom: null as string | null,
    withoutExpected: false,
    keepExisting: true,
    withHistory: true,
  });
  const choose = (changes: Partial<typeof choice>) => setChoice({ ...choice, ...changes });
  const [tags, setTags] = useState('');
  const [result, setResult] = useState<ResultOf<typeof Promote>['promoteQueueItems']>();
  const { run, error } = useAction(Promote, { refresh: false });
  const { dataset } = target;
  const datasetId = dataset?.id;
  const variables = useMemo(
    () => (datasetId ? { input: { ...choice, tags: commaList(tags), datasetId, dryRun: true } } : undefined),
    [choice, tags, datasetId],
  );
  const trial = useDryRun(Promote, variables);
  const preview = trial.data?.promoteQueueItems;
  const consent = useConsent(preview?.change);
  const sources = queue.questions.filter(({ type }) => type !== 'PREFERENCE');

  async function submit(): Promise<void> {
    const id = await target.ensure();
    if (id) setResult((await run({ input: { ...choice, tags: commaList(tags), datasetId: id } }))?.promoteQueueItems);
  }
  const form = (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel="Add to the dataset"
      error={target.error ?? trial.error ?? (preview ? error : undefined)}
      disabled={!target.isLoaded || (Boolean(datasetId) && !consent.given)}
    >
      {target.control}
      <Select
        label="Expected output"
        hint="Where it is blank, the test case's own is used, or else an answer that people approved."
        value={choice.expectedFrom ?? ''}
        onChange={(name) => choose({ expectedFrom: name || null })}
        options={[
          { value: '', label: 'From no question' },
          ...sources.map(({ name, prompt }) => ({ value: name, label: `The answer to “${prompt}”` })),
        ]}
      />
      <Checkbox
        label="Also promote items with no expected output"
        checked={choice.withoutExpected}
        onChange={(withoutExpected) => choose({ withoutExpected })}
      />
      <Checkbox
        label="Leave alone what was promoted before"
        checked={choice.keepExisting}
        onChange={(keepExisting) => choose({ keepExisting })}
      />
      {queue.subject === 'TRACE' && (
        <Checkbox
          label="Keep the earlier turns of a chat"
          checked={choice.withHistory}
          onChange={(withHistory) => choose({ withHistory })}
        />
      )}
      <TextField label="Tags" hint="With commas between them." value={tags} onChange={setTags} />
      {preview && (
        <>
          <Notice>
            {preview.existingCount > 1 && `${counted(preview.existingCount, 'item')} are test cases already, such as:`}
          </Notice>
          {preview.existing.map((item) => (
            <ExistingCase key={item.key} item={item} />
          ))}
          <ChangePreview change={preview.change} />
          <LeftOut leftOut={preview.leftOut} />
          {consent.control}
        </>
      )}
    </Form>
  );
  return (
    <Dialog title="Promote to test cases" onClose={onClose}>
      {result ? (
        <>
          <p role="status">
            <Link to={`${path}/datasets/${datasetId}`}>{dataset?.name}</Link>, version {result.change.version.number}:{' '}
            {result.change.created} added, {result.change.updated} updated, {result.change.unchanged} unchanged.
          </p>
          <Notice tone="unsure">{result.change.warnings.join('\n')}</Notice>
          <LeftOut leftOut={result.leftOut} />
          <div className="row end">
            <Button variant="primary" autoFocus onClick={onClose}>
              Done
            </Button>
          </div>
        </>
      ) : (
        form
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
