import { Scale, Trophy } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { useView } from '../../api/hooks.ts';
import { NotFound } from '../../shell/dead-ends.tsx';
import { useProject } from '../../shell/project.ts';
import { StatusBadge } from '../../ui/badge.tsx';
import { counted } from '../../ui/format.ts';
import { Ago, Card, PageHeader } from '../../ui/page.tsx';
import { ErrorState, Loading, Notice } from '../../ui/states.tsx';
import { type Arena, ArenaView, hasOnlyWinRates } from './arena.ts';
import { ArenaActions } from './arena-actions.tsx';
import { ConstraintsCard } from './constraints.tsx';
import { Matches } from './matches.tsx';
import '../playground/playground.css';
import './arenas.css';
import { CaseGrid } from './case-grid.tsx';
import { DroppedModels } from './dropped-models.tsx';
import { Leaderboard } from './leaderboard.tsx';
import { ParetoPlot } from './pareto-plot.tsx';
import { Spend } from './spend.tsx';
import { useWeights, WeightSliders } from './weight-sliders.tsx';

/** An arena that has not ended has no winner yet, however far ahead one model is on the first cases. */
function Verdict({ status, ranking }: Pick<Arena, 'status' | 'ranking'>) {
  const { headline, hypothetical, tooClose, rankedCases, standings } = ranking;
  const ended = status === 'COMPLETED';
  const clear = ended && !tooClose && standings[0]?.status === 'RANKED';
  const isStarting = status === 'RUNNING' && rankedCases === 0;
  return (
    <section className={`verdict card tone-${clear ? 'good' : 'unsure'}`} aria-label="Verdict" aria-live="polite">
      {clear ? <Trophy /> : <Scale />}
      <div>
        <h2>{isStarting ? 'Waiting for the first results.' : headline}</h2>
        <p className="muted">
          On {counted(rankedCases, 'case')},{' '}
          {hypothetical ? 'under the weights that you have set here' : "under the arena's own weights"}.
          {!ended && ' The arena has not finished, so the ranking may change.'}
        </p>
      </div>
    </section>
  );
}

export function ArenaPage() {
  const { id = '' } = useParams();
  const { path } = useProject();
  const [weights] = useWeights();
  const view = useView(ArenaView, { id, weights: weights?.some(({ value }) => value > 0) ? weights : null });
  // The last ranking stays on screen while the next is fetched, so that dragging a slider is not interrupted.
  const [arena, keep] = useState<Arena>();
  const fetched = view.data?.node?.__typename === 'Arena' ? view.data.node : undefined;
  if (fetched && fetched !== arena) keep(fetched);
  const [progress, setProgress] = useState(0);
  function progressed(): void {
    view.refresh();
    setProgress(progress + 1);
  }
  if (view.error) return <ErrorState message={view.error} onRetry={view.refresh} />;
  if (arena?.id !== id) return view.data && !fetched ? <NotFound /> : <Loading />;

  return (
    <>
      <PageHeader
        title={arena.name}
        parent={{ to: `${path}/arenas`, label: 'Arenas' }}
        operation={view.operation}
        description={
          <>
            <StatusBadge status={arena.status} /> <Ago time={arena.createdAt} />
            <Link to={`${path}/datasets/${arena.dataset.id}`}>{arena.dataset.name}</Link>{' '}
            <span>{arena.description}</span>
          </>
        }
      >
        <ArenaActions arena={arena} />
      </PageHeader>
      <Notice tone="unsure">{arena.stopReason}</Notice>
      <Notice tone="bad">
        {arena.entries.flatMap(({ key, stopReason }) => (stopReason ? `${key}: ${stopReason}` : [])).join('\n')}
      </Notice>
      <Notice tone="unsure">{arena.stopEarlyNote}</Notice>
      <Verdict status={arena.status} ranking={arena.ranking} />
      <Card title="Leaderboard">
        <Leaderboard arena={arena} />
      </Card>
      <div className="with-aside">
        <div className="stack">
          <DroppedModels arena={arena} />
          <Card title="Cost and quality">
            <ParetoPlot standings={arena.ranking.standings} />
          </Card>
        </div>
        <div className="stack">
          <Spend key={arena.status} id={id} onChange={progressed} />
          <WeightSliders
            arenaId={id}
            stored={arena.stored.criteria.weights}
            offered={arena.matches.length > 0 ? ['win_rate'] : []}
          />
          <ConstraintsCard arena={arena} />
        </div>
      </div>
      <Matches arena={arena} />
      {!hasOnlyWinRates(arena.ranking.standings) && <CaseGrid arena={arena} progress={progress} />}
    </>
  );
}
