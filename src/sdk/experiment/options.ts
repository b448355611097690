import type { Json, JsonObject } from '../../base/json.ts';
import type { RunItem, RunVerdict, Sample, Verdict } from '../../plugin/index.ts';
import type { Item, ItemInput } from '../datasets.ts';
import type { GateChoice } from '../gate.ts';
import type { SchemaType } from '../graphql.ts';
import type { Definition, Spending } from '../metrics.ts';
import type { StopEarly } from '../stop-early.ts';
import type { Conversation } from './simulated-user.ts';

/** A test case without its expected output. */
export interface TaskItem<Input = Json> {
  key: string;
  /** Counts from 1. */
  trial: number;
  input: Input;
  context: Json;
  metadata: JsonObject;
  tags: string[];
  /** Those in the input and the metadata, with whole URLs. */
  mediaReferences: Item['mediaReferences'];
}

/** Returns the answer, or a `TaskResult`. The signal fires when time is up or the run is interrupted. */
export type Task<Input = Json, Output = unknown> = (
  item: TaskItem<Input>,
  context: { signal: AbortSignal },
) => Output | Promise<Output>;

/** A sample whose input and output are typed as the task's. */
export type TaskSample<Input, Output> = Omit<Sample, 'input' | 'output'> & {
  input: Input;
  output: Output extends { output: infer Answer } ? Answer : Output;
};

export type LocalFunction<Input = Json, Output = Json> = (
  sample: TaskSample<Input, Output>,
) => Verdict | Promise<Verdict>;

export interface LocalEvaluator<Input = Json, Output = Json> {
  name: string;
  evaluate: LocalFunction<Input, Output>;
  /** Change it when scores change: runs of different versions are not compared. */
  version?: string;
  threshold?: number;
  timeoutMs?: number;
}

export interface ServerEvaluator {
  kind: string;
  name?: string;
  config?: JsonObject;
  threshold?: number;
}

/** Text is a saved evaluator's name, or `[name=]kind[:config][@threshold]`. A function's name is its metric's. */
export type EvaluatorChoice<Input = Json, Output = Json> =
  string | ServerEvaluator | LocalFunction<Input, Output> | LocalEvaluator<Input, Output>;

export type RunFunction = (items: RunItem[]) => RunVerdict | Promise<RunVerdict>;
export type RunEvaluatorChoice = string | ServerEvaluator | RunFunction;

type Described = Pick<
  SchemaType<'CreateExperimentInput'>,
  'description' | 'metadata' | 'parameters' | 'versionLabel' | 'modelConfig' | 'appConfigAlias' | 'selection'
>;

export interface ExperimentOptions<Input = Json, Output = unknown> extends Described, GateChoice, Spending {
  name: string;
  /** NAME or NAME@VERSION. With `data`, the dataset that is made to mirror it: `local-data` unless given. */
  dataset?: string;
  data?: (Omit<ItemInput, 'input' | 'sourceTraceId' | 'sourceSpanId'> & { input: Input })[];
  /** A function, or what `simulateUser` gives. */
  task: Task<Input, Output> | Conversation<Output>;
  evaluators?: EvaluatorChoice<NoInfer<Input>, NoInfer<Output>>[];
  runEvaluators?: RunEvaluatorChoice[];
  /** A saved set, as NAME or NAME@VERSION. */
  metricsSet?: string;
  /** How often each item is run. 1 unless given. */
  trials?: number;
  /** Tasks at once. 8 unless given. */
  concurrency?: number;
  /** For one task, or one turn of a conversation. Five minutes unless given. */
  timeoutMs?: number;
  /** Takes up the newest experiment of this name, if there is one, and runs only what is missing or failed. */
  resume?: boolean;
  /** Runs the items in a shuffled order, and stops once the gate's verdict on all of them is settled. */
  stopEarly?: StopEarly;
  /** False gives items no traces. */
  tracing?: boolean;
  /** False records no commit. */
  git?: boolean;
  /** Interrupts the run, as Ctrl-C does. */
  signal?: AbortSignal;
}

export interface ScoreOptions extends Spending {
  evaluators?: (EvaluatorChoice | Definition)[];
  /** A saved set, as NAME or NAME@VERSION. With neither this nor evaluators, the experiment's set or the default one. */
  metricsSet?: string;
  /** What pairwise evaluators compare with. The experiment's own baseline unless given. */
  baseline?: string;
  /** Outputs that local evaluators score at once. 8 unless given. */
  concurrency?: number;
  /** Interrupts the local evaluators. */
  signal?: AbortSignal;
}
