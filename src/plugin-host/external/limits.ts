// docs/python-plugins.md states each of these.

/** For a program to start and load its plugin. Importing a library such as PyTorch takes many seconds. */
export const START_TIMEOUT_MS = 60_000;
/** A process that has had no work for this long is ended. */
export const IDLE_MS = 600_000;
/** The same, for a plugin that has been reloaded, and so only serves the scorings that began before. */
export const RETIRED_IDLE_MS = 5_000;
/** The most samples in one request, unless the evaluator has a batch size. Slow samples are sent fewer at a time. */
export const REQUEST_SAMPLES = 64;
export const LINE_CHARACTERS = 64_000_000;
/** All the replies to one request, which are held in memory until the last has come. */
export const REPLIES_CHARACTERS = 128_000_000;
