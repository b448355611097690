import { useParam, useSetParams } from '../../api/hooks.ts';
import { formatCost, formatDuration, formatPercent } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Cases } from './cases.tsx';
import { LOOKS } from './change.tsx';
import type { Compared, Comparison } from './comparison.ts';
import { Differences } from './differences.tsx';
import { Groups } from './groups.tsx';
import { HeadToHead } from './head-to-head.tsx';
import { Measures } from './measures.tsx';
import { hasFinding, MetricChanges } from './metric-changes.tsx';
import { ReleaseCheck } from './release-check.tsx';
import { Rescoring } from './rescoring.tsx';
import { Verdict } from './verdict.tsx';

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

export function Report({ comparison, items }: Compared) {
  const { metrics, latency, cost, experimentMetrics } = comparison;
  const [named] = useParam('metric');
  const [cluster] = useParam('cluster');
  const setParams = useSetParams();
  const regressed = (status: string) => Number(status === 'REGRESSION');
  const [worst] = metrics
    .filter(hasFinding)
    .toSorted((a, b) => regressed(b.status) - regressed(a.status) || b.worse - a.worse || b.better - a.better);
  const metric = metrics.find(({ name }) => name === named) ?? worst ?? metrics[0];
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
              {cluster && ` Items that share a value of ${cluster} are resampled together.`}
            </small>
          }
        >
          {metric ? (
            <>
              <MetricChanges metrics={metrics} selected={metric.name} onSelect={select} />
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
        {metric && <Groups comparison={comparison} sample={items.nodes} metric={metric.name} />}
        <Differences comparison={comparison} />
      </div>
    </>
  );
}
