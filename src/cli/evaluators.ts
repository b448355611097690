// Which metrics a command scores with.
import type { Command } from 'commander';
import type { z } from 'zod';
import { badInput } from '../base/errors.ts';
import { isObject, type JsonObject } from '../base/json.ts';
import { quoted } from '../base/words.ts';
import { graphql } from '../sdk/graphql.ts';
import { readSettings } from './files.ts';
import { amount, repeated } from './options.ts';
import { notice } from './output.ts';
import type { Session } from './session.ts';
import { typedValue, versioned } from './values.ts';

export interface SpendingOptions {
  maxCost?: number;
  cache?: boolean;
}

export const spendingOf = ({ maxCost, cache }: SpendingOptions) => ({
  maxCostUsd: maxCost,
  bypassCache: cache === false,
});

export interface MetricOptions extends SpendingOptions {
  evaluator?: string[];
  evaluators?: string;
  metricsSet?: string;
}

export interface Definition {
  name: string;
  kind: string;
  config?: JsonObject;
  threshold?: number;
  enabled?: boolean;
}

export interface MetricPlan {
  /** Every metric that will be scored, when that is known. */
  names: string[];
  metricsSetId?: string;
  spending: ReturnType<typeof spendingOf>;
  /** Saves the evaluators that are new. */
  evaluatorIds(): Promise<string[] | undefined>;
}

export const SPEC_HELP = `
An evaluator is the name of a saved one, or [name=]kind[:config][@threshold]:
  -e exact_match
  -e recall=recall_at_k:k=10@0.8
  -e 'intent=classification:{labels: [billing, refund]}'
"evalgraph list kinds" shows the kinds. With no evaluator, the metrics set is used.`;

export const withSpending = (command: Command): Command =>
  command
    .option('--max-cost <usd>', 'stop a scoring once its judges have cost this much', amount)
    .option('--no-cache', 'ask the judges again');

export const withMetrics = (command: Command): Command =>
  withSpending(command)
    .option('-e, --evaluator <spec>', 'an evaluator; repeatable', repeated)
    .option('--evaluators <file>', 'a YAML list of evaluators: name, kind, config, threshold')
    .option('--metrics-set <name>', 'a saved metrics set, as NAME or NAME@VERSION');

export async function readDefinitions(path: string): Promise<Definition[]> {
  const schemaOf = (zod: typeof z) =>
    zod
      .array(
        zod.strictObject({
          name: zod.string().optional(),
          kind: zod.string(),
          config: zod.record(zod.string(), zod.json()).optional(),
          threshold: zod.number().min(0).max(1).optional(),
          enabled: zod.boolean().optional(),
        }),
      )
      .min(1);
  return (await readSettings(path, schemaOf)).map((entry) => ({ ...entry, name: entry.name ?? entry.kind }));
}

async function parseConfig(text: string, place: string): Promise<JsonObject> {
  const whole = text.startsWith('{') && (await typedValue(text, place));
  if (isObject(whole)) return whole;
  const entries = text.split(/,(?=\s*\w+=)/).map(async (entry) => {
    const [, key, value] = /^\s*(\w+)=(.*)$/s.exec(entry) ?? [];
    if (!key || value === undefined)
      throw badInput(`${place}: write the config as key=value,key=value or as {key: value}.`);
    return [key, key === 'pattern' ? value : await typedValue(value, place)] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

export async function parseSpec(spec: string): Promise<Definition> {
  const place = `-e ${quoted(spec)}`;
  const [, name, kind, config, threshold] =
    /^(?:([^=:]+)=)?([^=:]+?)(?::(.*?))?(?:@(\d*\.?\d+))?$/s.exec(spec.trim()) ?? [];
  if (!kind) throw badInput(`${place}: write it as [name=]kind[:config][@threshold].`);
  if (Number(threshold) > 1)
    throw badInput(
      `${place}: the threshold after "@" must be from 0 to 1. A setting goes after ":", as in ${kind}:k=${threshold}.`,
    );
  return {
    name: name ?? kind,
    kind,
    config: config ? await parseConfig(config, place) : undefined,
    threshold: threshold ? Number(threshold) : undefined,
  };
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

/** Checks every evaluator, and writes nothing yet. */
export async function planMetrics(session: Session, options: MetricOptions): Promise<MetricPlan> {
  const { api, slug } = session;
  await reportPluginProblems(session);
  const metrics: (Definition | { id: string; name: string })[] = options.evaluators
    ? await readDefinitions(options.evaluators)
    : [];
  for (const spec of options.evaluator ?? []) {
    metrics.push(
      (await api.request(SavedEvaluator, { slug, name: spec })).project?.evaluator ?? (await parseSpec(spec)),
    );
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
  const set = options.metricsSet === undefined ? undefined : await findMetricsSet(session, options.metricsSet);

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
    spending: spendingOf(options),
    evaluatorIds,
  };
}
