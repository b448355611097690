import './forest-plot.css';
import { scaleLinear } from '@visx/scale';
import { formatChange, formatCount, formatInterval, formatScore } from '../../ui/format.ts';
import { type Change, ChangeBadge, LOOKS } from './change.tsx';

const MIN_REACH = 0.05;
const ALPHA = 0.05;
/** The room that a label of the axis needs beside that of zero, in percent of the narrowest plot. */
const LABEL_ROOM = 28;

const isClear = (status: Change['status']) => status === 'IMPROVED' || status === 'REGRESSION';

export type PlotRow = Change & { name: string; pairwise?: boolean; guardedInterval?: Change['interval'] };
type Place = (delta: number) => string;

function Whisker({ row: { delta, interval, guardedInterval: band, status }, x }: { row: PlotRow; x: Place }) {
  return (
    <svg aria-hidden="true" className="whisker">
      {band && <line className="band" x1={x(band.low)} x2={x(band.high)} y1="50%" y2="50%" />}
      <line className="zero" x1={x(0)} x2={x(0)} y1="0" y2="100%" />
      {interval && <line className="range" x1={x(interval.low)} x2={x(interval.high)} y1="50%" y2="50%" />}
      {delta !== null && <circle className={isClear(status) ? 'clear' : undefined} cx={x(delta)} cy="50%" r="4.5" />}
    </svg>
  );
}

function pValueOf({ status, interval, adjustedPValue, pValue }: Change): string {
  const p = interval && (adjustedPValue ?? pValue);
  if (p === null) return '';
  // The verdict goes by the interval, which is not adjusted for the number of rows.
  const doubt = isClear(status) && p > ALPHA ? ', may be chance' : '';
  return p < 0.001 ? 'p < 0.001' : `p = ${formatScore(p)}${doubt}`;
}

interface ForestPlotProps {
  subject: string;
  rows: PlotRow[];
  selected?: string;
  onSelect?(name: string): void;
}

/** Each change as a point on its 95% interval. It is a table, so every mark also stands as a figure. */
export function ForestPlot({ subject, rows, selected, onSelect }: ForestPlotProps) {
  const ends = rows.flatMap(({ delta, interval, guardedInterval }) =>
    [interval, guardedInterval].flatMap((range) => (range ? [range.low, range.high] : [delta ?? 0])),
  );
  const reach = Math.max(MIN_REACH, ...ends.map(Math.abs));
  // Both sides of zero keep some room, so that the direction can be read at a glance.
  const domain = [Math.min(-reach / 3, ...ends), Math.max(reach / 3, ...ends)];
  const scale = scaleLinear({ domain, range: [4, 96] }).nice(6);
  const ticks = [0, ...scale.domain().filter((end) => Math.abs(scale(end) - scale(0)) >= LABEL_ROOM)];
  const x: Place = (delta) => `${scale(delta)}%`;
  return (
    <div className="forest-frame">
      <table className="forest plain-table">
        <thead>
          <tr>
            <th>{subject}</th>
            <th className="numeric">Before → after</th>
            <th className="plot">
              <span className="row spread">
                <span>← worse</span>
                <span>better →</span>
              </span>
            </th>
            <th className="numeric">Change, 95% interval</th>
            <th>Verdict</th>
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row.name} className={`tone-${LOOKS[row.status].tone}`}>
              <th scope="row">
                {onSelect ? (
                  <button
                    type="button"
                    aria-pressed={selected === undefined ? undefined : row.name === selected}
                    onClick={() => onSelect(row.name)}
                  >
                    {row.name}
                  </button>
                ) : (
                  row.name
                )}
                <small>
                  {row.delta === null
                    ? 'no pairs'
                    : `${formatCount(row.better)} better, ${formatCount(row.worse)} worse`}
                </small>
              </th>
              <td className="numeric">
                <span className="muted unbroken">
                  {row.pairwise ? 'win rate' : `${formatScore(row.baselineMean)} →`}
                </span>{' '}
                {formatScore(row.candidateMean)}
              </td>
              <td className="plot">
                {row.delta === null ? <small>{row.explanation}</small> : <Whisker row={row} x={x} />}
              </td>
              <td className="numeric">
                <strong>{formatChange(row.delta)}</strong>
                {row.interval && <small className="unbroken">{formatInterval(row.interval, formatChange)}</small>}
              </td>
              <td title={row.explanation}>
                <ChangeBadge status={row.status} />
                <small>{pValueOf(row)}</small>
              </td>
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <td colSpan={2} />
            <td className="plot">
              <svg aria-hidden="true" className="chart">
                {ticks.map((tick) => (
                  <text key={tick} x={x(tick)} y="1.2em" textAnchor="middle">
                    {tick > 0 ? `+${tick}` : String(tick).replace('-', '−')}
                  </text>
                ))}
              </svg>
            </td>
            <td colSpan={2} />
          </tr>
        </tfoot>
      </table>
    </div>
  );
}
