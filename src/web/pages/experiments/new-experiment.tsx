import { useMemo, useState } from 'react';
import { useNavigate } from 'react-router';
import { withoutExtension } from '../../../formats/format.ts';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useDryRun } from '../../api/dry-run.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { ColumnFields } from '../../ui/column-fields.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { type Reading, ReadingFields } from '../../ui/reading-fields.tsx';
import { Loading, Notice } from '../../ui/states.tsx';

export const DatasetNames = graphql(`
  query DatasetNames($slug: String!) { project(slug: $slug) { datasets(first: 1000) { nodes { id name } } } }
`);

const CreateExperiment = graphql(`
  mutation CreateExperiment($input: CreateExperimentInput!) { createExperiment(input: $input) { id } }
`);

const PreviewOutputs = graphql(`
  mutation PreviewOutputs($input: CreateExperimentInput!) {
    previewExperiment(input: $input) { itemCount trials outputCount failedOutputCount recognizedAs warnings columns { column field } }
  }
`);

type Mapping = SchemaType<'OutputColumnMappingInput'>;

const FIELDS: [keyof Mapping, string][] = [
  ['itemKey', 'Item key'],
  ['input', 'Input'],
  ['output', 'Output'],
  ['error', 'Error'],
  ['trial', 'Trial'],
  ['documents', 'Documents'],
  ['toolCalls', 'Tool calls'],
  ['transcript', 'Transcript'],
  ['latencyMs', 'Latency in ms'],
  ['inputTokens', 'Input tokens'],
  ['outputTokens', 'Output tokens'],
  ['totalTokens', 'Total tokens'],
  ['costUsd', 'Cost in USD'],
];

export function NewExperiment({ datasetId, onClose }: { datasetId: string; onClose(): void }) {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const datasets = useView(DatasetNames, { slug }).data?.project?.datasets.nodes;
  const [chosen, setChosen] = useState(datasetId);
  const [name, setName] = useState('');
  const [file, setFile] = useState<File>();
  const [columns, setColumns] = useState<Mapping>({});
  const [reading, setReading] = useState<Reading>({});
  const [byPosition, setByPosition] = useState(false);
  const { run, busy, error } = useAction(CreateExperiment);
  const dataset = chosen || datasets?.[0]?.id || '';
  const outputsFile = useMemo(
    () => file && { file, columns, ...reading, byPosition },
    [file, columns, reading, byPosition],
  );
  const variables = useMemo(
    () => (outputsFile && dataset ? { input: { datasetId: dataset, name: 'preview', outputsFile } } : undefined),
    [dataset, outputsFile],
  );
  const trial = useDryRun(PreviewOutputs, variables);
  const preview = trial.data?.previewExperiment;

  function take(dropped: File) {
    setFile(dropped);
    setColumns({});
    setReading({});
    setByPosition(false);
    // A name that was typed stays, and one that came from the previous file does not.
    if (!name || (file && name === withoutExtension(file.name))) setName(withoutExtension(dropped.name));
  }
  async function submit() {
    const data = await run({ input: { datasetId: dataset, name, outputsFile } });
    if (data) navigate(`${path}/experiments/${data.createExperiment.id}`);
  }
  return (
    <Dialog
      shape="wide"
      title="New experiment"
      description="Each row needs an item’s id or input, and the output."
      onClose={onClose}
    >
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel="Create experiment"
        busy={busy}
        error={trial.error ?? error}
        disabled={!preview}
      >
        <Notice>{datasets?.length === 0 && 'An experiment runs on a dataset. Create one under Datasets first.'}</Notice>
        <FileDrop label="Outputs file" file={file} onChange={take} />
        <div className="halves">
          <TextField label="Name" value={name} onChange={setName} required />
          <Select
            label="Dataset"
            value={dataset}
            onChange={setChosen}
            options={datasets?.map(({ id, name }) => ({ value: id, label: name })) ?? []}
          />
        </div>
        {file && (
          <>
            <ReadingFields reading={reading} onChange={setReading} recognizedAs={preview?.recognizedAs} />
            <h3>
              Columns <small>Name a column, or a path such as runs[0].text, to overrule the guess.</small>
            </h3>
            <ColumnFields
              fields={FIELDS}
              found={preview?.columns}
              chosen={columns}
              onChange={setColumns}
              key={file.name}
            />
            <Checkbox
              label="Pair the rows with the items in order, whatever their ids"
              checked={byPosition}
              onChange={setByPosition}
            />
            <Notice tone="unsure">{preview?.warnings.join('\n')}</Notice>
          </>
        )}
        {preview ? (
          <Facts
            facts={{
              Items: formatCount(preview.itemCount),
              Trials: preview.trials,
              Outputs: formatCount(preview.outputCount),
              Failed: formatCount(preview.failedOutputCount),
              Missing: formatCount(preview.itemCount * preview.trials - preview.outputCount),
            }}
          />
        ) : (
          variables && !trial.error && <Loading />
        )}
      </Form>
    </Dialog>
  );
}
