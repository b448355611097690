// The ways in that need no invitation.
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextField } from '../../ui/form.tsx';
import { type Role, RoleSelect } from './roles.tsx';

const CreateUser = graphql('mutation CreateUser($input: CreateUserInput!) { createUser(input: $input) { email } }');
const AddMember = graphql('mutation AddMember($input: SetMemberInput!) { setMember(input: $input) { role } }');

function AccountForm({ onDone }: { onDone(email: string): void }) {
  const [email, setEmail] = useState('');
  const [name, setName] = useState('');
  const [isAdmin, setAdmin] = useState(false);
  const { run, error } = useAction(CreateUser);
  async function submit() {
    const made = await run({ input: { email, name: name || null, isAdmin } });
    if (made) onDone(made.createUser.email);
  }
  return (
    <Form needs="ADMIN" onSubmit={submit} submitLabel="Create account" error={error}>
      <TextField label="Email" type="email" value={email} onChange={setEmail} required />
      <TextField label="Name" placeholder={email.split('@')[0]} value={name} onChange={setName} />
      <Checkbox label="Admin of the whole server" checked={isAdmin} onChange={setAdmin} />
    </Form>
  );
}

export function NewAccountButton({ onDone }: { onDone(email: string): void }) {
  const [open, setOpen] = useState(false);
  function finish(email: string) {
    setOpen(false);
    onDone(email);
  }
  return (
    <>
      <Button needs="ADMIN" onClick={() => setOpen(true)}>
        New account
      </Button>
      {open && (
        <Dialog
          title="New account"
          description="They sign in through a provider, or choose a password with a reset link that you make next."
          onClose={() => setOpen(false)}
        >
          <AccountForm onDone={finish} />
        </Dialog>
      )}
    </>
  );
}

export function AddMemberDialog({ projectId, onClose }: { projectId: string; onClose(): void }) {
  const [email, setEmail] = useState('');
  const [role, setRole] = useState<Role>('VIEWER');
  const { run, error } = useAction(AddMember);
  const submit = async () => (await run({ input: { projectId, email, role, ifNew: true } })) && onClose();
  return (
    <Dialog title="Add a member" description="For someone who has an account already." onClose={onClose}>
      <Form needs="ADMIN" onSubmit={submit} submitLabel="Add" error={error}>
        <TextField label="Email" type="email" value={email} onChange={setEmail} required />
        <RoleSelect value={role} onChange={setRole} />
      </Form>
    </Dialog>
  );
}
