import { CircleStop } from 'lucide-react';
import { Link } from 'react-router';
import { useProject } from '../../shell/project.ts';
import { Badge, StatusBadge } from '../../ui/badge.tsx';
import { counted } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { comparePath } from '../compare/change.tsx';
import type { Experiment } from './experiment.ts';

/** A stopped experiment's scoring has completed, but "Completed" would suggest that every item was scored. */
export function ExperimentStatus({ status, stoppedEarly }: { status: string; stoppedEarly: boolean }) {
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

export function EarlyStop({ experiment: { id, earlyStop } }: { experiment: Experiment }) {
  const { path } = useProject();
  if (!earlyStop) return null;
  const { status, summary, notes, itemsCounted, passed, baseline } = earlyStop;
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
    </Card>
  );
}
