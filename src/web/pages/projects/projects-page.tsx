import { Plus } from 'lucide-react';
import { useState } from 'react';
import { Link, useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { formatCount } from '../../ui/format.ts';
import { Ago, PageHeader } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';

const Projects = graphql(`
  query Projects($after: String) {
    projects(after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { slug name description createdAt datasets { totalCount } experiments { totalCount } }
    }
  }
`);

const CreateProject = graphql(`
  mutation CreateProject($input: CreateProjectInput!) { createProject(input: $input) { slug } }
`);

function NewProject({ onClose }: { onClose(): void }) {
  const [name, setName] = useState('');
  const [slug, setSlug] = useState('');
  const [description, setDescription] = useState('');
  const { run, busy, error } = useAction(CreateProject);
  const navigate = useNavigate();
  async function submit() {
    const data = await run({ input: { name, slug: slug.trim() || null, description: description || null } });
    if (data) navigate(`/p/${data.createProject.slug}`);
  }
  return (
    <Dialog title="New project" onClose={onClose}>
      <Form needs="ADMIN" onSubmit={submit} submitLabel="Create project" busy={busy} error={error}>
        <TextField label="Name" value={name} onChange={setName} required />
        <TextField
          label="Slug"
          hint="What addresses and commands call it: lower-case letters, digits, “-” and “_”. It never changes."
          placeholder="Made from the name"
          value={slug}
          onChange={setSlug}
        />
        <TextField label="Description" value={description} onChange={setDescription} />
      </Form>
    </Dialog>
  );
}

export function ProjectsPage() {
  const pages = usePages(Projects, {}, (data) => data.projects);
  const can = useCan();
  const [creating, setCreating] = useState(false);
  const navigate = useNavigate();
  return (
    <>
      <PageHeader title="Projects" operation={pages.operation}>
        <Button needs="ADMIN" variant="primary" icon={Plus} onClick={() => setCreating(true)}>
          New project
        </Button>
      </PageHeader>
      <Table
        label="Projects"
        pages={pages}
        rowKey={({ slug }) => slug}
        onOpen={({ slug }) => navigate(`/p/${slug}`)}
        columns={[
          { header: 'Name', cell: ({ slug, name }) => <Link to={`/p/${slug}`}>{name}</Link> },
          { header: 'Slug', cell: ({ slug }) => <code>{slug}</code> },
          { header: 'Description', width: '2fr', cell: ({ description }) => description },
          { header: 'Datasets', width: 90, numeric: true, cell: (row) => formatCount(row.datasets.totalCount) },
          { header: 'Experiments', width: 110, numeric: true, cell: (row) => formatCount(row.experiments.totalCount) },
          { header: 'Created', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={
          <Empty title="No projects yet">
            {can('ADMIN')
              ? 'A project holds one application’s datasets, experiments and traces.'
              : 'Ask an admin of a project to invite you.'}
          </Empty>
        }
      />
      {creating && <NewProject onClose={() => setCreating(false)} />}
    </>
  );
}
