import { useState } from 'react';
import { useNavigate } from 'react-router';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { EarlierAudits } from './earlier-audits.tsx';
import { AuditFields } from './findings.tsx';

const CreateAudit = graphql('mutation CreateAudit($input: CreateAuditInput!) { createAudit(input: $input) { id } }');
const RunAudits = graphql(
  `query RunAudits($id: ID!) { node(id: $id) { __typename ... on EvaluationRun { audits(first: 20) { nodes { ...AuditFields } } } } }`,
  [AuditFields],
);

interface NewAuditProps {
  name: string;
  /** Give either a judge of live traffic or a run. */
  judge?: SchemaType<'JudgeInput'>;
  runId?: string;
  onClose(): void;
}

export function NewAudit({ name, judge, runId, onClose }: NewAuditProps) {
  const { id: projectId, path } = useProject();
  const [size, setSize] = useState('100');
  const node = useView(RunAudits, { id: runId ?? '' }, { pause: !runId }).data?.node;
  const { run, busy, error } = useAction(CreateAudit);
  const navigate = useNavigate();
  async function submit() {
    const data = await run({ input: { projectId, judge, runId, size: Number(size) } });
    if (data) navigate(`${path}/live/audits/${data.createAudit.id}`);
  }
  const hint = `Drawn at random from ${runId ? 'this run' : 'the last 90 days'}. Under 50, the interval is not to be trusted.`;
  return (
    <Dialog title={`Audit ${name}`} onClose={onClose}>
      {node?.__typename === 'EvaluationRun' && <EarlierAudits audits={node.audits.nodes} />}
      <Form needs="WRITE" onSubmit={submit} submitLabel="Draw the sample" busy={busy} error={error}>
        <TextField
          label="Scores to review"
          hint={hint}
          type="number"
          min={1}
          value={size}
          onChange={setSize}
          required
        />
      </Form>
    </Dialog>
  );
}
