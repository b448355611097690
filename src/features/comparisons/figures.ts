// Which of a baseline's experiment metrics can be compared with a candidate's. A run evaluator's figures depend on
// its own settings, and on those of the runs that it read.

import type { JsonObject } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import type { Db, ExperimentMetric, RunEvaluatorStep } from '../../db/client.ts';
import { versionOfOrigin } from '../../evaluation/figure-origin.ts';
import type { Runtime } from '../../evaluation/pin.ts';
import type { MetricSource } from '../../plugin-host/types.ts';
import { type Settings, settingDifferences } from '../evaluators/settings.ts';
import { holdsReasoning } from '../scoring/seen-reasoning.ts';
import { type MatchedRuns, NEEDS_WRITE, remedyFor } from './comparability.ts';
import type { Sides } from './shared-items.ts';

/** A run evaluator's settings, and those of each metric that it was shown. */
export interface FigureSettings extends Settings {
  inputs: (Settings & { name: string })[];
  /** The metrics that it reads, if that is known. */
  sources?: string[];
}

interface StoredFigure {
  value: number;
  sources?: MetricSource[];
  version?: string;
}

/** The figures that a step stored, by name. Null stands for a figure that the results did not give. */
const storedIn = ({ figures }: RunEvaluatorStep): [string, StoredFigure | null][] =>
  Object.entries((figures ?? {}) as unknown as Record<string, StoredFigure | null>);

export const sourcesOf = ({ sources }: ExperimentMetric): string[] | undefined =>
  (sources as MetricSource[] | null)?.map(({ metric }) => metric);

/** One time that a run evaluator computed an experiment's figures. */
export type ComputedFigures = RunEvaluatorStep & FigureSettings & { forComparison: boolean };

export interface MatchedFigures {
  /** The run evaluator's name. */
  name: string;
  /** The names of the experiment metrics that it computed for either side. */
  figureNames: string[];
  candidate: ComputedFigures;
  /** The baseline's own evaluation comes first, then those made for comparisons. Empty if it has no such figure. */
  baselines: ComputedFigures[];
  /** The one that was computed as the candidate's was. */
  baseline?: ComputedFigures;
  mismatch?: string;
}

export interface BaselineFigures {
  computed: MatchedFigures[];
  /** What a program computed from the baseline's runs that are being compared. */
  recorded: Map<string, StoredFigure | null>;
  /** The figures that a program computed from other runs of the baseline than are being compared. */
  outdated: string[];
  /** The figures that the two sides' programs computed with different versions of their code. */
  edited: string[];
  /** The figures that a program computed from outputs with their reasoning on this side, and from answers on the other. */
  sawReasoning: Record<keyof Sides, string[]>;
}

export const reads = ({ sources }: FigureSettings, metric: string): boolean => sources?.includes(metric) ?? true;

export async function figureDifferences(runtime: Runtime, a: FigureSettings, b: FigureSettings): Promise<string[]> {
  const differences = await settingDifferences(runtime, a, b);
  for (const input of b.inputs.filter(({ name }) => reads(b, name))) {
    const other = a.inputs.find(({ name }) => name === input.name);
    if (other && (await settingDifferences(runtime, other, input)).length > 0)
      differences.push(`the results of ${input.name}`);
  }
  return differences;
}

export async function firstFiguresAlike(
  runtime: Runtime,
  evaluations: ComputedFigures[],
  wanted: FigureSettings,
): Promise<ComputedFigures | undefined> {
  for (const evaluation of evaluations)
    if ((await figureDifferences(runtime, evaluation, wanted)).length === 0) return evaluation;
  return undefined;
}

/** An experiment's run evaluations in these states, the one that ended last first. */
export async function loadComputedFigures(
  db: Db,
  { plugins }: Runtime,
  experimentId: number,
  statuses: RunEvaluatorStep['status'][],
): Promise<ComputedFigures[]> {
  const evaluations = await db.runEvaluatorStep.findMany({
    where: { scoring: { experimentId }, status: { in: statuses }, kind: { not: 'client' } },
    include: { scoring: true },
    orderBy: [{ scoring: { finishedAt: 'desc' } }, { scoringId: 'desc' }],
  });
  const runs = await db.evaluationRun.findMany({ where: { id: { in: evaluations.flatMap(({ runIds }) => runIds) } } });
  const builtInKinds = (await plugins.catalog()).plugins.filter(({ builtIn }) => builtIn).map(({ kind }) => kind);
  return evaluations.map(({ scoring, ...evaluation }) => ({
    ...evaluation,
    forComparison: scoring.forComparison,
    builtIn: builtInKinds.includes(evaluation.kind),
    inputs: runs.filter(({ id, skipReason }) => evaluation.runIds.includes(id) && !skipReason),
  }));
}

