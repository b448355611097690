import { useState } from 'react';
import { useNavigate } from 'react-router';
import { counted } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { Ago, Card, Facts } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { Notice } from '../../ui/states.tsx';
import { SettingsPage } from './settings-page.tsx';

const Details = graphql(`
  query ProjectDetails($slug: String!) {
    project(slug: $slug) { createdAt datasets { totalCount } experiments { totalCount } }
  }
`);
const Update = graphql('mutation UpdateProject($input: UpdateProjectInput!) { updateProject(input: $input) { id } }');
const ClearCache = graphql('mutation ClearModelCache($projectId: ID!) { clearModelCache(projectId: $projectId) }');
const Delete = graphql('mutation DeleteProject($id: ID!) { deleteProject(id: $id) { deletedId } }');

/** More is lost here than by any other button, so a click is not enough. */
function DeleteDialog({ contents, onClose }: { contents: string; onClose(): void }) {
  const { id, name, slug } = useProject();
  const [typed, setTyped] = useState('');
  const { run, error } = useAction(Delete, { refresh: false });
  const navigate = useNavigate();
  return (
    <Dialog title={`Delete ${name}?`} description={`${contents} This cannot be undone.`} onClose={onClose}>
      <Form
        needs="ADMIN"
        destructive
        keepsDraft
        submitLabel="Delete for good"
        disabled={typed.trim() !== slug}
        error={error}
        onSubmit={async () => (await run({ id })) && navigate('/')}
      >
        <TextField label={`Type ${slug} to confirm`} autoComplete="off" value={typed} onChange={setTyped} />
      </Form>
    </Dialog>
  );
}

export function ProjectPage() {
  const { id, slug, name, description } = useProject();
  const view = useView(Details, { slug });
  const can = useCan();
  const [deleting, setDeleting] = useState(false);
  const [cleared, setCleared] = useState(false);
  const details = view.data?.project;
  const stored = details
    ? `${counted(details.datasets.totalCount, 'dataset')}, ${counted(details.experiments.totalCount, 'experiment')}`
    : 'datasets, experiments';
  const contents = `Its ${stored}, traces, decisions, settings and keys are deleted with it.`;
  const rename = (
    <RenameButton
      mutation={Update}
      what="the project"
      name={name}
      description={description}
      hint={`Its slug stays ${slug}, so links and programs go on working.`}
      variables={(typed) => ({ input: { id, ...typed } })}
    />
  );
  const clear = (
    <RemoveButton
      mutation={ClearCache}
      variables={{ projectId: id }}
      verb="Clear"
      what="the model cache"
      description="Stored scores stay. The next scorings ask the models again, and pay for it."
      onDone={() => setCleared(true)}
    />
  );
  const remove = (
    <Button needs="ADMIN" variant="danger" onClick={() => setDeleting(true)}>
      Delete the project
    </Button>
  );
  return (
    <SettingsPage noun="project" about="What holds for the whole project." operation={view.operation}>
      <Card title={name} actions={rename}>
        {description && <p className="muted">{description}</p>}
        <Facts
          facts={{ 'Slug, for --project': <code>{slug}</code>, Created: details && <Ago time={details.createdAt} /> }}
        />
      </Card>
      <Card title="Model cache" actions={clear}>
        <p className="muted">The answers of judges and embedding models are kept, so that none is paid for twice.</p>
        <Notice>{cleared && 'The cache was cleared.'}</Notice>
      </Card>
      {can('ADMIN') && (
        <Card title="Deletion" actions={remove}>
          <p className="muted">{contents}</p>
        </Card>
      )}
      {deleting && <DeleteDialog contents={contents} onClose={() => setDeleting(false)} />}
    </SettingsPage>
  );
}
