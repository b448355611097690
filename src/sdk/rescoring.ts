// Has stored outputs scored again, where the server says that a comparison needs it.
import { quoted } from '../base/words.ts';
import { EvalgraphError, hasCode } from './errors.ts';
import { graphql, type ResultOf } from './graphql.ts';
import type { Spending } from './metrics.ts';
import { watchScoring } from './scoring.ts';
import type { Named, Session } from './session.ts';

/** Another pipeline's scoring that this one waits for may be cancelled, and then this one starts its own. */
const ROUNDS = 3;

const StepFields = graphql(
  `fragment StepFields on RescoringStep { experiment { id name } metric reason callsModel byUpgrade byClient obstacle }`,
);
const Plan = graphql(
  `query RescoringPlan($experimentId: ID!, $baselineId: ID, $baselineAlias: String) {
    viewer { scopes }
    node(id: $experimentId) { __typename ... on Experiment {
      rescoringPlan(baselineId: $baselineId, baselineAlias: $baselineAlias) {
        baseline { id name outputCount } baselineMetricsOutdated baselineRuns { id name } steps { ...StepFields }
      }
    } }
  }`,
  [StepFields],
);
const Rescore = graphql(
  `mutation Rescore($input: RescoreInput!) {
    rescore(input: $input) { steps { ...StepFields } started { id experiment { name } } awaited { id experiment { name } } }
  }`,
  [StepFields],
);

type Step = ResultOf<typeof StepFields>;
export type RescoringPlan = NonNullable<
  Extract<ResultOf<typeof Plan>['node'], { __typename: 'Experiment' }>['rescoringPlan']
>;

interface Sides {
  experimentId: string;
  baselineId?: string | null;
  baselineAlias?: string | null;
}

/** The evaluators that run in the user's program, which the server cannot score with. */
export interface LocalRescorer {
  /** Scores the baseline on those of these metrics that it has, and gives their names. */
  score(baseline: RescoringPlan['baseline'], metrics: string[]): Promise<string[]>;
  /** Computes its run evaluators from the baseline's runs in the plan. Absent if it has none. */
  summarise?(plan: RescoringPlan): Promise<void>;
}

export interface RescoringOptions extends Spending {
  rescoreJudges?: boolean;
  local?: LocalRescorer;
}

export interface Rescored {
  /** Each metric that was scored again for this check. */
  rescored: { experiment: Named; metric: string; reason: string }[];
  notes: string[];
}

async function loadPlan({ api }: Session, sides: Sides): Promise<(RescoringPlan & { mayWrite: boolean }) | undefined> {
  try {
    const { viewer, node } = await api.request(Plan, sides);
    const plan = node?.__typename === 'Experiment' ? node.rescoringPlan : null;
    return plan ? { ...plan, mayWrite: viewer.scopes.includes('WRITE') } : undefined;
  } catch (error) {
    // A pipeline may be upgraded before its server is. The check then reports any mismatch.
    if (error instanceof EvalgraphError && error.message.includes('Cannot query field "rescoringPlan"')) return;
    throw error;
  }
}

/** Gives the steps that were tried, and the errors of this caller's own scorings. */
async function rescoreOnServer(
  session: Session,
  sides: Sides,
  { rescoreJudges: judges, maxCostUsd, bypassCache }: RescoringOptions,
): Promise<{ tried: Step[]; failures: EvalgraphError[] }> {
  const input = { ...sides, judges, maxCostUsd, bypassCache };
  const tried: Step[] = [];
  const failures: EvalgraphError[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const { steps, started, awaited } = (await session.api.request(Rescore, { input }, { repeatable: true })).rescore;
    tried.push(...steps);
    for (const { id, experiment } of started) {
      await watchScoring(session, id, experiment.name, { forComparison: true }).catch((error: unknown) => {
        if (!hasCode(error, 'SCORING_FAILED')) throw error;
        failures.push(error);
      });
    }
    for (const { id, experiment } of awaited)
      await watchScoring(session, id, experiment.name, { forComparison: true, shared: true });
    if (awaited.length === 0 || failures.length > 0) break;
  }
  return { tried, failures };
}

function whyLeft({ obstacle, byClient, callsModel, byUpgrade }: Step, mayWrite: boolean, judges = false): string {
  if (obstacle) return obstacle;
  if (byClient) return 'Only the program that has this evaluator can do that, as runExperiment does.';
  const flag = 'That asks a model, so it takes --rescore-judges (rescoreJudges in the SDK).';
  const causes = [
    callsModel && !byUpgrade && !judges && flag,
    !mayWrite && 'This key may only read: check once with one that may write.',
  ];
  return causes.filter(Boolean).join(' ') || 'Check again to have that done.';
}

const isSame = (a: Step, b: Step): boolean => a.experiment.id === b.experiment.id && a.metric === b.metric;

/** Does what the caller may of the server's plan, and says what was done and what was left. */
export async function rescoreForCheck(session: Session, sides: Sides, options: RescoringOptions): Promise<Rescored> {
  const { local, rescoreJudges } = options;
  const first = await loadPlan(session, sides);
  if (!first) return { rescored: [], notes: [] };
  const { mayWrite, baseline } = first;
  // The alias may move meanwhile. The check resolves it again, and reports a new baseline that does not match.
  const pinned = { experimentId: sides.experimentId, baselineId: baseline.id };
  const tried: Step[] = [];
  const failures: EvalgraphError[] = [];

  if (mayWrite && local) {
    const wanted = first.steps.filter(({ byClient, obstacle }) => byClient && !obstacle);
    const done = await local.score(
      baseline,
      wanted.map(({ metric }) => metric),
    );
    tried.push(...wanted.filter(({ metric }) => done.includes(metric)));
  }
  if (mayWrite && first.steps.some(({ byClient }) => !byClient)) {
    const outcome = await rescoreOnServer(session, pinned, options);
    tried.push(...outcome.tried);
    failures.push(...outcome.failures);
  }
  const last = (tried.length > 0 && (await loadPlan(session, pinned))) || first;
  const isRun = ({ metric }: Step): boolean => last.baselineRuns.some(({ name }) => name === metric);
  // A run that could not go on is a fault of the infrastructure, and must not read as a failed gate. A run evaluator
  // that fails only leaves its figure unknown.
  const [failure] = failures;
  if (failure && last.steps.some((step) => isRun(step) && tried.some((each) => isSame(each, step)))) throw failure;
  if (mayWrite && last.baselineMetricsOutdated) await local?.summarise?.(last);

  const rescored = tried.filter(
    (step, at) =>
      tried.findIndex((each) => isSame(each, step)) === at && !last.steps.some((left) => isSame(left, step)),
  );
  return {
    rescored: rescored.map(({ experiment, metric, reason }) => ({ experiment, metric, reason })),
    notes: [
      // The check's own notes cover a baseline's runs.
      ...rescored
        .filter((step) => step.experiment.id !== baseline.id || !isRun(step))
        .map(
          ({ experiment, metric, reason }) =>
            `${metric}: the stored outputs of ${quoted(experiment.name)} were scored again, because ${reason}.`,
        ),
      ...failures.map(({ message }) => message),
      ...last.steps.map(
        (step) =>
          `${step.metric}: ${quoted(step.experiment.name)} must be scored again, because ${step.reason}. ${whyLeft(step, mayWrite, rescoreJudges)}`,
      ),
    ],
  };
}
