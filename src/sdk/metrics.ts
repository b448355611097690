// Which metrics the server is to score with.
import type { JsonObject } from '../base/json.ts';
import { graphql, type ResultOf } from './graphql.ts';
import { notice } from './notice.ts';
import type { Session } from './session.ts';

export interface Spending {
  maxCostUsd?: number;
  bypassCache?: boolean;
}

export interface Definition {
  name: string;
  kind: string;
  config?: JsonObject;
  threshold?: number;
  enabled?: boolean;
}

export interface MetricChoice extends Spending {
  /** Text is the name of a saved evaluator, or else a spec. */
  evaluators?: (string | (Omit<Definition, 'name'> & { name?: string }))[];
  metricsSet?: string;
}

const PluginProblems = graphql(`query PluginProblems { pluginProblems { file message } }`);
const Plan = graphql(`
  query PlanScoring($input: PlanScoringInput!) {
    planScoring(input: $input) { names metricsSetId evaluators { id name kind config threshold } }
  }
`);

export type MetricPlan = ResultOf<typeof Plan>['planScoring'] & { spending: Spending };

export async function reportPluginProblems({ api }: Session): Promise<void> {
  for (const { file, message } of (await api.request(PluginProblems, {})).pluginProblems)
    notice(`warning: ${file} did not load: ${message}`);
}

export function reportConfigWarnings(metrics: { name: string; warnings: string[] }[]): void {
  for (const { name, warnings } of metrics) for (const warning of warnings) notice(`warning: ${name}: ${warning}`);
}

/** Checks every evaluator, and writes nothing yet. `localNames` are the metrics of the program's own functions. */
export async function planMetrics(session: Session, choice: MetricChoice, localNames?: string[]): Promise<MetricPlan> {
  const { metricsSet, maxCostUsd, bypassCache } = choice;
  await reportPluginProblems(session);
  const evaluators = choice.evaluators?.map((given) => {
    if (typeof given === 'string') return { spec: given };
    const { name, kind, config, threshold, enabled } = given;
    return { name, kind, config, threshold, enabled };
  });
  const own = await session.ownPlugins?.();
  const input = { projectSlug: session.slug, evaluators, metricsSet, localNames, localKinds: own?.localKinds };
  const { planScoring: plan } = await session.api.request(Plan, { input });
  const spending = { maxCostUsd, bypassCache };
  for (const evaluator of plan.evaluators)
    if (own?.localKinds.includes(evaluator.kind)) await own.pin(evaluator, spending);
  return { ...plan, spending };
}
