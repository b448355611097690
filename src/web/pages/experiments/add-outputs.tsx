import { useMemo, useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useDryRun, usePreviewedAction } from '../../api/dry-run.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Form } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import type { Experiment } from './experiment.ts';
import { inputOf, type OutputsFile, OutputsFileFields, outputsFileOf } from './outputs-file.tsx';

const Import = graphql(`
  mutation AddOutputs($input: ImportOutputsInput!) {
    importOutputs(input: $input) { created updated unchanged recognizedAs warnings columns { column field } }
  }
`);

function AddDialog({ experiment: { id, name, runs }, onClose }: { experiment: Experiment; onClose(): void }) {
  const [file, setFile] = useState<OutputsFile>();
  const variables = useMemo(() => file && { input: { experimentId: id, ...inputOf(file), dryRun: true } }, [id, file]);
  const { run, error } = usePreviewedAction(Import, variables);
  const trial = useDryRun(Import, variables);
  const preview = trial.data?.importOutputs;
  async function submit() {
    if (variables && (await run({ input: { ...variables.input, dryRun: false } }))) onClose();
  }
  const outcome = preview && (
    <>
      <Facts
        facts={{
          New: formatCount(preview.created),
          Changed: formatCount(preview.updated),
          Unchanged: formatCount(preview.unchanged),
        }}
      />
      <Notice tone="unsure">{preview.warnings.join('\n')}</Notice>
      <Notice tone="unsure">
        {runs.length > 0 &&
          preview.created + preview.updated > 0 &&
          'Its scores go stale, so score it again afterwards.'}
      </Notice>
    </>
  );
  return (
    <Dialog
      shape="wide"
      title={`Add outputs to ${name}`}
      description="For outputs that are missing or failed, or fields that they lack."
      onClose={onClose}
    >
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel="Add outputs"
        error={trial.error ?? error}
        disabled={!preview}
        outcome={outcome}
      >
        <FileDrop label="Outputs file" file={file?.file} onChange={(dropped) => setFile(outputsFileOf(dropped))} />
        {file && <OutputsFileFields value={file} onChange={setFile} preview={preview} />}
      </Form>
    </Dialog>
  );
}

export function AddOutputs({ experiment }: { experiment: Experiment }) {
  const [adding, setAdding] = useState(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setAdding(true)}>
        Add outputs
      </Button>
      {adding && <AddDialog experiment={experiment} onClose={() => setAdding(false)} />}
    </>
  );
}
