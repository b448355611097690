import { useState } from 'react';
import type { TypedDocumentNode } from 'urql';
import type { Scope } from '../api/access.ts';
import { useAction } from '../api/hooks.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Form } from './form.tsx';
import { Notice } from './states.tsx';

interface RemoveButtonProps<Data, Variables> {
  mutation: TypedDocumentNode<Data, Variables>;
  id?: string;
  /** For a mutation that takes more than an id, or something else. */
  variables?: Omit<Variables, 'id'>;
  what: string;
  verb?: string;
  description?: string;
  warning?: string;
  needs?: Scope;
  onDone?(): void;
}

/** Asks for confirmation before it runs the mutation. */
export function RemoveButton<Data, Variables extends Record<string, unknown>>({
  mutation,
  id,
  variables,
  what,
  verb = 'Delete',
  description = 'This cannot be undone.',
  warning,
  needs = 'WRITE',
  onDone,
}: RemoveButtonProps<Data, Variables>) {
  const [asking, setAsking] = useState(false);
  const { run, busy, error } = useAction(mutation);
  async function remove() {
    if (!(await run({ ...variables, ...(id && { id }) } as Variables))) return;
    setAsking(false);
    onDone?.();
  }
  return (
    <>
      <Button variant="danger" needs={needs} aria-label={`${verb} ${what}`} onClick={() => setAsking(true)}>
        {verb}
      </Button>
      {asking && (
        <Dialog title={`${verb} ${what}?`} description={description} onClose={() => setAsking(false)}>
          <Form
            onSubmit={remove}
            submitLabel={verb}
            busy={busy}
            error={error}
            destructive
            needs={needs}
            actions={<Button onClick={() => setAsking(false)}>Cancel</Button>}
          >
            <Notice tone="unsure">{warning}</Notice>
          </Form>
        </Dialog>
      )}
    </>
  );
}
