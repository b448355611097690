// Reads what each report is made from. src/reports turns that into blocks and text.
import { badInput, found } from '../../base/errors.ts';
import { encodeGlobalID } from '../../base/global-id.ts';
import { graphql } from '../../base/graphql.ts';
import { ArenaFields, arenaReport } from '../../reports/arena.ts';
import type { Block } from '../../reports/blocks.ts';
import { checkReport } from '../../reports/check.ts';
import { comparisonReport } from '../../reports/comparison.ts';
import {
  type CheckData,
  CheckFields,
  COMPARISON_VARIABLES,
  ComparisonFields,
  comparisonVariables,
  ExperimentFields,
  type RunData,
  RunFields,
} from '../../reports/data.ts';
import { experimentReport } from '../../reports/experiment.ts';
import { type Client, type FitData, FitFields, scoredNothing } from '../../reports/fit.ts';
import { onlyErrorsOf, onlyErrorsReport } from '../../reports/only-errors.ts';
import { ProductionFields, productionReport } from '../../reports/production.ts';
import { runsReport } from '../../reports/runs.ts';
import { scoresReport } from '../../reports/scores.ts';
import type { Comparison } from '../comparisons/compare.ts';
import type { ProductionComparison } from '../production/compare.ts';
import type { ReleaseCheck } from '../releases/release-check.ts';
import { withEndings } from './endings.ts';
import { query, type Request, selectFrom } from './select.ts';

const MAX_CASES = 1000;

export interface Report {
  blocks: Block[];
  data: object;
  /** The part on a release check, if it has one. */
  gate?: GateReport;
}

export interface GateReport {
  blocks: Block[];
  check: CheckData;
  dataset: string;
}

interface Shown {
  cases: number;
  groupBy?: string | null;
}

const ExperimentById = graphql(`query ($id: ID!) { node(id: $id) { __typename ...ExperimentFields } }`, [
  ExperimentFields,
]);
const Overview = graphql(
  `query ($id: ID!) { node(id: $id) { __typename ... on Experiment { name dataset { name } runs { onlyErrors } } } }`,
);
const Fit = graphql(
  `query ($id: ID!) { node(id: $id) { __typename ... on Experiment { evaluatorFit { ...FitFields } } } }`,
  [FitFields],
);
const RunById = graphql(`query ($id: ID!) { node(id: $id) { __typename ...RunFields } }`, [RunFields]);
const ScoringById = graphql(
  `query ($id: ID!) { node(id: $id) { __typename ... on Scoring { experiment { name } runs { ...RunFields } } } }`,
  [RunFields],
);
const ArenaById = graphql(
  `query ($id: ID!, $weights: [NamedValueInput!]) { node(id: $id) { __typename ...ArenaFields } }`,
  [ArenaFields],
);

const experimentId = (id: number): { id: string } => ({ id: encodeGlobalID('Experiment', id) });

async function overviewOf(request: Request, id: number) {
  const { node } = await query(request, Overview, experimentId(id));
  return found(node?.__typename === 'Experiment' ? node : null, 'experiment');
}

/** Undefined if every output failed, since no choice of evaluator would help then. Advice never fails a report. */
async function loadFit(request: Request, id: number): Promise<FitData | undefined> {
  const node = (await query(request, Fit, experimentId(id)).catch(() => undefined))?.node;
  return node?.__typename === 'Experiment' && node.evaluatorFit.sampledOutputs > 0 ? node.evaluatorFit : undefined;
}

function variablesOf({ cases, groupBy }: Shown): { declared: string; values: Record<string, unknown> } {
  if (cases < 0 || cases > MAX_CASES) throw badInput(`cases is ${cases}. It must be from 0 to ${MAX_CASES}.`);
  return { declared: COMPARISON_VARIABLES, values: comparisonVariables(cases, groupBy) };
}

