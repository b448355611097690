import type { Block, Tone } from './blocks.ts';
import { changeBlocks, differenceBlocks, worseCaseBlocks } from './comparison.ts';
import type { CheckData } from './data.ts';

type Check = CheckData['checks'][number];

const STATUSES: Record<Check['status'], { rank: number; tone: Tone }> = {
  FAILED: { rank: 0, tone: 'bad' },
  UNAVAILABLE: { rank: 1, tone: 'unsure' },
  PASSED: { rank: 2, tone: 'good' },
};
const CHECKS_SHOWN = 60;

export const reasonOf = ({ reason, items }: Check): string =>
  items.length > 0 ? `${reason} Items: ${items.map(({ key }) => key).join(', ')}.` : reason;

/** The verdict first, then why, then the evidence. */
export function checkReport(
  { passed, headline, checks, notes, comparison }: CheckData,
  cases: number,
  outcome: string[] = [],
): Block[] {
  const sorted = checks.toSorted((a, b) => STATUSES[a.status].rank - STATUSES[b.status].rank);
  const rows = sorted
    .slice(0, CHECKS_SHOWN)
    .map((check) => [
      { text: check.status.toLowerCase(), tone: STATUSES[check.status].tone },
      check.name,
      reasonOf(check),
    ]);
  const remarks = [
    ...outcome,
    ...(checks.length > rows.length ? [`${checks.length - rows.length} more checks are in the JSON report.`] : []),
    ...notes,
  ];
  const blocks: Block[] = [{ kind: 'verdict', text: headline, tone: passed ? 'good' : 'bad' }];
  if (rows.length > 0) blocks.push({ kind: 'table', header: ['status', 'check', 'reason'], rows });
  if (remarks.length > 0) blocks.push({ kind: 'list', items: remarks });
  if (!comparison) return blocks;
  return [
    ...blocks,
    { kind: 'heading', text: comparison.headline },
    ...changeBlocks(comparison),
    ...worseCaseBlocks(comparison, cases),
    ...differenceBlocks(comparison),
  ];
}
