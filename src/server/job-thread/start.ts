// Keeps jobs off the thread that answers requests, which would otherwise wait for each step of a large scoring.
import { Piscina } from 'piscina';
import { ExpectedError } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import type { PluginHost } from '../../plugin-host/types.ts';
import type { AppSettings } from '../settings.ts';
import type { Calls, Question, Reply } from './entry.ts';

type Answer<Name extends keyof Calls> = Awaited<ReturnType<Calls[Name]>>;

export interface JobThread {
  /** The thread's own plugins, so that none is loaded twice. They answer once `open` has returned. */
  plugins: PluginHost;
  open(settings: AppSettings): Promise<void>;
  metrics(): Promise<string>;
}

/** The thread loads its modules from now on. Closing its plugins ends it. */
export function startJobThread(threads: number): JobThread {
  const thread = new Piscina({
    filename: packagePath('dist/server/job-thread/entry.js'),
    minThreads: 1,
    maxThreads: 1,
    concurrentTasksPerWorker: Number.MAX_SAFE_INTEGER,
    // Between calls the thread must go on with its jobs, and not sleep.
    atomics: 'disabled',
    execArgv: [],
  });
  let state: 'loading' | 'open' | 'closed' = 'loading';

  async function call<Name extends keyof Calls>(name: Name, ...args: Parameters<Calls[Name]>): Promise<Answer<Name>> {
    const reply: Reply = await thread.run({ name, args });
    if ('refusal' in reply) throw new ExpectedError(reply.refusal.code, reply.refusal.message);
    return reply.value as Answer<Name>;
  }

  function pluginsOf(projectId?: number): PluginHost {
    const asking = <Name extends Question>(name: Name) =>
      ((...args: unknown[]) => call('ask', projectId, name, args)) as PluginHost[Name];
    return {
      threads,
      forProject: pluginsOf,
      catalog: asking('catalog'),
      resolveConfig: asking('resolveConfig'),
      configure: asking('configure'),
      versions: asking('versions'),
      reload: asking('reload'),
      sources: asking('sources'),
      evaluate(evaluations, samples, { signal } = {}) {
        const id = crypto.randomUUID();
        const abort = (): void => void call('abort', id).catch(() => {});
        signal?.addEventListener('abort', abort);
        return call('evaluate', projectId, id, evaluations, samples).finally(() =>
          signal?.removeEventListener('abort', abort),
        );
      },
      evaluateRun: () => Promise.reject(new Error('Only a job evaluates a whole experiment.')),
      async close() {
        const wasOpen = state === 'open';
        state = 'closed';
        if (wasOpen) await call('close');
        await thread.destroy();
      },
    };
  }

  return {
    plugins: pluginsOf(),
    metrics: () => call('metrics'),
    async open({ log, signal: _, ...settings }) {
      await call('open', { ...settings, logLevel: log.level });
      state = 'open';
      // A server without its jobs must not look healthy, so the thread's death ends the process.
      void call('live').catch((error: unknown) => {
        if (state === 'open') throw error;
      });
    },
  };
}
