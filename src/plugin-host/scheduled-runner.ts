import { LOAD_TIMEOUT_MS } from './limits.ts';
import type { Answer, Configured, Description, Source } from './protocol.ts';
import type { PluginRunner } from './runner.ts';
import type { Scheduler } from './scheduler.ts';

interface Given {
  secrets: Record<string, string>;
  /** The `generation` of its batches. */
  generation?(): number | undefined;
}

/** The runner of an evaluator whose work takes turns in a scheduler's lanes. */
export function runnerOn(
  scheduler: Scheduler,
  source: Source,
  { kind, timeoutMs }: Description,
  { secrets, generation }: Given,
): PluginRunner {
  return {
    async configure(config, options) {
      const task = { type: 'configure', source, kind } as const;
      const work = { task, items: [JSON.stringify(config)], timeoutMs: LOAD_TIMEOUT_MS, generation: generation?.() };
      return (await scheduler.answers(work, options))[0] as Answer<Configured>;
    },
    evaluate(config, items, options) {
      const task = { type: 'evaluate', source, kind, config, secrets } as const;
      return scheduler.run({ task, items, timeoutMs, generation: generation?.() }, options);
    },
    resume: (parked, resumption, options) => scheduler.resume(parked, resumption, timeoutMs, options),
    oneAtATime: (work) => scheduler.oneAtATime(work),
  };
}
