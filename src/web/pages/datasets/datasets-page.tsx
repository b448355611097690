import { Database, Plus } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { CreateDataset } from './dataset.ts';
import { TASK_NAMES, TaskGuide, type TaskType } from './task-guide.tsx';

const Datasets = graphql(`
  query Datasets($slug: String!, $after: String) {
    project(slug: $slug) {
      datasets(after: $after) {
        totalCount
        pageInfo { hasNextPage endCursor }
        nodes { id name description taskType updatedAt version { number itemCount } }
      }
    }
  }
`);

function NewDataset({ onClose }: { onClose(): void }) {
  const project = useProject();
  const navigate = useNavigate();
  const [name, setName] = useState('');
  const [description, setDescription] = useState('');
  const [taskType, setTaskType] = useState<TaskType>('GENERIC');
  const { run, busy, error } = useAction(CreateDataset);
  async function submit() {
    const data = await run({ input: { projectId: project.id, name, description: description || null, taskType } });
    if (data) navigate(data.createDataset.id);
  }
  return (
    <Dialog title="New dataset" onClose={onClose}>
      <Form needs="WRITE" onSubmit={submit} submitLabel="Create dataset" busy={busy} error={error}>
        <TextField label="Name" value={name} onChange={setName} required />
        <TextField label="Description" value={description} onChange={setDescription} />
        <Select
          label="Task type"
          value={taskType}
          onChange={(value) => setTaskType(value as TaskType)}
          options={Object.entries(TASK_NAMES).map(([value, label]) => ({ value, label }))}
        />
        <TaskGuide taskType={taskType} />
      </Form>
    </Dialog>
  );
}

export function DatasetsPage() {
  const pages = usePages(Datasets, { slug: useProject().slug }, (data) => data.project?.datasets);
  const [creating, setCreating] = useState(false);
  const navigate = useNavigate();
  return (
    <>
      <PageHeader title="Datasets" operation={pages.operation}>
        <Button needs="WRITE" variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New dataset
        </Button>
      </PageHeader>
      <Table
        label="Datasets"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={({ id }) => navigate(id)}
        columns={[
          { header: 'Name', cell: ({ id, name }) => <Link to={id}>{name}</Link> },
          { header: 'Description', width: '2fr', cell: ({ description }) => description },
          { header: 'Task type', width: 140, cell: ({ taskType }) => TASK_NAMES[taskType ?? 'GENERIC'] },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version?.number },
          { header: 'Items', width: 90, numeric: true, cell: ({ version }) => formatCount(version?.itemCount) },
          { header: 'Updated', width: 120, cell: ({ updatedAt }) => <Ago time={updatedAt} /> },
        ]}
        empty={
          <Empty icon={Database} title="No datasets yet">
            A dataset is a versioned list of test cases. Create one, then drop a file on it.
          </Empty>
        }
      />
      {creating && <NewDataset onClose={() => setCreating(false)} />}
    </>
  );
}
