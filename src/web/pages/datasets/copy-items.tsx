import { useMemo, useState } from 'react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useDryRun } from '../../api/dry-run.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextField } from '../../ui/form.tsx';
import { commaList, counted } from '../../ui/format.ts';
import { ChangeFields, ChangePreview, useConsent } from './change-preview.tsx';
import type { Dataset } from './dataset.ts';
import { Promoted, useTargetDataset } from './target-dataset.tsx';

const CopyItems = graphql(
  `mutation CopyItems($input: PromoteDatasetItemsInput!) { change: promoteDatasetItems(input: $input) { ...ChangeFields } }`,
  [ChangeFields],
);

interface CopyItemsProps {
  source: Dataset;
  version: number;
  /** All items unless given. */
  keys?: string[];
  onClose(): void;
}

export function CopyItemsDialog({ source, version, keys, onClose }: CopyItemsProps) {
  const { path } = useProject();
  const target = useTargetDataset({ except: source.id, taskType: source.taskType });
  const [tags, setTags] = useState('');
  const [keepExisting, setKeepExisting] = useState(true);
  const [outcome, setOutcome] = useState<string>();
  const { run, error } = useAction(CopyItems);
  const sourceDatasetId = source.id;
  const choice = useMemo(() => {
    const wanted = commaList(tags);
    return { sourceDatasetId, sourceVersion: version, keys, keepExisting, tags: wanted.length > 0 ? wanted : null };
  }, [sourceDatasetId, version, keys, keepExisting, tags]);
  const datasetId = target.dataset?.id;
  const trial = useDryRun(
    CopyItems,
    useMemo(() => (datasetId ? { input: { ...choice, datasetId, dryRun: true } } : undefined), [choice, datasetId]),
  );
  const consent = useConsent(trial.data?.change);

  async function submit() {
    const id = await target.ensure();
    const change = id && (await run({ input: { ...choice, datasetId: id } }))?.change;
    if (change) setOutcome(`${change.created} added, ${change.updated} updated, ${change.unchanged} unchanged.`);
  }
  return (
    <Dialog
      title={`Copy ${keys ? counted(keys.length, 'item') : `the items of version ${version}`}`}
      description="Each copy has the same key, and a link back to this dataset."
      onClose={onClose}
    >
      {outcome ? (
        <Promoted onClose={onClose}>
          <Link to={`${path}/datasets/${datasetId}`} onClick={onClose}>
            {target.dataset?.name}
          </Link>
          : {outcome}
        </Promoted>
      ) : (
        <Form
          needs="WRITE"
          onSubmit={submit}
          submitLabel="Copy items"
          error={target.error ?? trial.error ?? error}
          disabled={Boolean(datasetId) && !consent.given}
        >
          {target.control}
          {!keys && (
            <TextField
              label="Only those with one of these tags"
              hint="With commas between them."
              value={tags}
              onChange={setTags}
            />
          )}
          <Checkbox label="Leave alone the items that it has" checked={keepExisting} onChange={setKeepExisting} />
          {trial.data && <ChangePreview change={trial.data.change} />}
          {consent.control}
        </Form>
      )}
    </Dialog>
  );
}
