// docs/plugins.md states each of these.
import { availableParallelism } from 'node:os';

export const DEFAULT_TIMEOUT_MS = 30_000;
export const MAX_TIMEOUT_MS = 3_600_000;
/** For loading one plugin, and for parsing one config. */
export const LOAD_TIMEOUT_MS = 10_000;
/** For all the built-ins. They cannot hang, but compiling their dozens of files is slow on a busy machine with no cache. */
export const BUILT_IN_LOAD_TIMEOUT_MS = 120_000;
/** How long a plugin has to obey its signal before its thread is stopped. */
export const GRACE_MS = 250;
/** How long a cancelled plugin has to end its programs and remove its files before its thread is stopped. */
export const CANCEL_GRACE_MS = 1_000;
/** How long a batch waits for timers that its items left behind, so that their errors are charged to those items. */
export const LINGER_MS = 100;

/** A thread hands back the rest of a batch after this long, which spreads slow work and bounds what a crash loses. */
export const SLICE_MS = 100;
/** How often a running batch is checked for being overdue or cancelled. */
export const WATCH_INTERVAL_MS = 50;
export const BATCH_ITEMS = 500;
export const BATCH_CHARACTERS = 4_000_000;

/** When every regular thread has been on one batch for this long, the spare threads open. */
export const HELD_UP_MS = 500;
export const SPARE_THREADS = 3;
/** A sample whose model has replied starts over elsewhere when another project has held its thread for this long. */
export const MOVE_AFTER_MS = 2_000;

/** A run is stopped by the timeouts and crashes among this many of its latest samples. */
export const STALL_WINDOW = 100;
/** It stops when this many items stalled, if most of the window did. */
export const STALLS_IF_MOST = 5;
/** It stops when this many items stalled, however the others did. */
export const STALLS_AT_MOST = 25;
/** Live scoring has no end, so an evaluator that was stopped is tried again after this long. */
export const STALL_PAUSE_MS = 60_000;
/** How many runs' recent samples are remembered. */
export const GUARDS_KEPT = 1_000;

export const THREAD_HEAP_MB = 512;
/** Buffers live outside the heap, so only the size of the whole process shows them. */
export const PROCESS_MB_PER_THREAD = 1024;
const MAX_DEFAULT_THREADS = 8;
export const defaultThreads = (): number => Math.min(availableParallelism(), MAX_DEFAULT_THREADS);

export const VERDICT_CHARACTERS = 1_000_000;
export const VERDICT_DEPTH = 64;
export const FAULT_CHARACTERS = 2_000;

export const shortened = (fault: string): string =>
  fault.length > FAULT_CHARACTERS ? `${fault.slice(0, FAULT_CHARACTERS)}…` : fault;
export const timedOut = (timeoutMs: number): string => `did not finish within ${timeoutMs} ms.`;

export const QUESTION_CHARACTERS = 4_000_000;
/** How often an item starts over because its thread was replaced while it waited for a model. */
export const RESTARTS = 10;
/** Later restarts run one at a time, so that an item which crashes does not use up its neighbours' restarts. */
export const RESTARTS_TOGETHER = 2;
/** The most JSON that a run evaluator is given. Once parsed, it must fit a thread's heap. */
export const RUN_CHARACTERS = 100_000_000;
export const RUN_TOO_LARGE = `The experiment is over the ${RUN_CHARACTERS} characters that a run evaluator can be shown.`;
/** How many earlier versions of reloaded plugins are kept for the scorings that began with them. */
export const VERSIONS_KEPT = 100;

export const SECRET_NAME = /^[A-Za-z_]\w{0,127}$/;
/** A shorter value would be found, and hidden, in ordinary text. */
export const SHORTEST_SECRET = 8;
/** How many secrets, and how many paths or globs, one evaluator may declare. */
export const DECLARATIONS = 100;
export const DECLARED_FILES = 10_000;
export const DECLARED_GB = 4;
/** How long a look at the declared files holds, for the list of plugins that a worker can run. */
export const FILES_FRESH_MS = 1_000;

/** One message from an isolated process. */
export const ISOLATED_MESSAGE_MB = 64;
/** All that an isolated plugin sends back about the samples that it is given together. */
export const ISOLATED_CALL_CHARACTERS = 128_000_000;
export const ISOLATED_LOG_CHARACTERS_A_MINUTE = 1_000_000;
export const ISOLATED_TMP_MB = 256;
/** How long past its own deadlines an isolated process may stay silent before it is ended from outside. */
export const ISOLATED_GRACE_MS = 5_000;
