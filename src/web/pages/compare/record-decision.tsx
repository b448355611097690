import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { useAliasMove } from '../aliases/alias-move.ts';

const Record = graphql(`
  mutation RecordDecision($input: RecordReleaseDecisionInput!) { recordReleaseDecision(input: $input) { decision { id } } }
`);

interface RecordDecisionProps {
  candidate: string;
  baseline: string;
  policy: { id: string | undefined; source: string };
  /** How the check on the page came out. */
  passed: boolean | undefined;
  onClose(): void;
}

export function RecordDecision({ candidate, baseline, policy, passed, onClose }: RecordDecisionProps) {
  const { path } = useProject();
  const navigate = useNavigate();
  const [note, setNote] = useState('');
  const [typed, setTyped] = useState('');
  // Consent is to one warning, and lapses when the alias or what it points at changes.
  const [accepted, accept] = useState<string>();
  const { name: alias, move, error: unknown, refresh } = useAliasMove(typed, { candidate, baseline });
  const warning = move?.warning ?? undefined;
  const { run, busy, error } = useAction(Record);
  const promote = passed && alias ? { promote: alias, expectedExperimentId: move?.holder?.id ?? null } : undefined;
  async function submit() {
    const rules = policy.id ? { policyId: policy.id } : { policy: policy.source };
    const input = { experimentId: candidate, baselineId: baseline, note: note || null, ...promote, ...rules };
    const data = await run({ input });
    if (data) void navigate(`${path}/decisions/${data.recordReleaseDecision.decision.id}`);
    else refresh();
  }
  return (
    <Dialog title="Record this decision" description="It is kept with its policy and its evidence." onClose={onClose}>
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel="Record decision"
        busy={busy}
        error={error ?? unknown}
        disabled={Boolean(promote && (!move || (warning && warning !== accepted)))}
      >
        <Value label="Policy" value={policy.source.trim()} />
        <TextField label="Note" value={note} onChange={setNote} />
        {passed ? (
          <TextField
            label="Alias to move"
            hint={
              move
                ? `${alias} ${move.holder ? `now points at ${move.holder.name}` : 'is new'}.`
                : 'Such as main. It moves to the candidate only if the gate passes.'
            }
            value={typed}
            onChange={setTyped}
          />
        ) : (
          <Notice tone="unsure">The gate failed, so this is recorded as blocked and moves no alias.</Notice>
        )}
        {promote && warning && (
          <>
            <Notice tone="unsure">{warning}</Notice>
            <Checkbox
              label={`Move ${alias} anyway`}
              checked={warning === accepted}
              onChange={(on) => accept(on ? warning : undefined)}
            />
          </>
        )}
      </Form>
    </Dialog>
  );
}
