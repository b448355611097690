import '../compare/compare.css';
import { useEffect, useState } from 'react';
import { Link } from 'react-router';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { counted, formatCostSum, formatCount, formatDuration, formatScore } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { Compare } from '../compare/comparison.ts';
import { Report } from '../compare/report.tsx';
import { Answers } from './answers.tsx';

const RunView = graphql(`
  query PromptRun($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        id name itemCount trials outputCount failedOutputCount modelConfig baseline { id }
        usage { pricedOutputs meanLatencyMs }
        runs { name onlyErrors summary { mean errors } }
        promptRun { status error costUsd maxCostUsd scoring { id done total } }
      }
    }
  }
`);
const Stop = graphql(`mutation StopPrompt($id: ID!) { cancelScoring(id: $id) { id } }`);
const Resume = graphql(`mutation ResumePrompt($input: ResumePromptInput!) { resumePrompt(input: $input) { status } }`);

export type RunExperiment = Extract<ResultOf<typeof RunView>['node'], { __typename: 'Experiment' }>;

const POLL_MS = 1_000;
const IDLE_POLL_MS = 10_000;

function ResumeForm({ experiment: { id, failedOutputCount, promptRun } }: { experiment: RunExperiment }) {
  const [budget, setBudget] = useState(String(promptRun?.maxCostUsd ?? ''));
  const { run, busy, error } = useAction(Resume);
  const resume = (keepFailures: boolean) =>
    run({ input: { experimentId: id, keepFailures, maxCostUsd: budget ? Number(budget) : null } });
  return (
    <Form
      needs="WRITE"
      keepsDraft
      onSubmit={() => resume(false)}
      submitLabel="Resume"
      busy={busy}
      error={error}
      actions={
        failedOutputCount > 0 && (
          <Button needs="WRITE" disabled={busy} onClick={() => resume(true)}>
            Score {counted(failedOutputCount, 'failed call')} as 0
          </Button>
        )
      }
    >
      <p className="muted">
        An unfinished run has no verdict. Resuming makes only the calls that are missing or failed.
      </p>
      {promptRun?.maxCostUsd != null && (
        <TextField
          inline
          label="New budget, USD"
          type="number"
          min={0}
          step="any"
          value={budget}
          onChange={setBudget}
        />
      )}
    </Form>
  );
}

function Verdict({ candidate, baseline }: { candidate: string; baseline: string }) {
  const view = useView(Compare, { candidate, baseline });
  return <QueryState view={view}>{({ node }) => node?.__typename === 'Experiment' && <Report {...node} />}</QueryState>;
}

function Progress({ experiment, onEdit }: { experiment: RunExperiment; onEdit(): void }) {
  const { path } = useProject();
  const { id, name, itemCount, trials, outputCount, failedOutputCount, usage, runs, baseline, promptRun } = experiment;
  const stopping = useAction(Stop);
  if (!promptRun) return <Notice tone="bad">{name} was not made in the playground.</Notice>;
  const { status, error, costUsd, scoring } = promptRun;
  const completed = status === 'COMPLETED';
  const scores = runs.map(({ name: metric, summary: { mean, errors } }) => [
    `Mean of ${metric}`,
    (mean === null ? 'No score' : formatScore(mean)) + (errors > 0 ? `, ${counted(errors, 'error')}` : ''),
  ]);
  const actions = (
    <>
      <StatusBadge status={status} />
      <Link to={`${path}/experiments/${id}`}>Open the experiment</Link>
      <Button needs="WRITE" onClick={onEdit}>
        Edit its prompt
      </Button>
      {status === 'RUNNING' && scoring && (
        <Button variant="danger" needs="WRITE" busy={stopping.busy} onClick={() => stopping.run({ id: scoring.id })}>
          Stop
        </Button>
      )}
    </>
  );
  return (
    <Card title={name} actions={actions}>
      {status === 'RUNNING' && <progress aria-label="Calls made" value={outputCount} max={itemCount * trials} />}
      <Facts
        facts={{
          Calls: `${formatCount(outputCount)} of ${formatCount(itemCount * trials)}`,
          Failed: failedOutputCount > 0 && formatCount(failedOutputCount),
          Scored: !completed && scoring && `${formatCount(scoring.done)} of ${formatCount(scoring.total)}`,
          'Cost, with judges': formatCostSum(costUsd, usage.pricedOutputs < outputCount - failedOutputCount),
          'Mean latency': formatDuration(usage.meanLatencyMs),
          ...(completed && Object.fromEntries(scores)),
        }}
      />
      <Notice tone="bad">{stopping.error ?? error}</Notice>
      {completed && !baseline && (
        <>
          <Notice tone="bad">{runs.flatMap(({ onlyErrors }) => onlyErrors ?? []).join('\n\n')}</Notice>
          <Notice>This run had no baseline. Edit the prompt and run it again, with this one as the baseline.</Notice>
        </>
      )}
      {(status === 'STOPPED' || status === 'FAILED') && <ResumeForm experiment={experiment} />}
    </Card>
  );
}

/** One run: its answers as they come, and then the verdict against its baseline. */
export function RunResult({ id, onEdit }: { id: string; onEdit(experiment: RunExperiment): void }) {
  const [running, setRunning] = useState(false);
  // Calls that were under way when a run stopped still arrive, and someone else may resume it.
  const view = useView(RunView, { id }, { pollMs: running ? POLL_MS : IDLE_POLL_MS });
  const experiment = view.data?.node?.__typename === 'Experiment' ? view.data.node : undefined;
  const status = experiment?.promptRun?.status;
  useEffect(() => {
    if (running === (status === 'RUNNING')) return;
    setRunning(!running);
    // The list of runs and the choice of baselines change when a run ends.
    if (running) refreshViews();
  }, [running, status]);
  return (
    <QueryState view={view}>
      {() =>
        experiment ? (
          <>
            <Progress experiment={experiment} onEdit={() => onEdit(experiment)} />
            {status === 'COMPLETED' && experiment.baseline ? (
              <Verdict candidate={id} baseline={experiment.baseline.id} />
            ) : (
              <Answers id={id} progress={experiment.outputCount} />
            )}
          </>
        ) : (
          <Notice tone="bad">This run has been deleted.</Notice>
        )
      }
    </QueryState>
  );
}
