// Which metrics a command scores with.

import type { Command } from 'commander';
import type { z } from 'zod';
import { type Definition, type MetricPlan, planMetrics } from '../sdk/metrics.ts';
import type { Session } from '../sdk/session.ts';
import { readSettings } from './files.ts';
import { amount, repeated } from './options.ts';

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

export const planMetricsOf = async (session: Session, options: MetricOptions): Promise<MetricPlan> =>
  planMetrics(session, {
    evaluators: [
      ...(options.evaluators ? await readDefinitions(options.evaluators) : []),
      ...(options.evaluator ?? []),
    ],
    metricsSet: options.metricsSet,
    ...spendingOf(options),
  });
