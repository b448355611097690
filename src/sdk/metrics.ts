// Which metrics the server is to score with.
import { quoted } from '../base/words.ts';
import { badInput } from './errors.ts';
import { type Definition, parseSpec } from './evaluator-spec.ts';
import { graphql } from './graphql.ts';
import { notice } from './notice.ts';
import { type Session, versioned } from './session.ts';

export interface Spending {
  maxCostUsd?: number;
  bypassCache?: boolean;
}

export interface MetricChoice extends Spending {
  /** Text is the name of a saved evaluator, or else a spec. */
  evaluators?: (string | Definition)[];
  metricsSet?: string;
}

export interface MetricPlan {
  /** Every metric that will be scored, when that is known. */
  names: string[];
  metricsSetId?: string;
  spending?: Spending;
  /** Saves the evaluators that are new. */
  evaluatorIds(): Promise<string[] | undefined>;
}

const SavedEvaluator = graphql(
  `query SavedEvaluator($slug: String!, $name: String!) { project(slug: $slug) { evaluator(name: $name) { id name } } }`,
);
const CheckConfig = graphql(
  `query CheckConfig($kind: String!, $config: JSON) {
    evaluatorConfig(kind: $kind, config: $config) evaluatorObstacle(kind: $kind, config: $config)
  }`,
);
const PluginProblems = graphql(`query PluginProblems { pluginProblems { file message } }`);
const SaveEvaluator = graphql(
  `mutation SaveEvaluator($input: CreateEvaluatorInput!) { createEvaluator(input: $input) { id } }`,
);
const FindSet = graphql(`
  query FindSet($slug: String!, $name: String!, $version: Int) {
    project(slug: $slug) { metricsSet(name: $name, version: $version) { id entries { name enabled } } }
  }
`);

export async function findMetricsSet(
  session: Session,
  reference: string,
): Promise<{ id: string; entries: { name: string; enabled: boolean }[] }> {
  const { project } = await session.api.request(FindSet, { slug: session.slug, ...versioned(reference) });
  return session.found(project?.metricsSet, 'metrics_set', reference);
}

export async function reportPluginProblems({ api }: Session): Promise<void> {
  for (const { file, message } of (await api.request(PluginProblems, {})).pluginProblems)
    notice(`warning: ${file} did not load: ${message}`);
}

export function reportConfigWarnings(metrics: { name: string; warnings: string[] }[]): void {
  for (const { name, warnings } of metrics) for (const warning of warnings) notice(`warning: ${name}: ${warning}`);
}

/** Checks every evaluator, and writes nothing yet. */
export async function planMetrics(
  session: Session,
  { evaluators = [], metricsSet, maxCostUsd, bypassCache }: MetricChoice,
): Promise<MetricPlan> {
  const { api, slug } = session;
  await reportPluginProblems(session);
  const metrics: (Definition | { id: string; name: string })[] = [];
  for (const choice of evaluators) {
    const saved =
      typeof choice === 'string' && (await api.request(SavedEvaluator, { slug, name: choice })).project?.evaluator;
    metrics.push(saved || (typeof choice === 'string' ? await parseSpec(choice) : choice));
  }
  const wanted = metrics.filter((metric) => 'id' in metric || metric.enabled !== false);
  const names = wanted.map(({ name }) => name);
  for (const [at, metric] of wanted.entries()) {
    if (names.indexOf(metric.name) < at)
      throw badInput(`Two evaluators are named ${quoted(metric.name)}. Name each, as in -e hit1=hit_at_k:k=1.`);
    if (!('kind' in metric)) continue;
    const { evaluatorObstacle } = await api.request(CheckConfig, { kind: metric.kind, config: metric.config });
    if (evaluatorObstacle) throw badInput(`The evaluator ${quoted(metric.name)} cannot run. ${evaluatorObstacle}`);
  }
  const set = metricsSet === undefined ? undefined : await findMetricsSet(session, metricsSet);

  async function evaluatorIds(): Promise<string[] | undefined> {
    const ids: string[] = [];
    for (const metric of wanted) {
      if ('id' in metric) ids.push(metric.id);
      else {
        const { name, kind, config, threshold } = metric;
        const input = { projectId: await session.projectId(), name, kind, config, threshold, reuse: true };
        ids.push((await api.request(SaveEvaluator, { input })).createEvaluator.id);
      }
    }
    return metrics.length > 0 ? ids : undefined;
  }
  return {
    names: [...names, ...(set?.entries.map(({ name }) => name) ?? [])],
    metricsSetId: set?.id,
    spending: { maxCostUsd, bypassCache },
    evaluatorIds,
  };
}
