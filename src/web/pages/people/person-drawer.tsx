import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useViewer } from '../../api/viewer.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextField } from '../../ui/form.tsx';
import { Ago, Card, Facts } from '../../ui/page.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { LinkToSend } from './invitations.tsx';
import { Memberships } from './memberships.tsx';
import { SessionFields, Sessions } from './sessions.tsx';

const Person = graphql(
  `query Person($email: String!) {
    user(email: $email) {
      name email isAdmin createdAt disabledAt lastSignedInAt hasPassword providers
      memberships { role project { slug name } } sessions { ...UserSessionFields }
    }
  }`,
  [SessionFields],
);
const Update = graphql('mutation UpdateUser($input: UpdateUserInput!) { updateUser(input: $input) { id } }');
const Reset = graphql(`
  mutation CreatePasswordReset($input: CreatePasswordResetInput!) { createPasswordReset(input: $input) { path url expiresAt } }
`);

type User = NonNullable<ResultOf<typeof Person>['user']>;

function Settings({ user, onDone }: { user: User; onDone(): void }) {
  const { email } = user;
  // Only what was touched is sent, so that another admin's change meanwhile is not undone.
  const [edits, setEdits] = useState<{ name?: string; isAdmin?: boolean; disabled?: boolean }>({});
  const { name = user.name, isAdmin = user.isAdmin, disabled = user.disabledAt !== null } = edits;
  const edit = (change: typeof edits) => setEdits({ ...edits, ...change });
  const { run, busy, error } = useAction(Update);
  const isOwn = useViewer().user?.email === email;
  const submit = async () => (await run({ input: { email, ...edits } })) && onDone();
  return (
    <Form needs="ADMIN" onSubmit={submit} submitLabel="Save" busy={busy} error={error}>
      <TextField label="Name" value={name} onChange={(name) => edit({ name })} required />
      <Checkbox label="Admin of the whole server" checked={isAdmin} onChange={(isAdmin) => edit({ isAdmin })} />
      <Checkbox
        label="Disabled: cannot sign in, and their sessions end. Their reviews stay."
        checked={disabled}
        onChange={(disabled) => edit({ disabled })}
      />
      <Notice tone="unsure">
        {(edits.disabled || edits.isAdmin === false) &&
          'Admin keys that they made, and could no longer make, will be revoked. Their other keys go on working.'}
      </Notice>
      <Notice tone="unsure">
        {isOwn && (disabled || !isAdmin) && 'This is your own account. Only another admin can undo this.'}
      </Notice>
    </Form>
  );
}

function PasswordReset({ email }: { email: string }) {
  const [link, setLink] = useState<ResultOf<typeof Reset>['createPasswordReset']>();
  const { run, busy, error } = useAction(Reset);
  const create = async () => setLink((await run({ input: { email } }))?.createPasswordReset);
  return (
    <Card
      title="Password"
      actions={
        !link && (
          <Button needs="ADMIN" busy={busy} onClick={create}>
            Create a reset link
          </Button>
        )
      }
    >
      <Notice tone="bad">{error}</Notice>
      {link ? (
        <LinkToSend
          label="Reset link"
          link={link}
          email={email}
          expiresAt={link.expiresAt}
          onDone={() => setLink(undefined)}
        />
      ) : (
        <p className="muted">Whoever opens the link can choose this person’s password.</p>
      )}
    </Card>
  );
}

export function PersonDrawer({ email, onClose }: { email: string; onClose(): void }) {
  const view = useView(Person, { email });
  return (
    <Dialog shape="drawer" title={email} onClose={onClose}>
      <QueryState view={view}>
        {({ user }) =>
          user ? (
            <>
              <Facts
                facts={{
                  Joined: <Ago time={user.createdAt} />,
                  'Last signed in': user.lastSignedInAt ? <Ago time={user.lastSignedInAt} /> : 'Never',
                  'Signs in with':
                    [...(user.hasPassword ? ['A password'] : []), ...(user.providers ?? [])].join(', ') ||
                    'Nothing yet',
                }}
              />
              <Settings user={user} onDone={onClose} />
              <Memberships {...user} />
              <Sessions email={user.email} sessions={user.sessions ?? []} />
              {!user.disabledAt && <PasswordReset email={user.email} />}
            </>
          ) : (
            <Empty title="Nobody has this address" />
          )
        }
      </QueryState>
    </Dialog>
  );
}
