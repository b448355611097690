// Stands between a plugin's runner and the rest of Evalgraph. Nothing that a plugin sends back goes around it.
import { messageOf } from '../base/errors.ts';
import type { JobOptions } from './job.ts';
import { ISOLATED_CALL_CHARACTERS } from './limits.ts';
import type { Answer, Configured, Step } from './protocol.ts';
import { HostClosed, type PluginRunner } from './runner.ts';
import { checkStep, type Expected, sizeOf } from './sandbox/answers.ts';
import type { Secrets } from './secrets.ts';
import type { PluginInfo } from './types.ts';

const faultOf = (fault: string): Step => ({ fault, durationMs: 0 });
const TOO_MUCH = `sent back more than ${ISOLATED_CALL_CHARACTERS} characters about the samples that it was given together.`;

/** Hides secrets in every step, and checks those of an isolated plugin, which may be anything at all. */
export function screened(runner: PluginRunner, { isolated, scope }: PluginInfo, secrets: Secrets): PluginRunner {
  if (!isolated && !secrets.any) return runner;

  function screen(given: Step, expected: Expected): Step {
    let step = given;
    try {
      if (isolated) step = checkStep(given, expected);
    } catch (error) {
      step = faultOf(messageOf(error));
    }
    if (!secrets.any || 'lost' in step) return step;
    // A question is screened too, since it goes to a provider and its answer to the cache.
    return 'ticket' in step ? { ...step, questions: secrets.hideInJson(step.questions) } : secrets.hideInJson(step);
  }

  /** A reply can be strange enough to break the code that reads it. That, too, is the plugin's fault. */
  function faultFor(error: unknown, { signal }: JobOptions): Step {
    if (!isolated || signal?.aborted || error instanceof HostClosed) throw error;
    return faultOf(`sent an answer that breaks the protocol (${secrets.hideIn(messageOf(error)).slice(0, 200)}).`);
  }

  /** Screens each step once, as it arrives, and stops an isolated plugin that sends too much in all. */
  async function collect<Value>(
    count: number,
    expected: Expected,
    options: JobOptions,
    run: (options: JobOptions) => Promise<Step[]>,
  ): Promise<Step<Value>[]> {
    const steps: Step[] = [];
    const take = (step: Step, index: number): Step => {
      steps[index] = step;
      options.onStep?.(step, index);
      return step;
    };
    const overflow = new AbortController();
    let characters = 0;
    const onStep = (step: Step, index: number): void => {
      characters += isolated ? sizeOf(step) : 0;
      if (characters > ISOLATED_CALL_CHARACTERS) overflow.abort();
      else take(screen(step, expected), index);
    };
    const signal = AbortSignal.any(options.signal ? [options.signal, overflow.signal] : [overflow.signal]);
    let unanswered = faultOf(TOO_MUCH);
    const given = await run({ ...options, onStep, signal }).catch((error: unknown) => {
      if (options.signal?.aborted || !overflow.signal.aborted) unanswered = faultFor(error, options);
      return [];
    });
    return Array.from({ length: count }, (_, index) => {
      const step = overflow.signal.aborted ? undefined : given[index];
      return steps[index] ?? take(step ? screen(step, expected) : unanswered, index);
    }) as Step<Value>[];
  }

  const value = scope === 'RUN' ? 'runResult' : 'result';
  return {
    configure: async (config, options) =>
      screen(await runner.configure(config, options).catch((error: unknown) => faultFor(error, options)), {
        value: 'configured',
      }) as Answer<Configured>,
    evaluate: (config, items, options) =>
      collect(items.length, { value, mayAsk: scope === 'ITEM' }, options, (own) => runner.evaluate(config, items, own)),
    async resume<Value>(...[parked, resumption, options]: Parameters<PluginRunner['resume']>) {
      const expected = { value, mayAsk: !resumption.giveUp, resumed: true } as const;
      const steps = await collect<Value>(1, expected, options, async (own) => [
        await runner.resume(parked, resumption, own),
      ]);
      return steps[0] as Step<Value>;
    },
    oneAtATime: (work) => runner.oneAtATime(work),
  };
}
