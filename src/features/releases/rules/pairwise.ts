// What a gate says of pairwise metrics beyond the rules that it applies to every metric.
import { counted } from '../../../base/words.ts';
import { byDefaultNote, type HeadToHead, positionShare, positionText } from '../../scoring/head-to-head.ts';
import type { ChecksAndNotes } from '../checks.ts';
import { type Evidence, whyRunUnusable } from '../evidence.ts';

/** A judge that tosses a coin changes its verdict with the order on half of the pairs. */
const DOUBTFUL_POSITION_SHARE = 1 / 3;

function positionFindings(name: string, headToHead: HeadToHead): ChecksAndNotes {
  if (positionShare(headToHead) <= DOUBTFUL_POSITION_SHARE) return [];
  const pairs = positionText(headToHead);
  const note = `${name}: The order of the answers decided ${pairs}. Each is a tie, which can hide a regression.`;
  return [{ note, caveat: { label: 'decided by position', subject: `${pairs} of ${name}` } }];
}

/** A win rate that rests on failures, on position or on few of the items must not pass in silence. */
export function pairwiseFindings({ comparison }: Evidence): ChecksAndNotes {
  return (comparison?.metrics ?? []).flatMap(({ name, status, headToHead, candidateRun }) => {
    if (!headToHead || !candidateRun) return [];
    const { skipped, total } = candidateRun;
    const notes = [byDefaultNote(headToHead), skipped > 0 && `It skipped ${skipped} of ${counted(total, 'output')}.`];
    const ofPosition = status === 'UNCHANGED' || status === 'INSUFFICIENT_N' ? positionFindings(name, headToHead) : [];
    return [...notes.flatMap((note) => (note ? { note: `${name}: ${note}` } : [])), ...ofPosition];
  });
}

/**
 * Leaves out the checks of pairwise metrics, as a pipeline's first run leaves out every rule that needs a baseline.
 * Otherwise a minimum on a win rate would keep the alias from ever being set.
 */
export function withoutPairwiseChecks(findings: ChecksAndNotes, evidence: Evidence, why: string): ChecksAndNotes {
  const reasons = evidence.runs.filter(({ pairwise }) => pairwise).map((run) => whyRunUnusable(evidence, run.name));
  return findings.map((finding) =>
    'status' in finding && reasons.includes(finding.reason)
      ? { note: `Not checked, because ${why}: ${finding.name}.` }
      : finding,
  );
}
