import { CircleStop } from 'lucide-react';
import { Link } from 'react-router';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { counted } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { Value } from '../../ui/value.tsx';
import { comparePath } from '../compare/change.tsx';
import type { Experiment } from './experiment.ts';

const ScoreRest = graphql(`mutation ScoreRest($id: ID!) { scoreExperiment(input: { experimentId: $id }) { id } }`);

interface StatusProps {
  status: string;
  stoppedEarly?: boolean;
  /** Why nothing was scored. */
  scoredNothing?: string | null;
}

/** "Completed" would suggest that every item was scored, so it is not said of a stop, or where none was. */
export function ExperimentStatus({ status, stoppedEarly, scoredNothing }: StatusProps) {
  if (scoredNothing)
    return (
      <span title={scoredNothing}>
        <Badge tone="unsure">Scored nothing</Badge>
      </span>
    );
  if (!stoppedEarly || status === 'RUNNING') return <StatusBadge status={status} />;
  return (
    <Badge tone="unsure" icon={CircleStop}>
      Stopped early
    </Badge>
  );
}

/** For lists to choose an experiment from. */
export function choiceLabel(experiment: { name: string; aliases: { name: string }[]; stoppedEarly: boolean }): string {
  const { name, aliases, stoppedEarly } = experiment;
  const remarks = [...aliases.map((alias) => alias.name), ...(stoppedEarly ? ['stopped early'] : [])];
  return remarks.length > 0 ? `${name} (${remarks.join(', ')})` : name;
}

/** The metrics that a scoring with no evaluator named would finish. Tasks that were not run need their program. */
export const metricsToFinish = ({ runs, earlyStop }: Experiment): string[] =>
  earlyStop?.savedTasks
    ? []
    : runs.flatMap(({ name, source, notRun }) => (notRun > 0 && source === 'SERVER' ? [name] : []));

function FinishButton({ experiment }: { experiment: Experiment }) {
  const { run, busy, error } = useAction(ScoreRest);
  if (metricsToFinish(experiment).length === 0 || experiment.status === 'RUNNING') return null;
  return (
    <div className="row">
      <Button needs="WRITE" busy={busy} onClick={() => run({ id: experiment.id })}>
        Score every item
      </Button>
      <Notice tone="bad">{error}</Notice>
    </div>
  );
}

export function EarlyStop({ experiment }: { experiment: Experiment }) {
  const { id, earlyStop } = experiment;
  const { path } = useProject();
  if (!earlyStop) return null;
  const { status, summary, notes, itemsCounted, passed, policy, baseline } = earlyStop;
  if (status === 'WATCHING')
    return (
      <Notice>
        {[
          `It stops once its verdict is settled, which is still open after ${counted(itemsCounted, 'item')}.`,
          ...notes,
        ].join('\n')}
      </Notice>
    );
  if (status !== 'STOPPED') return <Notice>{notes.join('\n')}</Notice>;
  const verdict = <Badge tone={passed ? 'good' : 'bad'}>{passed ? 'Gate passed' : 'Gate failed'}</Badge>;
  return (
    <Card title="Stopped early" actions={passed !== null && verdict}>
      <p>{summary}</p>
      <p className="muted">
        The items that were not run are not failures. Until it is finished, it cannot be a baseline.{' '}
        {baseline && <Link to={comparePath(path, id, baseline.id)}>See its verdict against {baseline.name}.</Link>}
      </p>
      {/* Without a baseline there is no page that shows what the gate was. */}
      {!baseline && policy && <Value label="The policy that it stopped for" value={policy} />}
      <FinishButton experiment={experiment} />
    </Card>
  );
}
