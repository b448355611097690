import { scaleLinear } from '@visx/scale';
import type { ReactNode } from 'react';
import { type DateRange, endOfPeriod } from './date-range.tsx';

const WIDTH = 320;
const HEIGHT = 120;
const AXIS = 48;
const FOOT = 20;

export interface Mark {
  start: string;
  value: number;
  interval?: { low: number; high: number } | null;
  /** The true value is higher. */
  partial?: boolean;
  text: string;
}

interface TimeChartProps {
  title: string;
  /** The figure for the whole range, which gives way to that of the period pointed at. */
  overall: ReactNode;
  note?: string;
  shape: 'bars' | 'points';
  marks: Mark[];
  format(value: number): string;
  range: DateRange;
  pointed: string | undefined;
  onPoint(start: string | undefined): void;
}

const dayOf = (time: Date) => time.toLocaleDateString(undefined, { dateStyle: 'medium' });

function periodOf(start: string, { unit }: DateRange): string {
  if (unit === 'HOUR') return new Date(start).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
  return `${unit === 'DAY' ? '' : `The ${unit.toLowerCase()} from `}${dayOf(new Date(start))}`;
}

/** A period with no traces has no mark, since a line across it would make up its values. */
export function TimeChart({ title, overall, note, shape, marks, format, range, pointed, onPoint }: TimeChartProps) {
  const ends = marks.flatMap(({ value, interval }) => [interval?.low ?? value, interval?.high ?? value]);
  const domain = [Math.min(0, ...ends), Math.max(0, ...ends) || 1];
  const y = scaleLinear({ domain, range: [HEIGHT - FOOT, 6] }).nice(2);
  const x = scaleLinear({ domain: [range.from.getTime(), range.to.getTime()], range: [AXIS, WIDTH], clamp: true });
  const said = ({ start, text }: Mark) => `${periodOf(start, range)}: ${text}`;
  return (
    <figure className="card time-chart" aria-label={title} onPointerLeave={() => onPoint(undefined)}>
      <figcaption>
        <p className="label truncate">{title}</p>
        <strong>{pointed ? (marks.find(({ start }) => start === pointed)?.text ?? '–') : overall}</strong>
        <small className="truncate">{pointed ? periodOf(pointed, range) : (note ?? 'In the whole range')}</small>
      </figcaption>
      <svg className="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} role="img">
        <title>{`${title} by ${range.unit.toLowerCase()}`}</title>
        {y.ticks(2).map((tick) => (
          <g key={tick}>
            <line className="gridline" x1={AXIS} x2={WIDTH} y1={y(tick)} y2={y(tick)} />
            <text x={AXIS - 5} y={y(tick)} dy="0.35em" textAnchor="end">
              {format(tick)}
            </text>
          </g>
        ))}
        {marks.map((mark) => {
          const { start, value, interval, partial } = mark;
          const left = x(Date.parse(start));
          const width = x(endOfPeriod(new Date(start), range.unit).getTime()) - left;
          const middle = left + width / 2;
          return (
            <g key={start} className={partial ? 'mark partial' : 'mark'} onPointerEnter={() => onPoint(start)}>
              <title>{said(mark)}</title>
              <rect
                x={left}
                width={width}
                height={HEIGHT - FOOT}
                fill={start === pointed ? 'var(--border)' : 'transparent'}
              />
              {interval && (
                <line
                  x1={middle}
                  x2={middle}
                  y1={y(interval.low)}
                  y2={y(interval.high)}
                  strokeWidth={Math.min(5, width * 0.7)}
                />
              )}
              {shape === 'points' ? (
                <circle cx={middle} cy={y(value)} r={Math.min(3, Math.max(1.2, width / 3))} />
              ) : (
                <rect
                  x={left + width * 0.12}
                  width={width * 0.76}
                  y={y(Math.max(0, value))}
                  height={Math.abs(y(0) - y(value))}
                />
              )}
            </g>
          );
        })}
        <text x={AXIS} y={HEIGHT - 3}>
          {dayOf(range.from)}
        </text>
        <text x={WIDTH} y={HEIGHT - 3} textAnchor="end">
          {dayOf(new Date(range.to.getTime() - 1))}
        </text>
      </svg>
    </figure>
  );
}
