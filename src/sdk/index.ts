// `evalgraph`: the public client. Nothing here loads the server until a program has to start one.
import type { Json } from '../base/json.ts';
import { type ConnectOptions, Evalgraph } from './client.ts';
import type { ExperimentOptions } from './experiment/options.ts';
import type { ExperimentResult } from './experiment/result.ts';

export type { Json, JsonObject } from '../base/json.ts';
export type { RunItem, RunVerdict, Sample, Verdict } from '../plugin/index.ts';
export type { TaskResult, Usage } from '../runner/attempt.ts';
export type { Dataset, DatasetChange, Item, ItemInput } from './datasets.ts';
export { EvalgraphError } from './errors.ts';
export type { EvaluatorChoice, LocalEvaluator, RunEvaluatorChoice, Task, TaskItem } from './experiment/options.ts';
export { type SimulatedUserOptions, simulateUser, type Turn } from './experiment/simulated-user.ts';
export type { ExportOptions, ImportOutputsOptions, OutputsImport } from './files.ts';
export { graphql, type ResultOf, type SchemaType, type VariablesOf } from './graphql.ts';
export type { LiveRequest, ScoredInteraction } from './live.ts';
export { paginate } from './paging.ts';
export { spanProcessor } from './span-processor.ts';
export type { Tried, TrySubject } from './trying.ts';
export type { ConnectOptions, Evalgraph, ExperimentOptions, ExperimentResult };

export const connect = (options?: ConnectOptions): Promise<Evalgraph> => Evalgraph.connect(options);

/** Connects, runs one experiment and closes. For several, `connect` once. */
export async function runExperiment<Input = Json, Output = unknown>(
  options: ExperimentOptions<Input, Output> & { connection?: ConnectOptions },
): Promise<ExperimentResult> {
  const client = await connect(options.connection);
  try {
    return await client.runExperiment(options);
  } finally {
    await client.close();
  }
}
