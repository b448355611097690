import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, parseJsonField, TextArea } from '../../ui/form.tsx';
import { asText, counted } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { Value } from '../../ui/value.tsx';
import type { Dataset } from './dataset.ts';

const UpdateDataset = graphql(
  'mutation UpdateDataset($input: UpdateDatasetInput!) { updateDataset(input: $input) { id } }',
);
const DeleteDataset = graphql('mutation DeleteDataset($id: ID!) { deleteDataset(id: $id) { deletedId } }');
const DatasetUse = graphql(`
  query DatasetUse($slug: String!, $id: ID!) {
    project(slug: $slug) { experiments(filter: { datasetId: $id }, first: 0) { totalCount } }
  }
`);

export function DatasetActions({ dataset }: { dataset: Dataset }) {
  const { id, name, description, versions } = dataset;
  const { slug, path } = useProject();
  const navigate = useNavigate();
  const experiments = useView(DatasetUse, { slug, id }).data?.project?.experiments.totalCount;
  const contents = `${counted(versions.nodes[0]?.itemCount ?? 0, 'item')}, any archived ones and ${counted(versions.totalCount, 'version')}`;
  return (
    <>
      <RenameButton
        mutation={UpdateDataset}
        what={`the dataset ${name}`}
        name={name}
        description={description}
        hint="Commands and programs find it by name. One that imports under the old name will make a new dataset."
        variables={(typed) => ({ input: { id, ...typed } })}
      />
      <RemoveButton
        mutation={DeleteDataset}
        id={id}
        what={`the dataset ${name}`}
        description={`Its ${contents} go with it, and so do its column mapping and remote experiment. Traces and media files stay. This cannot be undone.`}
        warning={
          experiments
            ? `It is used by ${counted(experiments, 'experiment')}, which must be deleted first. “Its experiments” lists them.`
            : undefined
        }
        onDone={() => navigate(`${path}/datasets`)}
      />
    </>
  );
}

function MetadataForm({ dataset, onDone }: { dataset: Dataset; onDone(): void }) {
  const [text, setText] = useState(asText(dataset.metadata));
  const { run, error } = useAction(UpdateDataset);
  const save = async () =>
    (await run({ input: { id: dataset.id, metadata: parseJsonField('Metadata', text) } })) && onDone();
  return (
    <Form needs="WRITE" onSubmit={save} submitLabel="Save" error={error}>
      <TextArea label="Metadata" hint="A JSON object" className="mono" rows={6} value={text} onChange={setText} />
    </Form>
  );
}

export function DatasetMetadata({ dataset }: { dataset: Dataset }) {
  const [editing, setEditing] = useState(false);
  const edit = (
    <Button needs="WRITE" onClick={() => setEditing(true)}>
      Edit metadata
    </Button>
  );
  return (
    <Card title="The dataset’s own metadata" actions={edit}>
      <Value value={dataset.metadata} />
      {editing && (
        <Dialog title={`Metadata of ${dataset.name}`} onClose={() => setEditing(false)}>
          <MetadataForm dataset={dataset} onDone={() => setEditing(false)} />
        </Dialog>
      )}
    </Card>
  );
}
