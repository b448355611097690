import type { Json, JsonObject } from '../base/json.ts';
import type { Question } from '../models/judging/sample-questions.ts';
import type { Configuration, PluginInfo, Provenance } from './types.ts';

export interface CompiledModule {
  file: string;
  code: string;
  /** Whether it was reached by `import`, and so may await at its top level. */
  async: boolean;
  /** Indexes into `Source.modules`, by `linkKey`. */
  local: Record<string, number>;
  /** The URLs of the installed packages that it imports. */
  packages: Record<string, string>;
}

export const linkKey = (specifier: string, async: boolean): string => `${async ? 'import' : 'require'} ${specifier}`;

/** A plugin's code as it was at start, entry first. Threads run this and never read its files again. */
export interface Source {
  hash: string;
  modules: CompiledModule[];
}

/** What to do with each item of a batch. Items and answers are JSON text, so every evaluator gets its own copy. */
export type Task =
  | { type: 'describe' } // a list of files' paths → Described[]
  | { type: 'compile' } // a file's path → its Source or a problem, without running any of it
  | { type: 'inspect'; source: Source } // null → its evaluators or a problem
  | { type: 'configure'; source: Source; kind: string } // a config → Configured
  | { type: 'evaluate'; source: Source; kind: string; config: JsonObject; secrets: Record<string, string> } // a Sample → Result without its duration, or RunItem[] → RunResult
  | { type: 'resume' }; // a Resumption → what the waiting item's task gives

export interface Resumption {
  ticket: string;
  replies: [id: number, reply: Json][];
  /** Ends the item once it has taken these replies. */
  giveUp?: boolean;
}

/** What an evaluator says of itself. `secrets` are names, and `files` are paths or globs from its file's folder. */
export type Description = Omit<PluginInfo, keyof Provenance | 'secrets' | 'files'> & {
  secrets?: string[];
  files?: string[];
};
export type Described = { source: Source; evaluators: Description[] } | { problem: string };
export type Configured = Configuration | { problem: string };

/** `fault` continues a sentence such as "The evaluator …". */
export type Answer<Value = unknown> = ({ value: Value } | { fault: string; threadEnded?: true }) & {
  durationMs: number;
  questions?: Question[];
};

/** The item stays in its thread, which is free for others, until it is resumed with the replies to its questions. */
export interface Waiting {
  ticket: string;
  questions: Question[];
  lane: number;
}

/** `lost` answers a resumption whose thread has been replaced. */
export type Step<Value = unknown> = Answer<Value> | Waiting | { lost: true };

export interface Batch {
  task: Task;
  items: string[];
  /** The time limit for each item. */
  timeoutMs: number;
  /** Set for loading, and for a plugin that declares files. A thread that was started in an earlier generation is replaced first. */
  generation?: number;
}

export interface Death {
  type: 'death';
  fault: string;
  durationMs: number;
  /** The item that caused it, when no other could have. */
  culprit?: number;
  /** False when the batch never reached a thread. */
  started: boolean;
}

/** `answers` is a JSON list of `Step`s for the first items, at least one. */
export type BatchEnd = { type: 'answers'; answers: string } | Death;

/** A batch's items travel beside its message. */
export type ToChild =
  { type: 'run'; id: number; lane: number; batch: Omit<Batch, 'items'> } | { type: 'cancel'; id: number };
export type ToParent = { type: 'ready' } | { type: 'end'; id: number; end: BatchEnd } | { type: 'outOfMemory' };

/** A thread publishes where it is in shared memory, which can be read while it spins and after it dies. */
export interface ThreadBatch extends Batch {
  progress: Int32Array;
  lane: number;
}

/**
 * The slots of `progress`. `position` is an item's index or a `Stage`. `alone` is 1 while only that item's code
 * can be running. `cancelled` is set to 1 from outside the thread.
 */
export const Slot = { position: 0, alone: 1, cancelled: 2 } as const;
export const Stage = { queued: -1, preparing: -2, lingering: -3 } as const;
