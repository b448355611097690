import { scaleLinear, scaleLog } from '@visx/scale';
import { formatCost, formatPercent } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { hasOnlyWinRates, type Standing } from './arena.ts';

const HEIGHT = 280;
const AXIS = 24;

type Point = Standing & { cost: number; quality: number; interval: Standing['accuracyInterval'] };

/** The Pareto front: the eligible models that no other beats on both cost and accuracy, cheapest first. */
const frontOf = (points: Point[]): Point[] =>
  points
    .filter(({ status }) => status === 'RANKED')
    .sort((a, b) => a.cost - b.cost || b.quality - a.quality)
    .filter(({ quality }, at, sorted) => sorted.slice(0, at).every((cheaper) => cheaper.quality < quality));

/** Prices differ by orders of magnitude, so the scale is logarithmic unless a model is free. */
function costAxis(costs: number[]) {
  const low = Math.min(...costs);
  const high = Math.max(...costs);
  const range = [7, 98];
  if (low > 0 && high / low > 10) {
    const scale = scaleLog({ domain: [low / 1.5, high * 1.5], range });
    const step = high / low > 300 ? /^1/ : /^[13]/;
    return {
      scale,
      ticks: scale.ticks(30).filter((tick) => step.test(tick.toExponential())),
      note: ', on a logarithmic scale',
    };
  }
  const scale = scaleLinear({ domain: [0, high * 1.1 || 1], range });
  return { scale, ticks: scale.ticks(4), note: '' };
}

export function ParetoPlot({ standings }: { standings: Standing[] }) {
  const byWinRate = hasOnlyWinRates(standings);
  const figure = byWinRate ? 'Win rate' : 'Accuracy';
  const points = standings.flatMap((standing): Point[] => {
    const { costPer1kCallsUsd: cost, accuracy, accuracyInterval, preference } = standing;
    const quality = byWinRate ? (preference?.winRate ?? null) : accuracy;
    const interval = byWinRate ? (preference?.winRateInterval ?? null) : accuracyInterval;
    return cost === null || quality === null ? [] : [{ ...standing, cost, quality, interval }];
  });
  if (standings.every(({ status }) => status === 'NO_DATA')) return <Empty title="No results to plot" />;
  if (points.length === 0) return <Empty title="No model has a known cost">Give each a card with its prices.</Empty>;
  const { scale, ticks, note } = costAxis(points.map(({ cost }) => cost));
  const x = (cost: number): string => `${scale(cost)}%`;
  const lowest = Math.min(...points.map(({ interval, quality }) => interval?.low ?? quality), 0.9);
  const y = scaleLinear({ domain: [lowest, 1], range: [HEIGHT - AXIS, 8], nice: 5 });
  const front = frontOf(points);
  const unplotted = standings.length - points.length;
  return (
    <>
      <svg
        className="chart pareto"
        height={HEIGHT}
        role="img"
        aria-label={`${figure} against cost. The leaderboard has the figures.`}
      >
        {y.ticks(5).map((tick) => (
          <g key={tick}>
            <line className="gridline" x1="36" x2="100%" y1={y(tick)} y2={y(tick)} />
            <text x="30" y={y(tick) + 4} textAnchor="end">
              {formatPercent(tick)}
            </text>
          </g>
        ))}
        {ticks.map((tick) => (
          <text key={tick} x={x(tick)} y={HEIGHT - 4} textAnchor="middle">
            {formatCost(tick)}
          </text>
        ))}
        {front.slice(1).map((to, at) => (
          <line
            key={to.key}
            className="front"
            x1={x(front[at]?.cost ?? 0)}
            y1={y(front[at]?.quality ?? 0)}
            x2={x(to.cost)}
            y2={y(to.quality)}
          />
        ))}
        {points.map((point) => {
          const { key, cost, quality, status, interval } = point;
          const onLeft = scale(cost) > 70;
          return (
            <g key={key} className={front.includes(point) ? 'model best' : 'model'}>
              {interval && <line x1={x(cost)} x2={x(cost)} y1={y(interval.low)} y2={y(interval.high)} />}
              <circle cx={x(cost)} cy={y(quality)} r="5" />
              <text
                x={x(cost)}
                dx={onLeft ? -10 : 10}
                y={y(quality) + (onLeft ? -8 : 16)}
                textAnchor={onLeft ? 'end' : 'start'}
              >
                {key}
                {status === 'DISQUALIFIED' && ', disqualified'}
                {status === 'DROPPED' && ', dropped'}
              </text>
            </g>
          );
        })}
      </svg>
      <small>
        {figure} with its 95% interval, against the cost of 1,000 calls{note}. The dashed line joins the filled points:
        models than which none is both cheaper and better.
        {unplotted > 0 && ` Left out for lack of a figure: ${unplotted}.`}
      </small>
    </>
  );
}
