// docs/plugins.md states each of these.

export const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_TIMEOUT_MS = 3_600_000;
/** For loading one plugin, and for parsing one config. */
export const LOAD_TIMEOUT_MS = 10_000;
/** How long a plugin has to obey its signal before its thread is stopped. */
export const GRACE_MS = 250;
/** How long a batch waits for timers that its items left behind, so that their errors have an owner. */
export const LINGER_MS = 100;

/** A thread hands back the rest of a batch after this long, which spreads slow work and bounds what a crash loses. */
export const SLICE_MS = 100;
export const BATCH_ITEMS = 500;
export const BATCH_CHARACTERS = 4_000_000;

export const THREAD_HEAP_MB = 512;
/** Buffers live outside the heap, so only the size of the whole process shows them. */
export const PROCESS_MB_PER_THREAD = 1024;
export const MAX_DEFAULT_THREADS = 8;

export const VERDICT_CHARACTERS = 1_000_000;
export const VERDICT_DEPTH = 64;
export const FAULT_CHARACTERS = 2_000;

export const timedOut = (timeoutMs: number): string => `did not finish within ${timeoutMs} ms.`;

export const QUESTION_CHARACTERS = 4_000_000;
/** How often an item starts over because its thread was replaced while it waited for a model. */
export const RESTARTS = 10;
/** Later restarts take turns, or the item that crashes would use up those of its neighbours too. */
export const RESTARTS_TOGETHER = 2;
/** All that a run evaluator is shown, as JSON. Parsed, it must fit a thread's heap. */
export const RUN_CHARACTERS = 100_000_000;
/** Earlier versions of reloaded plugins, kept for the scorings that began with them. */
export const VERSIONS_KEPT = 100;
