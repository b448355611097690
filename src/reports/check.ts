import type { Block, Tone } from './blocks.ts';
import { comparisonDetails } from './comparison.ts';
import type { CheckData } from './data.ts';
import { onlyErrorsReport } from './only-errors.ts';

type Check = CheckData['checks'][number];

const STATUSES: Record<Check['status'], { rank: number; tone: Tone }> = {
  FAILED: { rank: 0, tone: 'bad' },
  UNAVAILABLE: { rank: 1, tone: 'unsure' },
  PASSED: { rank: 2, tone: 'good' },
};
const CHECKS_SHOWN = 60;
const FAILING_GROUPS_SHOWN = 20;
const PASSING_GROUPS_SHOWN = 10;

/** What failed comes first. Of the checks of single groups, which the server gives worst first, only a few are kept. */
export function checksToShow<Shown extends Pick<Check, 'name' | 'status'>>(checks: Shown[]): Shown[] {
  let groups = 0;
  return checks
    .toSorted((a, b) => STATUSES[a.status].rank - STATUSES[b.status].rank)
    .filter(
      ({ name, status }) =>
        !/^groups\..*=/s.test(name) || groups++ < (status === 'PASSED' ? PASSING_GROUPS_SHOWN : FAILING_GROUPS_SHOWN),
    );
}

export const reasonOf = ({ reason, items }: Check): string =>
  items.length > 0 ? `${reason} Items: ${items.map(({ key }) => key).join(', ')}.` : reason;

/** The verdict first, then why, then the evidence. */
export function checkReport(
  { passed, headline, checks, notes, comparison, onlyErrors, earlyStop }: CheckData,
  cases: number,
  outcome: string[] = [],
): Block[] {
  const rows = checksToShow(checks)
    .slice(0, CHECKS_SHOWN)
    .map((check) => [
      { text: check.status.toLowerCase(), tone: STATUSES[check.status].tone },
      check.name,
      reasonOf(check),
    ]);
  const remarks = [
    ...outcome,
    ...(earlyStop?.summary ? [earlyStop.summary] : []),
    ...(checks.length > rows.length ? [`${checks.length - rows.length} more checks are in the JSON report.`] : []),
    ...notes,
  ];
  const blocks: Block[] = [
    ...onlyErrorsReport(onlyErrors),
    { kind: 'verdict', text: headline, tone: passed ? 'good' : 'bad' },
  ];
  if (rows.length > 0) blocks.push({ kind: 'table', header: ['status', 'check', 'reason'], rows });
  if (remarks.length > 0) blocks.push({ kind: 'list', items: remarks });
  if (!comparison) return blocks;
  return [...blocks, { kind: 'heading', text: comparison.headline }, ...comparisonDetails(comparison, cases)];
}
