import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useWarnings } from '../../api/warnings.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextArea, TextField } from '../../ui/form.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { useAsOpened, useVersionGuard } from './version-guard.tsx';

export const PolicyFields = graphql(
  'fragment PolicyFields on ReleasePolicy { id name version description source createdAt }',
);
const Versions = graphql(
  `query PolicyVersions($slug: String!, $name: String!, $version: Int) {
    project(slug: $slug) {
      opened: releasePolicy(name: $name, version: $version) { ...PolicyFields }
      latest: releasePolicy(name: $name) { ...PolicyFields }
    }
  }`,
  [PolicyFields],
);
const Warnings = graphql(
  'query PolicyWarnings($slug: String!, $source: String!) { project(slug: $slug) { policyWarnings(source: $source) } }',
);
const Save = graphql(
  'mutation SavePolicy($input: CreateReleasePolicyInput!) { createReleasePolicy(input: $input) { id } }',
);
const Delete = graphql('mutation DeletePolicy($id: ID!) { deleteReleasePolicy(id: $id) { deletedId } }');

export type Policy = ResultOf<typeof PolicyFields>;

const STARTER = `regression: {} # no metric is significantly worse than in the baseline
# Inside regression, "metrics: [a, b]" gates only those, and "exclude: [c]" all the others.
# correctness: { min: 0.8 }
# latency: { p95_max_ms: 2000 }
`;

const titleOf = ({ name, version }: Policy): string => `${name}, version ${version}`;

interface PolicyFormProps {
  policy?: Policy;
  latest?: Policy | null;
  onRefused?(): void;
  onClose(): void;
}

function PolicyForm({ policy, latest, onRefused, onClose }: PolicyFormProps) {
  const { id: projectId, slug } = useProject();
  const [name, setName] = useState(policy?.name ?? '');
  const [description, setDescription] = useState(policy?.description ?? '');
  const [source, setSource] = useState(policy?.source ?? STARTER);
  const { run, error } = useAction(Save);
  const { guard, notice } = useVersionGuard(policy, latest, (saved) => saved.source);
  const { warnings, confirmed } = useWarnings(Warnings, { slug, source }, (data) => data.project?.policyWarnings);
  async function submit() {
    if (!(await confirmed())) return;
    if (await run({ input: { projectId, name, source, description: description || null, ...guard } })) onClose();
    else onRefused?.();
  }
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel={warnings ? 'Save all the same' : policy ? 'Save as the next version' : 'Create policy'}
      error={error}
      actions={policy && <RemoveButton mutation={Delete} id={policy.id} what={titleOf(policy)} onDone={onClose} />}
    >
      {!policy && <TextField label="Name" value={name} onChange={setName} required />}
      <TextField label="Description" value={description} onChange={setDescription} />
      <TextArea
        label="Rules, in YAML"
        className="mono"
        rows={notice ? 6 : 12}
        spellCheck={false}
        value={source}
        onChange={setSource}
      />
      {notice}
      <div aria-live="polite">
        <Notice tone="unsure">
          {warnings && `Not saved yet. This project has never seen some of these names.\n${warnings}`}
        </Notice>
      </div>
    </Form>
  );
}

export function NewPolicy({ onClose }: { onClose(): void }) {
  return (
    <Dialog title="New policy" shape="wide" onClose={onClose}>
      <PolicyForm onClose={onClose} />
    </Dialog>
  );
}

export function PolicyDialog({ name, version, onClose }: { name: string; version: number | null; onClose(): void }) {
  const view = useView(Versions, { slug: useProject().slug, name, version });
  const policy = useAsOpened(view.data?.project?.opened);
  return (
    <Dialog title={policy ? titleOf(policy) : name} shape="wide" onClose={onClose}>
      <QueryState view={view}>
        {({ project }) =>
          policy ? (
            <PolicyForm policy={policy} latest={project?.latest} onRefused={view.refresh} onClose={onClose} />
          ) : (
            <Empty title="There is no such policy">It may have been deleted.</Empty>
          )
        }
      </QueryState>
    </Dialog>
  );
}
