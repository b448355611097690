import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { Value } from '../../ui/value.tsx';

const Record = graphql(`
  mutation RecordDecision($input: RecordReleaseDecisionInput!) { recordReleaseDecision(input: $input) { decision { id } } }
`);

interface RecordDecisionProps {
  candidate: string;
  baseline: string;
  policy: { id: string | undefined; source: string };
  onClose(): void;
}

export function RecordDecision({ candidate, baseline, policy, onClose }: RecordDecisionProps) {
  const [note, setNote] = useState('');
  const [alias, setAlias] = useState('');
  const { run, busy, error } = useAction(Record);
  async function submit() {
    const rules = policy.id ? { policyId: policy.id } : { policy: policy.source };
    const input = {
      experimentId: candidate,
      baselineId: baseline,
      note: note || null,
      promote: alias || null,
      ...rules,
    };
    if (await run({ input })) onClose();
  }
  return (
    <Dialog title="Record this decision" description="It is kept with its policy and its evidence." onClose={onClose}>
      <Form needs="WRITE" onSubmit={submit} submitLabel="Record decision" busy={busy} error={error}>
        <Value label="Policy" value={policy.source.trim()} />
        <TextField label="Note" value={note} onChange={setNote} />
        <TextField
          label="Alias to move"
          hint="Such as main. It moves to the candidate only if the gate passes."
          value={alias}
          onChange={setAlias}
        />
      </Form>
    </Dialog>
  );
}
