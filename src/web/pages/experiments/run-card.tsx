import { figure } from '../../../base/words.ts';
import {
  counted,
  formatCost,
  formatCount,
  formatInterval,
  formatPercent,
  formatScore,
  UNKNOWN,
} from '../../ui/format.ts';
import { HeadToHeadBar } from '../../ui/head-to-head.tsx';
import { Notice } from '../../ui/states.tsx';
import { againstOf, type Run } from './experiment.ts';
import { RetryButton } from './resuming.tsx';

function Histogram({ bins }: { bins: Run['summary']['histogram'] }) {
  const tallest = Math.max(1, ...bins.map(({ items }) => items));
  const said = ({ low, high, items }: (typeof bins)[number]) => `${counted(items, 'item')} from ${low} to ${high}`;
  return (
    <svg
      className="chart histogram"
      height="52"
      role="img"
      aria-label={`Scores: ${
        bins
          .filter(({ items }) => items)
          .map(said)
          .join(', ') || 'none'
      }`}
    >
      {bins.map((bin) => {
        const height = bin.items && Math.max(2, (38 * bin.items) / tallest);
        return (
          <rect
            key={bin.low}
            x={`${bin.low * 100 + 0.5}%`}
            width={`${(bin.high - bin.low) * 100 - 1}%`}
            y={38 - height}
            height={height}
            rx="1.5"
          >
            <title>{said(bin)}</title>
          </rect>
        );
      })}
      <line className="gridline" x2="100%" y1="38.5" y2="38.5" />
      <text y="51">0</text>
      <text x="100%" y="51" textAnchor="end">
        1
      </text>
    </svg>
  );
}

const MEASURES_SHOWN = 6;

function Measures({ summary: { trialRates, measures } }: Pick<Run, 'summary'>) {
  const most = trialRates.length > 1 ? trialRates.at(-1) : undefined;
  const everyRate = trialRates.map(({ k, passAllK }) => `pass^${k} ${formatScore(passAllK)}`).join(', ');
  return (
    <>
      {most && (
        <small title={everyRate}>
          pass^{most.k} {formatScore(most.passAllK)} · pass@{most.k} {formatScore(most.passAtK)}
        </small>
      )}
      {measures.slice(0, MEASURES_SHOWN).map(({ name, mean, p95, unreported }) => (
        <small key={name}>
          {name}: mean {mean === null ? UNKNOWN : figure(mean)}
          {p95 !== null && `, p95 ${figure(p95)}`}
          {unreported > 0 && `; ${formatCount(unreported)} without it`}
        </small>
      ))}
      {measures.length > MEASURES_SHOWN && (
        <small>and {counted(measures.length - MEASURES_SHOWN, 'more measure')}</small>
      )}
    </>
  );
}

/** How far the pass rate may lie above the mean before the card explains it. */
const PASS_RATE_GAP = 0.1;

export function RunCard({ run, selected, onSelect }: { run: Run; selected: boolean; onSelect(): void }) {
  const { mean, interval, passRate, passed, scored, skipped, errors, flakyItems, histogram, headToHead } = run.summary;
  const { modelUsage: usage, judgeModel } = run;
  // A mean of 0.03 beside "97% passed" needs its reason.
  const passesEasily = !headToHead && run.threshold === null && (passRate ?? 0) - (mean ?? 1) > PASS_RATE_GAP;
  const remarks = [
    `${formatCount(scored)} of ${formatCount(run.total + run.notRun)} scored`,
    run.notRun && 'stopped early',
    errors && counted(errors, 'error'),
    skipped && `${formatCount(skipped)} skipped`,
    flakyItems && `${formatCount(flakyItems)} flaky`,
  ];
  return (
    <div className="card run">
      <button type="button" className="truncate" aria-pressed={selected} onClick={onSelect}>
        <strong>{run.name}</strong> {run.kind !== run.name && <small>{run.kind}</small>}
      </button>
      <p>
        <span className="figure">{formatScore(mean)}</span>{' '}
        {interval && (
          <small title={run.notRun ? '95% interval over all items, allowing for the early stop' : '95% interval'}>
            {formatInterval(interval)}
          </small>
        )}
      </p>
      {run.pairwise && <small>Win rate {againstOf(run)}</small>}
      {headToHead ? <HeadToHeadBar record={headToHead} /> : <Histogram bins={histogram} />}
      {!headToHead && passRate !== null && (
        <span>
          {formatCount(passed)} of {formatCount(scored)} passed{' '}
          <small title="The pass rate, averaged over each item’s trials, then over the items by weight">
            {formatPercent(passRate)}
          </small>
        </span>
      )}
      {passesEasily && <small>No threshold is set, so even a low score may pass.</small>}
      <small>{remarks.filter(Boolean).join(' · ')}</small>
      {headToHead?.notes.length ? (
        headToHead.notes.map((note) => <small key={note}>{note}</small>)
      ) : (
        <Measures summary={run.summary} />
      )}
      {usage && (
        <small>
          Judge cost {usage.costUsd === null ? 'unknown' : formatCost(usage.costUsd)} · {counted(usage.calls, 'call')},{' '}
          {formatCount(usage.cachedCalls)} cached{judgeModel && ` · ${judgeModel}`}
        </small>
      )}
      <Notice tone="unsure">{run.warnings.join('\n')}</Notice>
      {errors > 0 && run.source === 'SERVER' && <RetryButton run={run} />}
    </div>
  );
}
