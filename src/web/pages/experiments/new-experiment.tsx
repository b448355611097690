import { useMemo, useState } from 'react';
import { useNavigate } from 'react-router';
import { withoutExtension } from '../../../formats/format.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useDryRun, usePreviewedAction } from '../../api/dry-run.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Facts } from '../../ui/page.tsx';
import { Loading, Notice } from '../../ui/states.tsx';
import { coverageOf, ExperimentOptions, NO_OPTIONS, recordOf } from './experiment-options.tsx';
import { inputOf, type OutputsFile, OutputsFileFields, outputsFileOf } from './outputs-file.tsx';

export const DatasetNames = graphql(`
  query DatasetNames($slug: String!) { project(slug: $slug) { datasets(first: 1000) { nodes { id name } } } }
`);

const CreateExperiment = graphql(`
  mutation CreateExperiment($input: CreateExperimentInput!) { createExperimentFromFile(input: $input) { experiment { id } } }
`);

const PreviewOutputs = graphql(`
  mutation PreviewOutputs($input: CreateExperimentInput!) {
    previewExperiment(input: $input) { itemCount trials outputCount failedOutputCount recognizedAs warnings columns { column field } }
  }
`);

type Preview = ResultOf<typeof PreviewOutputs>['previewExperiment'];

function Coverage({ itemCount, trials, outputCount, failedOutputCount, warnings }: Preview) {
  return (
    <>
      <Facts
        facts={{
          Items: formatCount(itemCount),
          Trials: trials,
          Outputs: formatCount(outputCount),
          Failed: formatCount(failedOutputCount),
          Missing: formatCount(itemCount * trials - outputCount),
        }}
      />
      <Notice tone="unsure">{warnings.join('\n')}</Notice>
    </>
  );
}

export function NewExperiment({ datasetId, onClose }: { datasetId: string; onClose(): void }) {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const datasets = useView(DatasetNames, { slug }).data?.project?.datasets.nodes;
  const [chosen, setChosen] = useState(datasetId);
  const [name, setName] = useState('');
  const [file, setFile] = useState<OutputsFile>();
  const [options, setOptions] = useState(NO_OPTIONS);
  const dataset = chosen || datasets?.[0]?.id || '';
  const { datasetVersion, tags } = options;
  const variables = useMemo(() => {
    if (!file || !dataset) return undefined;
    const coverage = coverageOf({ datasetVersion, tags });
    return { input: { datasetId: dataset, name: 'preview', outputsFile: inputOf(file), ...coverage } };
  }, [dataset, file, datasetVersion, tags]);
  const { run, busy, error } = usePreviewedAction(CreateExperiment, variables);
  const trial = useDryRun(PreviewOutputs, variables);
  const preview = trial.data?.previewExperiment;

  function take(dropped: File) {
    setFile(outputsFileOf(dropped));
    // A name that was typed stays, and one that came from the previous file does not.
    if (!name || (file && name === withoutExtension(file.file.name))) setName(withoutExtension(dropped.name));
  }
  function choose(id: string) {
    setChosen(id);
    setOptions({ ...options, baselineId: '', datasetVersion: '', tags: '' });
  }
  async function submit() {
    const data = variables && (await run({ input: { ...variables.input, ...recordOf(options), name } }));
    if (data) navigate(`${path}/experiments/${data.createExperimentFromFile.experiment.id}`);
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
        outcome={preview && <Coverage {...preview} />}
      >
        <Notice>{datasets?.length === 0 && 'An experiment runs on a dataset. Create one under Datasets first.'}</Notice>
        <FileDrop label="Outputs file" file={file?.file} onChange={take} />
        <div className="halves">
          <TextField label="Name" value={name} onChange={setName} required />
          <Select
            label="Dataset"
            value={dataset}
            onChange={choose}
            options={datasets?.map(({ id, name }) => ({ value: id, label: name })) ?? []}
          />
        </div>
        {file && <OutputsFileFields value={file} onChange={setFile} preview={preview} />}
        {dataset && <ExperimentOptions datasetId={dataset} value={options} onChange={setOptions} />}
        {variables && !preview && !trial.error && <Loading />}
      </Form>
    </Dialog>
  );
}
