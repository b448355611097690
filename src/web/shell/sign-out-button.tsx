import { LogOut } from 'lucide-react';
import { useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import { signOut } from '../api/session.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form } from '../ui/form.tsx';

export function SignOutButton({ labelled }: { labelled?: boolean }) {
  const [error, setError] = useState<string>();
  const run = () => signOut().catch((cause: unknown) => setError(messageOf(cause)));
  return (
    <>
      <Button variant="ghost" icon={LogOut} aria-label="Sign out" title="Sign out" onClick={run}>
        {labelled && 'Sign out'}
      </Button>
      {error && (
        <Dialog title="You are not signed out" onClose={() => setError(undefined)}>
          <Form onSubmit={run} submitLabel="Try again" error={error} />
        </Dialog>
      )}
    </>
  );
}
