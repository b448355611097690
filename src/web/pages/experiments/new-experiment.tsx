import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { FileDrop } from '../../ui/file-drop.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';

export const DatasetNames = graphql(`
  query DatasetNames($slug: String!) { project(slug: $slug) { datasets(first: 1000) { nodes { id name } } } }
`);

const CreateExperiment = graphql(`
  mutation CreateExperiment($input: CreateExperimentInput!) { createExperiment(input: $input) { id } }
`);

export function NewExperiment({ datasetId, onClose }: { datasetId: string; onClose(): void }) {
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const datasets = useView(DatasetNames, { slug }).data?.project?.datasets.nodes;
  const [chosen, setChosen] = useState(datasetId);
  const [name, setName] = useState('');
  const [file, setFile] = useState<File>();
  const { run, busy, error } = useAction(CreateExperiment);
  const dataset = chosen || datasets?.[0]?.id || '';

  function take(dropped: File) {
    setFile(dropped);
    setName(name || dropped.name.replace(/\.\w+$/, ''));
  }
  async function submit() {
    const data = await run({ input: { datasetId: dataset, name, outputsFile: file && { file } } });
    if (data) navigate(`${path}/experiments/${data.createExperiment.id}`);
  }
  return (
    <Dialog
      title="New experiment"
      description="Each row needs an item’s id or input, and the output."
      onClose={onClose}
    >
      <Form onSubmit={submit} submitLabel="Create experiment" busy={busy} error={error} disabled={!file || !dataset}>
        <Notice>{datasets?.length === 0 && 'An experiment runs on a dataset. Create one under Datasets first.'}</Notice>
        <FileDrop label="Outputs file" file={file} onChange={take} />
        <TextField label="Name" value={name} onChange={setName} required />
        <Select
          label="Dataset"
          value={dataset}
          onChange={setChosen}
          options={datasets?.map(({ id, name }) => ({ value: id, label: name })) ?? []}
        />
      </Form>
    </Dialog>
  );
}
