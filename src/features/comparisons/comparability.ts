import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { listed, quoted } from '../../base/words.ts';
import type { EvaluationRun, Experiment } from '../../db/client.ts';

/** Why an experiment's run of a metric cannot be used, if it cannot. */
export function whyUnusable(
  experiment: Experiment,
  metric: string,
  run: EvaluationRun | undefined,
): string | undefined {
  if (!run) {
    const yet = experiment.status === 'RUNNING' ? ' yet; a scoring is still under way' : '';
    return `${quoted(experiment.name)} has not been scored on ${metric}${yet}.`;
  }
  if (run.skipReason) return `${metric} could not run on ${quoted(experiment.name)}. ${run.skipReason}`;
  if (run.stale) return `${quoted(experiment.name)} gained outputs after it was scored on ${metric}. Score it again.`;
  return undefined;
}

function settingsOf(run: EvaluationRun): Map<string, unknown> {
  const config = Object.entries(run.config as JsonObject).map(([key, value]) => [`config.${key}`, value] as const);
  return new Map<string, unknown>([
    ['kind', run.kind],
    ['version', run.pluginVersion],
    // A built-in plugin's version changes whenever its scores do. Anyone else may forget.
    ['code', run.builtIn ? null : run.sourceHash?.slice(0, 12)],
    ['threshold', run.threshold],
    ['judge', run.judgeModel],
    ['prompt version', run.promptVersion],
    ['embedding model', run.embeddingModel],
    ...config,
  ]);
}

/** How two runs were scored differently, if they were. Their scores then measure different things. */
export function whyMismatched(baseline: EvaluationRun, candidate: EvaluationRun): string | undefined {
  const [before, after] = [settingsOf(baseline), settingsOf(candidate)];
  const names = baseline.kind === candidate.kind ? new Set([...before.keys(), ...after.keys()]) : ['kind'];
  const shown = (value: unknown): string => canonicalJson(value).slice(0, 60).toWellFormed();
  const differences = [...names]
    .filter((name) => canonicalJson(before.get(name)) !== canonicalJson(after.get(name)))
    .map((name) => `${name} (${shown(before.get(name))} against ${shown(after.get(name))})`);
  if (differences.length === 0) return undefined;
  return `The two sides were scored differently: ${listed(differences)}. Score both with the same evaluator.`;
}
