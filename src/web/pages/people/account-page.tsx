import { KeyRound } from 'lucide-react';
import { useState } from 'react';
import { listed } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { signInMethods } from '../../api/session.ts';
import { checkViewer } from '../../api/viewer.ts';
import { useLoaded } from '../../shell/entrance.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { Card, PageHeader } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { Memberships } from './memberships.tsx';
import { useNewPassword } from './new-password.tsx';
import { SessionFields, Sessions } from './sessions.tsx';

const Account = graphql(
  `query Account {
    viewer {
      user {
        name email isAdmin hasPassword providers memberships { role project { slug name } } sessions { ...UserSessionFields }
      }
    }
  }`,
  [SessionFields],
);
const Rename = graphql('mutation UpdateProfile($input: UpdateProfileInput!) { updateProfile(input: $input) { name } }');
const Change = graphql(
  'mutation ChangePassword($input: ChangePasswordInput!) { changePassword(input: $input) { id } }',
);

function NameForm({ saved }: { saved: string }) {
  const [name, setName] = useState(saved);
  const { run, busy, error } = useAction(Rename);
  const submit = async () => (await run({ input: { name } })) && checkViewer();
  return (
    <Form onSubmit={submit} submitLabel="Save name" busy={busy} error={error} disabled={name.trim() === saved}>
      <TextField
        label="Name"
        hint="Shown beside your reviews."
        autoComplete="name"
        value={name}
        onChange={setName}
        required
      />
    </Form>
  );
}

function PasswordForm({ onDone }: { onDone(): void }) {
  const [currentPassword, setCurrentPassword] = useState('');
  const { fields, confirmed } = useNewPassword(useLoaded(signInMethods).data?.minPasswordLength);
  const { run, busy, error } = useAction(Change);
  const submit = async () => (await run({ input: { currentPassword, newPassword: confirmed() } })) && onDone();
  return (
    <Form onSubmit={submit} submitLabel="Change password" busy={busy} error={error}>
      <TextField
        label="Current password"
        type="password"
        autoComplete="current-password"
        value={currentPassword}
        onChange={setCurrentPassword}
        required
      />
      {fields}
    </Form>
  );
}

export function AccountPage() {
  const view = useView(Account, {});
  const [changes, setChanges] = useState(0);
  return (
    <>
      <PageHeader title="Your account" description={view.data?.viewer.user?.email} operation={view.operation} />
      <QueryState view={view}>
        {({ viewer: { user } }) =>
          user ? (
            <div className="halves">
              <div className="stack">
                <Card title="Profile">
                  <NameForm saved={user.name} />
                </Card>
                <Card title="Password">
                  {Boolean(user.providers?.length) && (
                    <p className="muted">You can sign in with {listed(user.providers ?? [])}.</p>
                  )}
                  {user.hasPassword ? (
                    <PasswordForm key={changes} onDone={() => setChanges(changes + 1)} />
                  ) : (
                    <p className="muted">You have no password here.</p>
                  )}
                  <div role="status">
                    <Notice>{changes > 0 && 'Your password is changed, and your other sessions have ended.'}</Notice>
                  </div>
                </Card>
              </div>
              <div className="stack">
                <Memberships {...user} />
                <Sessions email={user.email} sessions={user.sessions ?? []} />
              </div>
            </div>
          ) : (
            <Empty title="You are not signed in with an account" icon={KeyRound} />
          )
        }
      </QueryState>
    </>
  );
}