/** The one that gave the experiment its own figures. */
export const ownEvaluationOf = (evaluations: ComputedFigures[], name: string | null): ComputedFigures | undefined =>
  evaluations.find((each) => each.name === name && !each.forComparison);

function remedyForFigures(figure: ComputedFigures, runs: MatchedRuns[]): string {
  const { baselineRun, candidateRun } = runs.find(({ name, mismatch }) => mismatch && reads(figure, name)) ?? {};
  return baselineRun && candidateRun ? remedyFor(baselineRun, candidateRun) : NEEDS_WRITE;
}

const comparedRunIds = (runs: MatchedRuns[]): number[] =>
  runs.flatMap(({ baselineRun }) => baselineRun?.id ?? []).sort((a, b) => a - b);

async function recordedFigures(
  db: Db,
  experimentId: number,
  runs: MatchedRuns[],
  superseded: string[],
  versions: Map<string, string | null>,
): Promise<BaselineFigures['recorded']> {
  const rescored = runs.some(({ replacedRun }) => replacedRun);
  if (!rescored && superseded.length === 0) return new Map();
  const recorded = await db.runEvaluatorStep.findMany({
    where: { scoring: { experimentId }, kind: 'client', runIds: { equals: comparedRunIds(runs) } },
    orderBy: { scoringId: 'asc' },
  });
  const figures = recorded.flatMap(storedIn).filter(([name]) => rescored || superseded.includes(name));
  // Other branches record what their own code computes.
  return new Map(figures.filter(([name, figure]) => !figure || figure.version === (versions.get(name) ?? undefined)));
}

/**
 * The SDK of release 0.1.0 showed run evaluators the reasoning too, and logged no sources. Later ones always log them,
 * even as an empty list. A figure that has none on either side was computed alike, or is one that no output bears on.
 */
async function figuresThatSawReasoning(db: Db, experimentId: number, logged: ExperimentMetric[]): Promise<string[]> {
  const byPrograms = logged.filter(({ computedBy }) => computedBy === null);
  const ofAnswers = new Set(byPrograms.filter(sourcesOf).map(({ name }) => name));
  const names = byPrograms
    .filter((figure) => figure.experimentId === experimentId && !sourcesOf(figure))
    .map(({ name }) => name)
    .filter((name) => ofAnswers.has(name));
  return names.length > 0 && (await holdsReasoning(db, experimentId)) ? names : [];
}

