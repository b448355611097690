// From the evaluators that a user names to a scoring.

import { badInput, ExpectedError, found, orRefusal } from '../../base/errors.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Evaluator, Experiment, MetricsSet, Scoring } from '../../db/client.ts';
import { pinEvaluator } from '../../evaluation/evaluators.ts';
import type { Services } from '../../graphql/context.ts';
import { checkMetricName, checkThreshold, createEvaluator } from '../evaluators/evaluators.ts';
import type { NamedBaseline } from '../experiments/baselines.ts';
import { entriesOf } from '../metrics-sets/entries.ts';
import { runsCutShort, scoreAgain } from '../scoring/finish-stopped.ts';
import { cancelScoring } from '../scoring/lifecycle.ts';
import { checkMetricCount, type Metric, savedMetric } from '../scoring/plan-runs.ts';
import { ACTIVE } from '../scoring/runs.ts';
import { type SpendingOptions, startScoring } from '../scoring/start-scoring.ts';
import { beginEarlyStop, type StopEarlyInput } from '../stopping/begin.ts';
import { parseSpec } from './evaluator-spec.ts';
import { findNamed, resolveVersioned, type Scope } from './names.ts';

export interface EvaluatorChoice {
  /** The name of a saved evaluator, or else `[name=]kind[:config][@threshold]`. */
  spec?: string | null;
  name?: string | null;
  kind?: string | null;
  config?: Json;
  threshold?: number | null;
  enabled?: boolean | null;
}

export interface PlannedEvaluator {
  /** Set for a saved one. */
  id?: number;
  name: string;
  kind: string;
  config?: JsonObject | null;
  threshold?: number | null;
}

export interface ScoringPlan {
  names: string[];
  evaluators: PlannedEvaluator[];
  metricsSetId?: number;
}

export interface ScoringChoice {
  evaluators?: EvaluatorChoice[] | null;
  metricsSet?: string | null;
  /** The metrics that the caller's own functions fill. */
  localNames?: string[] | null;
  /** The kinds that the caller runs from plugins of its own, and so checks itself. */
  localKinds?: string[] | null;
}

async function evaluatorOf(scope: Scope, choice: EvaluatorChoice, at: number): Promise<PlannedEvaluator> {
  const { spec, name, kind, threshold } = choice;
  if (spec != null && kind == null) {
    const saved = await findNamed<Evaluator>(scope, 'evaluator', { name: spec });
    return saved ? { ...saved, config: saved.config as JsonObject } : parseSpec(spec);
  }
  if (spec != null || kind == null) throw badInput(`evaluators[${at}]: give a spec or a kind, and not both.`);
  return { name: name ?? kind, kind, config: checkObject(choice.config, 'config'), threshold };
}

async function checkCanRun(services: Services, { name, kind, config }: PlannedEvaluator): Promise<void> {
  await services.plugins.resolveConfig(kind, config ?? {});
  const pin = await orRefusal(() => pinEvaluator(services, kind, config ?? {}));
  if (pin instanceof ExpectedError) throw badInput(`The evaluator ${quoted(name)} cannot run. ${pin.message}`);
}

/** Checks every evaluator, and writes nothing. */
export async function planScoring(services: Services, scope: Scope, choice: ScoringChoice): Promise<ScoringPlan> {
  const given = choice.evaluators ?? [];
  checkMetricCount(given);
  const evaluators: PlannedEvaluator[] = [];
  for (const [at, one] of given.entries()) {
    if (one.enabled === false) continue;
    const evaluator = await evaluatorOf(scope, one, at);
    if (evaluators.some(({ name }) => name === evaluator.name))
      throw badInput(`Two evaluators are named ${quoted(evaluator.name)}. Name each, as in -e hit1=hit_at_k:k=1.`);
    if (evaluator.id === undefined && !choice.localKinds?.includes(evaluator.kind))
      await checkCanRun(services, evaluator);
    evaluators.push(evaluator);
  }
  const set =
    choice.metricsSet == null ? undefined : await resolveVersioned<MetricsSet>(scope, 'metrics set', choice.metricsSet);
  if (given.length > 0 && evaluators.length === 0 && !set && !choice.localNames?.length)
    throw badInput('None of the evaluators is enabled. Enable one, or name none to use the metrics set.');
  const names = [...evaluators, ...(set ? await entriesOf(scope.db, set.id) : [])].map(({ name }) => name);
  const twice = choice.localNames?.find((name, at, all) => names.includes(name) || all.indexOf(name) < at);
  if (twice !== undefined) throw badInput(`Two evaluators are named ${quoted(twice)}.`);
  return { names, evaluators, metricsSetId: set?.id };
}

/** Unlike `scoreExperiment`, it does not save those that have no id. */
export function metricsOfPlanned(tx: Db, projectId: number, evaluators: PlannedEvaluator[]): Promise<Metric[]> {
  checkMetricCount(evaluators);
  return Promise.all(
    evaluators.map(async ({ id, name, kind, config, threshold }) => {
      if (id !== undefined) return savedMetric(tx, projectId, id);
      const checked = { name: checkMetricName(name), threshold: checkThreshold(threshold) };
      return { ...checked, kind, config: config ?? {}, evaluatorId: null };
    }),
  );
}

export interface ScoreInput extends SpendingOptions, NamedBaseline {
  evaluators: PlannedEvaluator[];
  metricsSetId?: number;
  follow?: boolean | null;
  except?: string[] | null;
  stopEarly?: StopEarlyInput;
}

/** Saves the evaluators that are new, and queues the scoring. With none named, it finishes one that stopped early. */
export async function scoreExperiment(services: Services, experimentId: number, input: ScoreInput): Promise<Scoring> {
  const { db } = services;
  const experiment = found(await db.experiment.findUnique({ where: { id: experimentId } }), 'experiment');
  const { projectId } = experiment;
  checkMetricCount(input.evaluators);
  const evaluatorIds: number[] = [];
  for (const evaluator of input.evaluators)
    evaluatorIds.push(evaluator.id ?? (await createEvaluator(services, projectId, { ...evaluator, reuse: true })).id);
  if (input.follow) {
    // A program that was killed has left its scoring waiting for outputs.
    const where = { experimentId, status: { in: ACTIVE }, lastOutputAt: { not: null } };
    for (const { id } of await db.scoring.findMany({ where })) await cancelScoring(db, id);
  }
  const { stopEarly } = input;
  const planStop =
    stopEarly && ((tx: Db, locked: Experiment, scoring: Scoring) => beginEarlyStop(tx, locked, stopEarly, scoring));
  // The default set would spend on other metrics, and leave the stopped ones as they are.
  const namesNothing = evaluatorIds.length === 0 && input.metricsSetId === undefined && !input.follow;
  const cutShort = namesNothing ? await runsCutShort(db, experiment) : [];
  if (cutShort.length > 0) return scoreAgain(services, experimentId, cutShort, { ...input, planStop });
  return startScoring(services, experimentId, {
    ...input,
    planStop,
    evaluatorIds: evaluatorIds.length > 0 ? evaluatorIds : undefined,
  });
}
