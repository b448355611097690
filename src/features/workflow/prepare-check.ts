// Leads a client through making a candidate and its baseline comparable. Each call says what to wait for or do next.
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { EvaluationRun, Experiment, Scoring } from '../../db/client.ts';
import { scopesIn } from '../../graphql/access.ts';
import type { Context } from '../../graphql/context.ts';
import { NEEDS_PLUGIN } from '../comparisons/comparability.ts';
import { findSides, rescore, type SidesChoice } from '../comparisons/rescore.ts';
import { planRescoring, type RescoringPlan, type RescoringStep } from '../comparisons/rescoring-plan.ts';
import { isByCallersPlugin } from '../scoring/runs.ts';
import type { SpendingOptions } from '../scoring/start-scoring.ts';

/** Another pipeline's scoring that this one waits for may be cancelled, and then this one starts its own. */
const ROUNDS = 3;

const id = z.int32();
const progressSchema = z.object({
  /** The alias may move meanwhile. The check resolves it again, and reports a new baseline that does not match. */
  baselineId: id,
  tried: z.array(z.object({ experimentId: id, metric: z.string(), reason: z.string() })),
  startedIds: z.array(id),
  roundsLeft: z.int().max(ROUNDS),
});

/** What has happened so far. The client carries it from call to call, so the server keeps nothing. */
type Progress = z.infer<typeof progressSchema>;
type Tried = Progress['tried'][number];

export interface PreparationInput extends SidesChoice, SpendingOptions {
  judges?: boolean | null;
  localMetrics?: string[] | null;
  onlyLocal?: boolean | null;
  cursor?: string | null;
}

export interface Preparation {
  /** Set while there is more to do. */
  cursor?: string;
  baseline?: Experiment;
  scoreLocally: string[];
  started: Scoring[];
  awaited: Scoring[];
  summariseRuns?: EvaluationRun[];
  rescored: { experiment: Experiment; metric: string; reason: string }[];
  notes: string[];
  failure?: string;
}

const NOTHING: Preparation = { scoreLocally: [], started: [], awaited: [], rescored: [], notes: [] };

const cursorOf = (progress: Progress): string => Buffer.from(JSON.stringify(progress)).toString('base64url');

function progressOf(cursor: string): Progress {
  try {
    return progressSchema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
  } catch {
    throw badInput('cursor is not one that prepareCheck gave.');
  }
}

const triedOf = ({ experiment, metric, reason }: RescoringStep): Tried => ({
  experimentId: experiment.id,
  metric,
  reason,
});
const isSame = (a: Tried, b: Tried): boolean => a.experimentId === b.experimentId && a.metric === b.metric;
const needsFlag = ({ callsModel, byUpgrade }: RescoringStep, { judges }: PreparationInput): boolean =>
  callsModel && !byUpgrade && !judges;

function whyLeft(plan: RescoringPlan, step: RescoringStep, input: PreparationInput, mayWrite: boolean): string {
  const byPlugin = plan.runs.some(
    ({ name, candidateRun }) => name === step.metric && candidateRun && isByCallersPlugin(candidateRun),
  );
  if (step.obstacle) return step.obstacle;
  if (step.byClient && !input.localMetrics?.includes(step.metric))
    return byPlugin
      ? `${NEEDS_PLUGIN}.`
      : 'Only the program that has this evaluator can do that, as runExperiment does.';
  const causes = [
    needsFlag(step, input) && 'That asks a model, so it takes --rescore-judges (rescoreJudges in the SDK).',
    !mayWrite && 'This key may only read: check once with one that may write.',
  ];
  return causes.filter(Boolean).join(' ') || 'Check again to have that done.';
}

