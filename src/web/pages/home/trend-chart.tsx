import './trend-chart.css';
import { scaleLinear, scalePoint } from '@visx/scale';
import { LinePath } from '@visx/shape';
import { useState } from 'react';
import { Link } from 'react-router';
import { useProject } from '../../shell/project.ts';
import { formatInterval, formatScore } from '../../ui/format.ts';

const WIDTH = 260;
const HEIGHT = 96;
const AXIS = 30;

export interface TrendPoint {
  id: string;
  name: string;
  mean: number;
  interval: { low: number; high: number } | null;
}

export function TrendChart({ metric, points }: { metric: string; points: TrendPoint[] }) {
  const { path } = useProject();
  const [pointedAt, point] = useState<string>();
  const shown = points.find(({ id }) => id === pointedAt) ?? points.at(-1);
  const ends = points.flatMap(({ mean, interval }) => [interval?.low ?? mean, interval?.high ?? mean]);
  const domain = [Math.max(0, Math.min(...ends) - 0.05), Math.min(1, Math.max(...ends) + 0.05)];
  const y = scaleLinear({ domain, range: [HEIGHT - 6, 6] }).nice(3);
  const across = scalePoint({ domain: points.map(({ id }) => id), range: [AXIS, WIDTH], padding: 0.4 });
  const x = ({ id }: TrendPoint) => across(id) ?? 0;
  const said = ({ name, mean, interval }: TrendPoint) => `${name}: ${formatScore(mean)} ${formatInterval(interval)}`;
  return (
    <figure className="card trend">
      <h3 className="truncate">{metric}</h3>
      <p className="truncate">
        <span className="figure">{formatScore(shown?.mean)}</span> <small>{shown?.name}</small>
      </p>
      <svg className="chart" viewBox={`0 0 ${WIDTH} ${HEIGHT}`} aria-label={`Trend of ${metric}`}>
        {y.ticks(3).map((tick) => (
          <g key={tick}>
            <line className="gridline" x1={AXIS} x2={WIDTH} y1={y(tick)} y2={y(tick)} />
            <text y={y(tick)} dy="0.35em">
              {tick}
            </text>
          </g>
        ))}
        <LinePath className="path" data={points} x={x} y={({ mean }) => y(mean)} />
        {points.map((each) => (
          <Link
            key={each.id}
            to={`${path}/experiments/${each.id}?metric=${encodeURIComponent(metric)}`}
            aria-label={said(each)}
            onMouseEnter={() => point(each.id)}
            onMouseLeave={() => point(undefined)}
            onFocus={() => point(each.id)}
            onBlur={() => point(undefined)}
          >
            <title>{said(each)}</title>
            <rect x={x(each) - 12} width="24" height={HEIGHT} fill="transparent" />
            {each.interval && <line x1={x(each)} x2={x(each)} y1={y(each.interval.low)} y2={y(each.interval.high)} />}
            <circle cx={x(each)} cy={y(each.mean)} r={each === shown ? 4 : 3} />
          </Link>
        ))}
      </svg>
      {points.length > 1 && (
        <figcaption>
          <small className="truncate">{points[0]?.name}</small>
          <small className="truncate">{points.at(-1)?.name}</small>
        </figcaption>
      )}
    </figure>
  );
}
