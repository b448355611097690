import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { signInWithKey } from '../../api/session.ts';
import { checkViewer, useViewer } from '../../api/viewer.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { Ago } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { ShownOnce } from '../../ui/shown-once.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { SettingsPage } from './settings-page.tsx';

const Keys = graphql(`
  query ApiKeys($after: String) {
    apiKeys(after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { id name prefix scopes project { slug } creator { email } lastUsedAt revokedAt }
    }
  }
`);
const Create = graphql('mutation CreateKey($input: CreateApiKeyInput!) { createApiKey(input: $input) { secret } }');
const Revoke = graphql('mutation RevokeKey($id: ID!) { revokeApiKey(id: $id) { id } }');

const SCOPES: { value: SchemaType<'Scope'>; label: string }[] = [
  { value: 'INGEST', label: 'Ingest: send production traffic, and read nothing' },
  { value: 'READ', label: 'Read: query, subscribe and export' },
  { value: 'REVIEW', label: 'Review: read, and give reviews' },
  { value: 'WRITE', label: 'Write: all three, and change things' },
  { value: 'ADMIN', label: 'Admin: all that, and manage people, keys and projects' },
];

function NewKey({ onClose }: { onClose(): void }) {
  const { id: projectId } = useProject();
  // Once a key exists every request needs one, so the first must not lock its maker out.
  const { hasSession, isAdmin, user } = useViewer();
  const [first] = useState(!hasSession);
  const [name, setName] = useState('');
  const [scope, setScope] = useState(first ? 'ADMIN' : 'READ');
  const [ingests, setIngests] = useState(false);
  const [limited, setLimited] = useState(!first);
  const [secret, setSecret] = useState<string>();
  const { run, busy, error } = useAction(Create, { refresh: false });
  const lacksIngest = scope === 'READ' || scope === 'REVIEW';
  async function submit() {
    const scopes = SCOPES.map(({ value }) => value).filter(
      (value) => value === scope || (value === 'INGEST' && lacksIngest && ingests),
    );
    const made = (await run({ input: { name, scopes, projectId: limited ? projectId : null } }))?.createApiKey.secret;
    setSecret(made);
    if (!made || !first) return;
    await signInWithKey(made);
    await checkViewer();
  }
  function close() {
    refreshViews();
    onClose();
  }
  return (
    <Dialog title={secret ? 'Copy the key now' : 'New API key'} onClose={close}>
      {secret ? (
        <Form onSubmit={close} submitLabel="Done">
          <ShownOnce
            label="API key"
            hint={`It is not shown again.${first ? ' You are now signed in with it.' : ''}`}
            value={secret}
          />
        </Form>
      ) : (
        <Form needs="ADMIN" onSubmit={submit} submitLabel="Create key" busy={busy} error={error}>
          <Notice tone="unsure">
            {first && 'This server is open. From its first key on, every request needs one, so that key is an admin’s.'}
          </Notice>
          <TextField
            label="Name"
            hint="Recorded as the author of what it does."
            value={name}
            onChange={setName}
            required
          />
          <Select
            label="Scope"
            hint={scope === 'ADMIN' && user ? 'It is revoked when you stop being an admin.' : undefined}
            value={scope}
            onChange={setScope}
            options={SCOPES}
            disabled={first}
          />
          {lacksIngest && (
            <Checkbox label="It may also send production traffic" checked={ingests} onChange={setIngests} />
          )}
          {!first && isAdmin && <Checkbox label="Only for this project" checked={limited} onChange={setLimited} />}
        </Form>
      )}
    </Dialog>
  );
}

const OWN_WARNING = 'You are signed in with this key, and will need another.';

function KeyTable() {
  const pages = usePages(Keys, {}, (data) => data.apiKeys);
  const { keyPrefix } = useViewer();
  const isOwn = (prefix: string) => prefix === keyPrefix;
  return (
    <Table
      label="API keys"
      pages={pages}
      rowKey={({ id }) => id}
      columns={[
        {
          header: 'Name',
          cell: ({ name, prefix }) => (
            <>
              <strong>{name}</strong> {isOwn(prefix) && <Badge>Yours</Badge>}
            </>
          ),
        },
        { header: 'Starts with', cell: ({ prefix }) => <code>{prefix}…</code> },
        { header: 'Scopes', cell: ({ scopes }) => scopes.map(sentenceCase).join(', ') },
        { header: 'Project', cell: ({ project }) => project?.slug ?? 'All' },
        { header: 'Made by', cell: ({ creator }) => creator?.email },
        {
          header: 'Last used',
          width: 120,
          cell: ({ lastUsedAt }) => (lastUsedAt ? <Ago time={lastUsedAt} /> : 'Never'),
        },
        {
          header: 'Access',
          width: 110,
          cell: ({ id, name, prefix, revokedAt }) =>
            revokedAt ? (
              <Badge>Revoked</Badge>
            ) : (
              <RemoveButton
                mutation={Revoke}
                id={id}
                what={name}
                verb="Revoke"
                needs="ADMIN"
                warning={isOwn(prefix) ? OWN_WARNING : undefined}
              />
            ),
        },
      ]}
      empty={<Empty title="No keys yet" icon={KeyRound} />}
    />
  );
}

export function KeysPage() {
  const can = useCan();
  const [creating, setCreating] = useState(false);
  return (
    <SettingsPage
      noun="API key"
      about="For CI, exporters and other programs. Only a hash of each is kept."
      operation={{ query: Keys, variables: {} }}
      needs="ADMIN"
      onNew={() => setCreating(true)}
    >
      {can('ADMIN') ? <KeyTable /> : <Empty title="Only an admin can manage keys" icon={KeyRound} />}
      {creating && <NewKey onClose={() => setCreating(false)} />}
    </SettingsPage>
  );
}