/** Says what was done and what was left. */
function conclude(
  plan: RescoringPlan,
  { tried }: Progress,
  failures: string[],
  explain: (step: RescoringStep) => string,
): Preparation {
  const { candidate, baseline, steps, runs } = plan;
  const baselineRuns = runs.flatMap(({ baselineRun }) => baselineRun ?? []);
  const isRun = ({ metric }: Tried): boolean =>
    runs.some(({ name, baselineRun, pairwise }) => name === metric && (baselineRun || pairwise));
  const left = steps.map(triedOf);
  const rescored = tried
    .filter(
      (step, at) => tried.findIndex((each) => isSame(each, step)) === at && !left.some((each) => isSame(each, step)),
    )
    .map((step) => ({ ...step, experiment: step.experimentId === baseline.id ? baseline : candidate }));
  // A run that could not go on is a fault of the infrastructure, and must not read as a failed gate. A run evaluator
  // that fails only leaves its figure unknown.
  const stuck = left.some((step) => isRun(step) && tried.some((each) => isSame(each, step)));
  return {
    ...NOTHING,
    baseline,
    rescored,
    failure: stuck ? failures[0] : undefined,
    summariseRuns: plan.baselineMetricsOutdated ? baselineRuns : undefined,
    notes: [
      // The check's own notes cover a baseline's runs.
      ...rescored
        .filter((step) => step.experiment !== baseline || !isRun(step))
        .map(
          ({ experiment, metric, reason }) =>
            `${metric}: the stored outputs of ${quoted(experiment.name)} were scored again, because ${reason}.`,
        ),
      ...failures,
      ...steps.map(
        (step) =>
          `${step.metric}: ${quoted(step.experiment.name)} must be scored again, because ${step.reason}. ${explain(step)}`,
      ),
    ],
  };
}

export async function prepareCheck(context: Context, input: PreparationInput): Promise<Preparation> {
  const { db, caller } = context;
  const { experimentId, cursor } = input;
  const earlier = cursor == null ? undefined : progressOf(cursor);
  // The ids in a cursor have not passed the project guard, so each is looked up together with the candidate's project.
  const project = { experiments: { some: { id: experimentId } } };
  if (earlier && (await db.experiment.count({ where: { id: earlier.baselineId, project } })) === 0) return NOTHING;
  const sides = await findSides(db, earlier ? { experimentId, baselineId: earlier.baselineId } : input);
  if (!sides) return NOTHING;
  const { baseline } = sides;
  const progress = earlier ?? {
    baselineId: baseline.id,
    tried: [],
    startedIds: [],
    roundsLeft: input.onlyLocal ? 0 : ROUNDS,
  };
  const mayWrite = scopesIn(caller, baseline.projectId).has('WRITE');
  const plan = await planRescoring(db, context, sides);

  const local = plan.steps.filter(
    (step) => step.byClient && !step.obstacle && input.localMetrics?.includes(step.metric) && !needsFlag(step, input),
  );
  if (mayWrite && !earlier && local.length > 0) {
    const next = cursorOf({ ...progress, tried: local.map(triedOf) });
    return { ...NOTHING, baseline, cursor: next, scoreLocally: local.map(({ metric }) => metric) };
  }

  const failed = await db.scoring.findMany({
    where: { id: { in: progress.startedIds }, projectId: baseline.projectId, status: 'FAILED' },
    include: { experiment: { select: { name: true } } },
    orderBy: { id: 'asc' },
  });
  if (mayWrite && progress.roundsLeft > 0 && failed.length === 0 && plan.steps.some(({ byClient }) => !byClient)) {
    const { judges, maxCostUsd, bypassCache } = input;
    const choice = { experimentId, baselineId: baseline.id, judges, maxCostUsd, bypassCache };
    const { steps, started, awaited } = await rescore(context, choice);
    const next = cursorOf({
      baselineId: baseline.id,
      tried: [...progress.tried, ...steps.map(triedOf)],
      startedIds: [...progress.startedIds, ...started.map((scoring) => scoring.id)],
      roundsLeft: awaited.length > 0 ? progress.roundsLeft - 1 : 0,
    });
    return { ...NOTHING, baseline, cursor: next, started, awaited };
  }
  const failures = failed.map(({ experiment, error }) => `The scoring of ${experiment.name} failed.\n${error}`);
  const outcome = conclude(plan, progress, failures, (step) => whyLeft(plan, step, input, mayWrite));
  return mayWrite ? outcome : { ...outcome, summariseRuns: undefined };
}
