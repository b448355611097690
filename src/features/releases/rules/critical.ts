import { counted, quoted } from '../../../base/words.ts';
import { whyUnusable } from '../../comparisons/comparability.ts';
import { loadFlagged } from '../../experiments/facets.ts';
import { loadItemScores } from '../../scoring/item-scores.ts';
import { type Check, capped, ITEMS_SHOWN, isUsageMetric, unavailable } from '../checks.ts';
import type { Evidence } from '../evidence.ts';

/** Takes the items that the metric applies to out of `unjudged`. */
async function metricCheck(
  { db, candidate, runs }: Evidence,
  metric: string,
  flagged: Set<number>,
  limit: number,
  unjudged: Set<number>,
): Promise<Check | undefined> {
  const name = `critical.${metric}.failures`;
  const run = runs.find((known) => known.name === metric);
  const unusable = whyUnusable(candidate, metric, run);
  if (unusable || !run) {
    // It may apply to any of them, and its own check already blocks the gate.
    unjudged.clear();
    return unavailable(name, limit, unusable ?? '');
  }
  const items = (await loadItemScores(db, run)).filter(
    ({ position, skipped }) => flagged.has(position) && skipped < candidate.trials,
  );
  if (items.length === 0) return undefined;
  for (const { position } of items) unjudged.delete(position);

  const failing = items.filter(({ passed, scored }) => passed < scored);
  const unknown = items.filter(
    ({ passed, scored, skipped }) => passed === scored && scored + skipped < candidate.trials,
  );
  const positions = [...failing, ...unknown].slice(0, ITEMS_SHOWN).map(({ position }) => position);
  // However low min_coverage is set, a critical item that could not be scored may be the one that fails.
  if (failing.length <= limit && failing.length + unknown.length > limit) {
    return {
      ...unavailable(name, limit, `${metric} has no verdict for ${counted(unknown.length, 'critical item')}.`),
      positions,
    };
  }
  return {
    ...capped(
      name,
      failing.length,
      limit,
      (count) => `${count} of ${counted(items.length, 'critical item')} failed ${metric}`,
    ),
    positions,
  };
}

/** A critical item must pass in every trial that the evaluator applies to, whatever the mean. */
export async function criticalFindings(evidence: Evidence): Promise<Check[]> {
  const { db, policy, candidate, runs } = evidence;
  if (!policy.critical) return [];
  const { by, metrics, max_failures: limit } = policy.critical;
  const nothing = (reason: string): Check[] => [unavailable(`critical.${by}.items`, null, reason)];
  const flagged = await loadFlagged(db, candidate, by);
  if (flagged.size === 0) return nothing(`No item has ${quoted(by)} as a tag, or as a metadata field that is true.`);

  const checks: Check[] = [];
  const unjudged = new Set(flagged);
  for (const metric of metrics ??
    runs.filter((run) => !run.skipReason && !isUsageMetric(run)).map(({ name }) => name)) {
    const check = await metricCheck(evidence, metric, flagged, limit, unjudged);
    if (check) checks.push(check);
    else if (metrics)
      checks.push(unavailable(`critical.${metric}.failures`, limit, `${metric} skipped every critical item.`));
  }
  if (unjudged.size === 0) return checks;
  const reason = `No metric has scored ${unjudged.size} of the ${counted(flagged.size, 'critical item')}. Give each what an evaluator needs, such as an expected output.`;
  const positions = [...unjudged].sort((a, b) => a - b).slice(0, ITEMS_SHOWN);
  return [...checks, { ...unavailable(`critical.${by}.items`, null, reason), positions }];
}