export async function matchFigures(
  db: Db,
  runtime: Runtime,
  sides: Sides,
  runs: MatchedRuns[],
): Promise<BaselineFigures> {
  const logged = await db.experimentMetric.findMany({
    where: { experimentId: { in: [sides.candidate.id, sides.baseline.id] } },
  });
  const sawReasoning = {
    baseline: await figuresThatSawReasoning(db, sides.baseline.id, logged),
    candidate: await figuresThatSawReasoning(db, sides.candidate.id, logged),
  };
  const byProgramOf = ({ id }: Sides['candidate']): ExperimentMetric[] =>
    logged.filter(({ experimentId, computedBy }) => experimentId === id && computedBy === null);
  const versions = new Map(byProgramOf(sides.candidate).map(({ name, version }) => [name, version]));
  const byServer = logged.filter(
    ({ experimentId, computedBy }) => experimentId === sides.candidate.id && computedBy !== null,
  );
  const ofCandidate =
    byServer.length > 0 ? await loadComputedFigures(db, runtime, sides.candidate.id, ['COMPLETED']) : [];
  function isEdited({ name, version, computedBy }: ExperimentMetric): boolean {
    if (versions.has(name)) return versions.get(name) !== version;
    const counterpart = byServer.find((figure) => figure.name === name);
    if (computedBy !== null || version === null || !counterpart) return false;
    // The baseline's figure may be from a caller's plugin that has been installed on the server since.
    const installed = ownEvaluationOf(ofCandidate, counterpart.computedBy);
    return !installed || version !== versionOfOrigin({ ...installed, config: installed.config as JsonObject });
  }
  const edited = logged
    .filter((figure) => figure.experimentId === sides.baseline.id && isEdited(figure))
    .map(({ name }) => name);
  const recorded = await recordedFigures(db, sides.baseline.id, runs, [...sawReasoning.baseline, ...edited], versions);
  const unlike = runs.filter(({ replacedRun, mismatch }) => replacedRun || mismatch).map(({ name }) => name);
  const outdated = byProgramOf(sides.baseline)
    .filter((figure) => sourcesOf(figure)?.some((metric) => unlike.includes(metric)))
    .map(({ name }) => name);
  if (logged.every(({ computedBy }) => computedBy === null))
    return { computed: [], recorded, outdated, edited, sawReasoning };
  const ofBaseline = await loadComputedFigures(db, runtime, sides.baseline.id, ['COMPLETED']);

  const computed: MatchedFigures[] = [];
  for (const name of new Set(logged.flatMap(({ computedBy }) => computedBy ?? []))) {
    const figures = logged.filter(({ computedBy }) => computedBy === name);
    const ownOf = (all: ComputedFigures[], id: number): ComputedFigures | undefined =>
      figures.some(({ experimentId }) => experimentId === id) ? ownEvaluationOf(all, name) : undefined;
    const latest = ownOf(ofCandidate, sides.candidate.id);
    if (!latest) continue;
    const sources = figures.every(sourcesOf) ? figures.flatMap((figure) => sourcesOf(figure) ?? []) : undefined;
    const candidate = { ...latest, sources };
    const own = ownOf(ofBaseline, sides.baseline.id);
    // A change of outputs removes the baseline's own figures, so whatever was computed after them still holds.
    const baselines = own
      ? [
          own,
          ...ofBaseline.filter((each) => each.name === name && each.forComparison && each.scoringId > own.scoringId),
        ]
      : [];
    const baseline = await firstFiguresAlike(runtime, baselines, candidate);
    const matched = { name, figureNames: figures.map((figure) => figure.name), candidate, baselines, baseline };
    if (!own || baseline) computed.push(matched);
    else {
      const differences = listed(await figureDifferences(runtime, own, candidate));
      const remedy =
        own.kind === candidate.kind ? remedyForFigures(candidate, runs) : 'Score both with the same evaluator.';
      computed.push({ ...matched, mismatch: `The two sides computed ${name} differently: ${differences}. ${remedy}` });
    }
  }
  return { computed, recorded, outdated, edited, sawReasoning };
}

/** The baseline's figure that fits the candidate's, or why it has none. Undefined when its logged one is right. */
export function replacementFor(
  name: string,
  { computed, recorded, outdated, edited, sawReasoning }: BaselineFigures,
): { baseline: StoredFigure | undefined; mismatch?: string } | undefined {
  const matched = computed.find(({ figureNames }) => figureNames.includes(name));
  if (matched?.mismatch) return { baseline: undefined, mismatch: matched.mismatch };
  if (matched?.baseline?.forComparison) return { baseline: new Map(storedIn(matched.baseline)).get(name) ?? undefined };
  const unlike = (side: keyof Sides, from: string): { baseline: undefined; mismatch: string } => ({
    baseline: undefined,
    mismatch: `The ${side}'s ${name} was computed from ${from}. Compute it again from the program that logged it, as runExperiment does.`,
  });
  const wholeOutputs = 'outputs with their reasoning in them';
  if (sawReasoning.candidate.includes(name)) return unlike('candidate', wholeOutputs);
  if (recorded.has(name)) return { baseline: recorded.get(name) ?? undefined };
  if (sawReasoning.baseline.includes(name)) return unlike('baseline', wholeOutputs);
  if (edited.includes(name)) return unlike('baseline', "another version of the program's code");
  return outdated.includes(name) ? unlike('baseline', 'results that were scored differently') : undefined;
}
