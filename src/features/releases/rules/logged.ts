import { counted, listed, quoted } from '../../../base/words.ts';
import type { Experiment } from '../../../db/client.ts';
import {
  atLeast,
  type Check,
  type ChecksAndNotes,
  floorCheck,
  maximumCheck,
  movementCheck,
  percent,
  unavailable,
} from '../checks.ts';
import type { Evidence } from '../evidence.ts';
import type { Figure, LoggedFigures } from '../logged-figures.ts';
import { needsBaseline } from '../metric-rules.ts';
import { statedMinOverlap } from '../policy.ts';
import type { LoggedBounds } from '../policy-schema.ts';
import { whyFewerScored } from './minimum.ts';

const comparesWithBaseline = ({ policy }: Evidence, { name }: LoggedFigures): boolean =>
  Object.keys(policy.experiment_metrics?.[name] ?? {}).some(needsBaseline);

/** Whether a bound compares a figure that is known to come from the items. A plain logged number may not. */
export const comparesItemFigures = (evidence: Evidence): boolean =>
  evidence.logged.some(
    (figures) =>
      comparesWithBaseline(evidence, figures) &&
      (figures.candidate?.sources !== undefined || figures.candidate?.overShared !== undefined),
  );

/** Why a run evaluator's figure rests on too few scores, if it does. */
function whyUnsupported(
  evidence: Evidence,
  side: Experiment,
  name: string,
  { sources = [] }: Figure,
): string | undefined {
  const { policy, candidate, comparison } = evidence;
  const subject = `${name} of ${quoted(side.name)}`;
  for (const { metric, scored, unscored } of sources) {
    const compared = side === candidate ? comparison?.metrics.find((known) => known.name === metric) : undefined;
    const newlySkipped = compared?.newlySkipped ?? 0;
    const owed = scored + unscored + newlySkipped;
    if (owed > 0 && !atLeast(scored / owed, policy.min_coverage)) {
      const causes = [
        unscored > 0 ? `${counted(unscored, 'output')} with an evaluator error or no result` : '',
        newlySkipped > 0 ? `${counted(newlySkipped, 'skip')} where the baseline has a score` : '',
      ].filter(Boolean);
      return `${subject} was computed from ${metric}, which covered ${percent(scored / owed)} because of ${listed(causes)}; min_coverage asks for ${percent(policy.min_coverage)}. Score both again.`;
    }
    const fewer = compared && whyFewerScored(compared, policy);
    if (fewer) return `${subject} was computed from ${metric}. ${fewer}`;
  }
  if (sources.length === 0 || sources.some(({ scored }) => scored > 0)) return undefined;
  return `${subject} was computed from ${listed(sources.map(({ metric }) => metric))}, which scored no item.`;
}

/** A run evaluator's figure cannot be narrowed to the shared items, so leaving out any of them needs the policy's consent. */
function whyPartial({ policy, comparison }: Evidence, name: string, figure: Figure): string | undefined {
  const leftOut = comparison?.overlap.leftOut.size;
  if (!figure.sources || !leftOut || statedMinOverlap(policy) !== undefined) return undefined;
  return `${name} is computed over all items, and the candidate leaves out ${leftOut} of the baseline's. Run it on those too, or set min_overlap.`;
}

function boundCheck(evidence: Evidence, figures: LoggedFigures, bound: keyof LoggedBounds, limit: number): Check[] {
  const { comparison } = evidence;
  const { name: metric, baseline, candidate } = figures;
  const name = `experiment_metrics.${metric}.${bound}`;
  const unknown = (reason: string): Check[] => [unavailable(name, limit, reason)];
  const neverLogged = (side: Experiment): Check[] => unknown(`${metric} was never logged for ${quoted(side.name)}.`);
  if (needsBaseline(bound) && !comparison) return [];
  if (!candidate) return neverLogged(evidence.candidate);
  const unsupported =
    whyUnsupported(evidence, evidence.candidate, metric, candidate) ?? whyPartial(evidence, metric, candidate);
  if (unsupported) return unknown(unsupported);

  const { value } = candidate;
  if (bound === 'max') return [maximumCheck(name, value, limit, (figure) => `${metric} is ${figure}`)];
  if (bound === 'min' || !comparison) return [floorCheck(name, value, limit, (figure) => `${metric} is ${figure}`)];
  if (figures.mismatch) return unknown(figures.mismatch);
  if (!baseline) return neverLogged(comparison.baseline);
  const incomparable = whyUnsupported(evidence, comparison.baseline, metric, baseline);
  if (incomparable) return unknown(incomparable);

  const sides =
    baseline.overShared !== undefined && candidate.overShared !== undefined
      ? { before: baseline.overShared, after: candidate.overShared }
      : { before: baseline.value, after: value };
  return [movementCheck(name, metric, bound, limit, sides)];
}

function differentItemsNotes(evidence: Evidence): ChecksAndNotes {
  const { comparison, logged } = evidence;
  if (!comparison) return [];
  const { changed, candidateOnly, baselineOnly } = comparison.overlap;
  const whole = logged.filter(
    (figures) => comparesWithBaseline(evidence, figures) && figures.candidate?.overShared === undefined,
  );
  if (whole.length === 0 || changed + candidateOnly + baselineOnly === 0) return [];
  return [{ note: `Compared whole, though the two sides' items differ: ${listed(whole.map(({ name }) => name))}.` }];
}

export function loggedFindings(evidence: Evidence): ChecksAndNotes {
  const checks = evidence.logged.flatMap((figures) =>
    Object.entries(evidence.policy.experiment_metrics?.[figures.name] ?? {}).flatMap(([bound, limit]) =>
      boundCheck(evidence, figures, bound as keyof LoggedBounds, limit),
    ),
  );
  return [...checks, ...differentItemsNotes(evidence)];
}
