import { useState } from 'react';
import type { TypedDocumentNode } from 'urql';
import type { Scope } from '../api/access.ts';
import { useAction } from '../api/hooks.ts';
import { Button } from './button.tsx';
import { Dialog } from './dialog.tsx';
import { Form, TextArea, TextField } from './form.tsx';

interface RenameProps<Data, Variables> {
  mutation: TypedDocumentNode<Data, Variables>;
  /** The mutation's variables, from what was typed. An emptied description is null. */
  variables(typed: { name: string; description: string | null }): NoInfer<Variables>;
  /** As in "the dataset faq". */
  what: string;
  name: string;
  /** With this, even as null, the dialog edits the description too. */
  description?: string | null;
  /** Shown under the name, to say what else a new name affects. */
  hint?: string;
  needs?: Scope;
  onDone?(data: Data): void;
}

function RenameForm<Data, Variables extends Record<string, unknown>>(props: RenameProps<Data, Variables>) {
  const [name, setName] = useState(props.name);
  const [description, setDescription] = useState(props.description ?? '');
  const { run, error } = useAction(props.mutation);
  async function rename() {
    const data = await run(props.variables({ name: name.trim(), description: description.trim() || null }));
    if (data) props.onDone?.(data);
  }
  return (
    <Form onSubmit={rename} submitLabel="Save" error={error} needs={props.needs}>
      <TextField label="Name" hint={props.hint} required value={name} onChange={setName} />
      {props.description !== undefined && (
        <TextArea label="Description" value={description} onChange={setDescription} />
      )}
    </Form>
  );
}

/** Asks for a new name, and then runs the mutation. */
export function RenameButton<Data, Variables extends Record<string, unknown>>(props: RenameProps<Data, Variables>) {
  const { what, needs = 'WRITE', onDone } = props;
  const [asking, setAsking] = useState(false);
  function finish(data: Data): void {
    setAsking(false);
    onDone?.(data);
  }
  return (
    <>
      <Button needs={needs} aria-label={`Rename ${what}`} onClick={() => setAsking(true)}>
        Rename
      </Button>
      {asking && (
        <Dialog title={`Rename ${what}`} onClose={() => setAsking(false)}>
          <RenameForm {...props} needs={needs} onDone={finish} />
        </Dialog>
      )}
    </>
  );
}