export async function reportOnGate(
  request: Request,
  subject: ReleaseCheck,
  options: Shown & { notes?: string[] | null; promote?: string | null },
): Promise<GateReport> {
  const { promote, notes, cases } = options;
  const candidateId = subject.candidate.id;
  const [selected, { name, dataset, runs }] = await Promise.all([
    selectFrom(request, subject, CheckFields, variablesOf(options)),
    overviewOf(request, candidateId),
  ]);
  const comparison = selected.comparison && (await withEndings(request, selected.comparison, cases));
  const check = {
    ...selected,
    comparison,
    notes: [...(notes ?? []), ...selected.notes],
    onlyErrors: onlyErrorsOf(runs),
  };
  const outcome =
    promote == null ? [] : [check.passed ? `${promote} now points at ${name}.` : `${promote} was not moved.`];
  return { check, dataset: dataset.name, blocks: checkReport(check, cases, outcome) };
}

export async function reportOnComparison(request: Request, subject: Comparison, shown: Shown): Promise<Report> {
  const ids = [subject.candidate.id, subject.baseline.id];
  const [selected, sides] = await Promise.all([
    selectFrom(request, subject, ComparisonFields, variablesOf(shown)).then((data) =>
      withEndings(request, data, shown.cases),
    ),
    Promise.all(ids.map((id) => overviewOf(request, id))),
  ]);
  const onlyErrors = sides.flatMap(({ name, runs }) => onlyErrorsOf(runs).map((sentence) => `${name}: ${sentence}`));
  return {
    blocks: [...onlyErrorsReport(onlyErrors), ...comparisonReport(selected, shown.cases)],
    data: { comparison: { ...selected, onlyErrors } },
  };
}

export async function reportOnProduction(request: Request, subject: ProductionComparison): Promise<Report> {
  const production = await selectFrom(request, subject, ProductionFields, { declared: '', values: {} });
  return { blocks: productionReport(production), data: { production } };
}

export async function reportOnExperiment(
  request: Request,
  id: number,
  client: Client,
  gate?: GateReport,
): Promise<Report> {
  const { node } = await query(request, ExperimentById, experimentId(id));
  const { __typename, ...experiment } = found(node?.__typename === 'Experiment' ? node : null, 'experiment');
  // A run with no evaluator may only mean to record outputs, so it gets advice only if its gate failed.
  const wantedScores = experiment.runs.length > 0 || gate?.check.passed === false;
  const evaluatorFit = wantedScores && scoredNothing(experiment.runs) ? await loadFit(request, id) : undefined;
  return {
    blocks: experimentReport(experiment, { verdict: gate?.blocks, evaluatorFit, client }),
    data: { check: gate?.check, experiment, evaluatorFit },
    gate,
  };
}

async function loadRun(request: Request, id: number): Promise<RunData> {
  const { node } = await query(request, RunById, { id: encodeGlobalID('EvaluationRun', id) });
  const { __typename, ...run } = found(node?.__typename === 'EvaluationRun' ? node : null, 'run');
  return run;
}

export interface ScoresChoice {
  experiments: { id: number; runIds: number[] }[];
  byDefault: boolean;
  client: Client;
}

export async function reportOnScores(request: Request, choice: ScoresChoice, gate?: GateReport): Promise<Report> {
  const scored = await Promise.all(
    choice.experiments.map(async ({ id, runIds }) => ({
      name: (await overviewOf(request, id)).name,
      runs: await Promise.all(runIds.map((runId) => loadRun(request, runId))),
    })),
  );
  const candidate = choice.experiments.at(-1);
  const evaluatorFit =
    candidate && scored.every(({ runs }) => scoredNothing(runs)) ? await loadFit(request, candidate.id) : undefined;
  return {
    blocks: scoresReport({ ...choice, scored, evaluatorFit }, gate),
    data: { check: gate?.check, runs: scored.map(({ runs }) => runs), evaluatorFit },
    gate,
  };
}

export async function reportOnScoring(request: Request, id: number): Promise<Report> {
  const { node } = await query(request, ScoringById, { id: encodeGlobalID('Scoring', id) });
  const { experiment, runs } = found(node?.__typename === 'Scoring' ? node : null, 'scoring');
  return { blocks: runsReport(experiment.name, runs), data: { runs: [runs] } };
}

export async function reportOnArena(
  request: Request,
  id: number,
  weights: { name: string; value: number }[] | null | undefined,
): Promise<Report> {
  const { node } = await query(request, ArenaById, { id: encodeGlobalID('Arena', id), weights });
  const arena = found(node?.__typename === 'Arena' ? node : null, 'arena');
  return { blocks: arenaReport(arena), data: { arena } };
}
