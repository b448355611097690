import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextArea, TextField } from '../../ui/form.tsx';
import { oneLine } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { SettingsPage } from './settings-page.tsx';

const PolicyFields = graphql('fragment PolicyFields on ReleasePolicy { id name version description source createdAt }');
const Policies = graphql(
  `query Policies($slug: String!, $after: String) {
    project(slug: $slug) { releasePolicies(after: $after) { pageInfo { hasNextPage endCursor } nodes { ...PolicyFields } } }
  }`,
  [PolicyFields],
);
const Save = graphql(
  'mutation SavePolicy($input: CreateReleasePolicyInput!) { createReleasePolicy(input: $input) { id } }',
);
const Delete = graphql('mutation DeletePolicy($id: ID!) { deleteReleasePolicy(id: $id) { deletedId } }');

type Policy = ResultOf<typeof PolicyFields>;

const STARTER = `regression: {} # no metric is significantly worse than in the baseline
# Inside regression, "metrics: [a, b]" gates only those, and "exclude: [c]" all the others.
# correctness: { min: 0.8 }
# latency: { p95_max_ms: 2000 }
`;

function PolicyDialog({ policy, onClose }: { policy?: Policy; onClose(): void }) {
  const { id: projectId } = useProject();
  const [name, setName] = useState(policy?.name ?? '');
  const [description, setDescription] = useState(policy?.description ?? '');
  const [source, setSource] = useState(policy?.source ?? STARTER);
  const { run, busy, error } = useAction(Save);
  const submit = async () =>
    (await run({ input: { projectId, name, source, description: description || null } })) && onClose();
  const title = policy ? `${policy.name}, version ${policy.version}` : 'New policy';
  return (
    <Dialog title={title} shape="wide" onClose={onClose}>
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel={policy ? 'Save as the next version' : 'Create policy'}
        busy={busy}
        error={error}
        actions={policy && <RemoveButton mutation={Delete} id={policy.id} what={title} onDone={onClose} />}
      >
        {!policy && <TextField label="Name" value={name} onChange={setName} required />}
        <TextField label="Description" value={description} onChange={setDescription} />
        <TextArea
          label="Rules, in YAML"
          className="mono"
          rows={14}
          spellCheck={false}
          value={source}
          onChange={setSource}
        />
      </Form>
    </Dialog>
  );
}

const rulesInLine = (source: string) =>
  source
    .replace(/#.*/g, '')
    .trim()
    .replace(/\n(?=\w)/g, ' · ');

export function PoliciesPage() {
  const pages = usePages(Policies, { slug: useProject().slug }, (data) => data.project?.releasePolicies);
  const [open, setOpen] = useState<{ policy?: Policy }>();
  const gist = ({ description, source }: Policy) => description ?? <code>{oneLine(rulesInLine(source))}</code>;
  return (
    <SettingsPage
      noun="policy"
      about="When an experiment may ship. What is unknown never passes."
      operation={pages.operation}
      onNew={() => setOpen({})}
    >
      <Table
        label="Policies"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(policy) => setOpen({ policy })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Version', width: 80, numeric: true, cell: ({ version }) => version },
          { header: 'Rules', width: '4fr', cell: gist },
          { header: 'Saved', width: 120, cell: ({ createdAt }) => <Ago time={createdAt} /> },
        ]}
        empty={<Empty title="No policies yet">Save one, and the Compare page and your CI can both use it.</Empty>}
      />
      {open && <PolicyDialog {...open} onClose={() => setOpen(undefined)} />}
    </SettingsPage>
  );
}
