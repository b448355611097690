import { TriangleAlert } from 'lucide-react';
import { Link } from 'react-router';
import { listed } from '../../../base/words.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { counted, formatCost, formatCount, formatDuration, formatPercent } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Cases } from './cases.tsx';
import { LOOKS } from './change.tsx';
import type { Comparison } from './comparison.ts';
import { Differences } from './differences.tsx';
import { ForestPlot } from './forest-plot.tsx';
import { Groups } from './groups.tsx';
import { HeadToHead } from './head-to-head.tsx';
import { Measures } from './measures.tsx';
import { ReleaseCheck } from './release-check.tsx';
import { Rescoring } from './rescoring.tsx';

function Verdict({ comparison }: { comparison: Comparison }) {
  const { path } = useProject();
  const { headline, status, candidate, baseline, sharedItems } = comparison;
  const { tone, icon: Icon = TriangleAlert } = LOOKS[status];
  const leftOut = [
    { count: comparison.changedItems, why: 'that changed between versions' },
    { count: comparison.baselineOnlyItems, why: `only in ${baseline.name}` },
    { count: comparison.candidateOnlyItems, why: `only in ${candidate.name}` },
  ].flatMap(({ count, why }) => (count ? [`${formatCount(count)} ${why}`] : []));
  return (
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
          <Link to={`${path}/datasets/${candidate.dataset.id}`}>{candidate.dataset.name}</Link>.
          {leftOut.length > 0 && ` Left out: ${listed(leftOut)}.`} {candidate.description}
        </p>
      </div>
    </section>
  );
}

function usageOf(change: Comparison['cost'], format: (value: number | null) => string) {
  if (!change) return null;
  const { baselineMean, candidateMean, changePct, status, explanation } = change;
  const moved = changePct ? `${changePct > 0 ? '+' : '−'}${formatPercent(Math.abs(changePct) / 100)}, ` : '';
  return (
    <span title={explanation}>
      {format(baselineMean)} → {format(candidateMean)} <small>{moved + LOOKS[status].label.toLowerCase()}</small>
    </span>
  );
}

const loggedFigure = (value: number | null) => value?.toLocaleString('en-US', { maximumSignificantDigits: 6 }) ?? '–';

export function Report({ comparison }: { comparison: Comparison }) {
  const { metrics, latency, cost, experimentMetrics } = comparison;
  const [named] = useParam('metric');
  const setParams = useSetParams();
  const regressed = (status: string) => Number(status === 'REGRESSION');
  const [worst] = metrics.toSorted(
    (a, b) => regressed(b.status) - regressed(a.status) || b.worse - a.worse || b.better - a.better,
  );
  const metric = metrics.find(({ name }) => name === named) ?? worst;
  const select = (name: string) => setParams({ metric: name, case: null, change: null });
  const figures = {
    'Mean latency': usageOf(latency, formatDuration),
    'Mean cost': usageOf(cost, formatCost),
    ...Object.fromEntries(
      experimentMetrics.map((each) => [each.name, `${loggedFigure(each.baseline)} → ${loggedFigure(each.candidate)}`]),
    ),
  };
  return (
    <>
      <Verdict comparison={comparison} />
      <Rescoring comparison={comparison} />
      <div className="with-aside report">
        <Card
          title="Changes"
          actions={
            <small>
              {comparison.stoppedEarly
                ? 'Line: 95% interval over all items, allowing for the early stop.'
                : `Line: 95% interval. Band: not ruled out.${metrics.length > 1 ? ' p-values are Holm-adjusted.' : ''}`}
            </small>
          }
        >
          {metric ? (
            <>
              <ForestPlot subject="Metric" rows={metrics} selected={metric.name} onSelect={select} />
              {metric.status === 'UNCHANGED' && (
                <p className="muted">
                  <strong>{metric.name}:</strong> {metric.explanation}
                </p>
              )}
            </>
          ) : (
            <Empty title="No metrics yet">Score both experiments with the same evaluators.</Empty>
          )}
          {Object.values(figures).some(Boolean) && <Facts facts={figures} />}
        </Card>
        <ReleaseCheck comparison={comparison} />
      </div>
      <HeadToHead comparison={comparison} />
      <Measures comparison={comparison} />
      {metric && <Cases comparison={comparison} metric={metric} onSelectMetric={select} />}
      <div className="with-aside">
        {metric && <Groups comparison={comparison} metric={metric.name} />}
        <Differences comparison={comparison} />
      </div>
    </>
  );
}
