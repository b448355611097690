import { TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { useProject } from '../../shell/project.ts';
import { counted, formatCount } from '../../ui/format.ts';
import { Notice } from '../../ui/states.tsx';
import { LOOKS } from './change.tsx';
import { leftOutOf, type Summary } from './comparison.ts';

/** What makes the figures of either side unfit to rely on. */
export function Doubts({ comparisons }: { comparisons: Summary[] }) {
  const errors = comparisons
    .flatMap(({ candidate, baseline }) => [candidate, baseline])
    .flatMap(({ name, runs }) => runs.flatMap(({ onlyErrors }) => (onlyErrors ? `${name}: ${onlyErrors}` : [])));
  const stops = comparisons.flatMap(({ candidate, baseline }) => [
    baseline.stoppedEarly &&
      `${baseline.name} is unfinished, so no gate passes against it. ${baseline.earlyStop?.summary ?? ''}`,
    candidate.stoppedEarly && `${candidate.name}: ${candidate.earlyStop?.summary ?? 'It stopped early.'}`,
  ]);
  return (
    <>
      <Notice tone="bad">{[...new Set(errors)].join('\n\n')}</Notice>
      <Notice tone="unsure">{[...new Set(stops)].filter(Boolean).join('\n\n')}</Notice>
    </>
  );
}

export function Verdict({ comparison }: { comparison: Summary }) {
  const { path } = useProject();
  const { headline, status, candidate, baseline, sharedItems } = comparison;
  const { tone, icon: Icon = TriangleAlert } = LOOKS[status];
  return (
    <>
      <Doubts comparisons={[comparison]} />
      <section className={`verdict card tone-${tone}`} aria-label="Verdict">
        <Icon />
        <div>
          <h2>{headline}</h2>
          <p className="muted">
            <Link to={`${path}/experiments/${candidate.id}`}>{candidate.name}</Link> against{' '}
            <Link to={`${path}/experiments/${baseline.id}`}>{baseline.name}</Link>, on{' '}
            {comparison.stoppedEarly &&
              `${formatCount(Math.max(0, ...comparison.metrics.map(({ pairs }) => pairs)))} of the `}
            {counted(sharedItems, 'paired item')} of{' '}
            <Link to={`${path}/datasets/${candidate.dataset.id}`}>{candidate.dataset.name}</Link>.{' '}
            {leftOutOf(comparison)} {candidate.description}
          </p>
        </div>
      </section>
    </>
  );
}
