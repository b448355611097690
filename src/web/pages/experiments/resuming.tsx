// Taking up work that was cancelled, halted or ended in errors.
import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import { Link } from 'react-router';
import { listed } from '../../../base/words.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { counted, formatCost, formatCount } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import type { Experiment, Run } from './experiment.ts';

const Retry = graphql(`mutation RetryErrors($input: RetryErrorsInput!) { retryErrors(input: $input) { id } }`);
const Resume = graphql(`mutation ResumeScoring($input: ResumeScoringInput!) { resumeScoring(input: $input) { id } }`);

export function BudgetField(props: { value: string; hint?: string; onChange(value: string): void }) {
  return (
    <TextField
      label="Most to spend on judges, USD"
      type="number"
      min={0}
      step="any"
      placeholder="No limit"
      {...props}
    />
  );
}

interface TakeUpProps {
  label: string;
  /** The spend cap that the work had. */
  cap: number | null;
  action: { busy: boolean; error?: string };
  start(maxCostUsd: number | null): Promise<unknown>;
}

/** Work that had a cap asks for a new one, so that one click never lifts it. */
function TakeUpButton({ label, cap, action: { busy, error }, start }: TakeUpProps) {
  const [budget, setBudget] = useState<string>();
  async function submit() {
    if (await start(budget ? Number(budget) : null)) setBudget(undefined);
  }
  return (
    <>
      <Button
        needs="WRITE"
        icon={RotateCw}
        busy={busy}
        onClick={() => (cap === null ? start(null) : setBudget(String(cap)))}
      >
        {label}
      </Button>
      {budget === undefined ? (
        <Notice tone="bad">{error}</Notice>
      ) : (
        <Dialog
          title={label}
          description="Results that exist are kept, and cost nothing."
          onClose={() => setBudget(undefined)}
        >
          <Form needs="WRITE" onSubmit={submit} submitLabel="Continue" error={error}>
            <BudgetField
              hint={`It had a cap of ${formatCost(cap)}. This one is for the rest alone.`}
              value={budget}
              onChange={setBudget}
            />
          </Form>
        </Dialog>
      )}
    </>
  );
}

export function RetryButton({ run: { id: runId, scoring, summary, modelUsage } }: { run: Run }) {
  const action = useAction(Retry);
  return (
    <TakeUpButton
      label={`Retry ${counted(summary.errors, 'error')}`}
      cap={(modelUsage && scoring?.maxCostUsd) ?? null}
      action={action}
      start={(maxCostUsd) => action.run({ input: { runId, maxCostUsd } })}
    />
  );
}

/** A scoring that was cancelled or failed, and whose metrics have not been scored since. */
export function UnfinishedScoring({ scoring }: { scoring: Experiment['scorings']['nodes'][number] }) {
  const { id: scoringId, status, done, total, error, unfinished, maxCostUsd: cap } = scoring;
  const action = useAction(Resume);
  return (
    <Card
      title={`Scoring ${status === 'CANCELLED' ? 'cancelled' : 'halted'} after ${formatCount(done)} of ${counted(total, 'result')}`}
    >
      <Notice tone="bad">{error}</Notice>
      <p className="muted">
        Unfinished: {listed(unfinished)}. No comparison or gate uses an unfinished run. Resuming keeps the results so
        far, and scores only the rest and the errors.
      </p>
      <div className="row">
        <TakeUpButton
          label="Resume"
          cap={cap}
          action={action}
          start={(maxCostUsd) => action.run({ input: { scoringId, maxCostUsd } })}
        />
      </div>
    </Card>
  );
}

/** Only the playground can make the calls that a prompt run has left. */
export function PromptRunNotice({ experiment: { id, dataset, promptRun } }: { experiment: Experiment }) {
  const { path } = useProject();
  if (promptRun?.status !== 'FAILED' && promptRun?.status !== 'STOPPED') return null;
  return (
    <Notice tone="unsure">
      This prompt run is unfinished.{' '}
      <Link to={`${path}/playground?${new URLSearchParams({ dataset: dataset.id, run: id })}`}>
        Resume it in the playground
      </Link>
    </Notice>
  );
}
