import { useState } from 'react';
import { figure } from '../../../base/words.ts';
import { counted, formatCost, formatCount, formatDuration, formatInterval, formatPercent } from '../../ui/format.ts';
import { useDateRange } from './date-range.tsx';
import { costOf, formatAnyScore, percentileOf } from './figures.ts';
import type { Group } from './group-table.tsx';
import { type Mark, TimeChart } from './time-chart.tsx';

interface Series {
  title: string;
  shape: 'bars' | 'points';
  format(value: number): string;
  markOf(group: Group): Omit<Mark, 'start'> | undefined;
  noteOn?(whole: Group): string | undefined;
}

const percentile = (title: string, field: 'p50DurationMs' | 'p95DurationMs'): Series => ({
  title,
  shape: 'points',
  format: formatDuration,
  markOf: (group) => ({ value: group[field], text: percentileOf(group[field], group.percentilesAreApproximate) }),
  noteOn: ({ percentilesAreApproximate }) => (percentilesAreApproximate ? 'Approximate: within 1%' : undefined),
});

const SERIES: Series[] = [
  {
    title: 'Traces',
    shape: 'bars',
    format: figure,
    markOf: ({ count }) => ({ value: count, text: formatCount(count) }),
  },
  {
    title: 'Error rate',
    shape: 'points',
    format: formatPercent,
    markOf: ({ errorRate, errorRateInterval: interval }) => ({
      value: errorRate,
      interval,
      text: `${formatPercent(errorRate)} ${formatInterval(interval, formatPercent)}`,
    }),
    noteOn: ({ errors }) => `${counted(errors, 'error')}, with the 95% interval`,
  },
  {
    title: 'Cost',
    shape: 'bars',
    format: formatCost,
    markOf: (group) => ({ value: group.costUsd ?? 0, partial: group.costIsPartial, text: costOf(group) }),
    noteOn: ({ unpricedCalls }) =>
      unpricedCalls > 0 ? `Partial: no price for ${counted(unpricedCalls, 'call')}` : undefined,
  },
  percentile('Latency, median', 'p50DurationMs'),
  percentile('Latency, 95th percentile', 'p95DurationMs'),
];

function scoreSeries(name: string): Series {
  const scoreOf = ({ scores }: Group) => scores.find((score) => score.name === name);
  return {
    title: `Score: ${name}`,
    shape: 'points',
    format: figure,
    markOf(group) {
      const score = scoreOf(group);
      if (!score) return undefined;
      const { mean, interval } = score;
      return {
        value: mean,
        interval,
        text: `${formatAnyScore(mean)} ${interval ? formatInterval(interval, formatAnyScore) : ''}`,
      };
    },
    noteOn: (whole) => `The mean of ${counted(scoreOf(whole)?.count ?? 0, 'trace')}, with its 95% interval`,
  };
}

function passRateSeries(name: string): Series {
  return {
    title: `${name}, pass rate`,
    shape: 'points',
    format: formatPercent,
    markOf({ scores }) {
      const { passRate, passRateInterval: interval } = scores.find((score) => score.name === name) ?? {};
      if (passRate == null) return undefined;
      return {
        value: passRate,
        interval,
        text: `${formatPercent(passRate)} ${interval ? formatInterval(interval, formatPercent) : ''}`,
      };
    },
    noteOn: () => 'With its 95% interval',
  };
}

/** The pass rate of a score that is only true or false is its mean, and needs no chart of its own. */
function seriesOfScore(whole: Group, name: string | undefined): Series[] {
  const score = whole.scores.find((one) => one.name === name);
  if (!score) return [];
  const saysMore = score.passRate !== null && Math.abs(score.passRate - score.mean) > 1e-9;
  return [scoreSeries(score.name), ...(saysMore ? [passRateSeries(score.name)] : [])];
}

export function Charts({ whole, periods, score }: { whole: Group; periods: Group[]; score: string | undefined }) {
  const range = useDateRange();
  const [pointed, onPoint] = useState<string>();
  const charts = [...SERIES, ...seriesOfScore(whole, score)];
  return (
    <div className="time-charts">
      {charts.map(({ markOf, noteOn, ...series }, at) => (
        <TimeChart
          // A score may have the name of another chart.
          key={at < SERIES.length ? series.title : `score ${series.title}`}
          {...{ ...series, range, pointed, onPoint }}
          overall={markOf(whole)?.text}
          note={noteOn?.(whole)}
          marks={periods.flatMap((period) => {
            const mark = markOf(period);
            return mark && period.start ? [{ ...mark, start: period.start }] : [];
          })}
        />
      ))}
    </div>
  );
}
