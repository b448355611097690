// Runs on the job thread: a whole worker, whose plugins also answer the API's thread.
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import { createLogger } from '../../base/log.ts';
import type { PluginHost } from '../../plugin-host/types.ts';
import { type App, openApp } from '../app.ts';
import type { AppSettings } from '../settings.ts';

export type ThreadSettings = Omit<AppSettings, 'log' | 'signal'> & { logLevel: string };
export type Question = Exclude<keyof PluginHost, 'threads' | 'forProject' | 'evaluate' | 'evaluateRun' | 'close'>;
type Evaluate = Parameters<PluginHost['evaluate']>;

let app: App;
const tries = new Map<string, AbortController>();
const pluginsOf = (projectId?: number): PluginHost =>
  projectId === undefined ? app.services.plugins : app.services.plugins.forProject(projectId);

const calls = {
  async open({ logLevel, ...settings }: ThreadSettings): Promise<void> {
    app = await openApp({ ...settings, log: createLogger(logLevel) });
  },
  /** Never returns, so the caller hears of it when the thread dies. */
  live: (): Promise<never> => new Promise(() => {}),
  close: (): Promise<void> => app.close(),
  metrics: (): Promise<string> => app.services.metrics.ofJobs(),
  ask: (projectId: number | undefined, question: Question, args: unknown[]): Promise<unknown> =>
    Reflect.apply(pluginsOf(projectId)[question], undefined, args),
  evaluate(projectId: number | undefined, id: string, evaluations: Evaluate[0], samples: Evaluate[1]) {
    const trying = new AbortController();
    tries.set(id, trying);
    return pluginsOf(projectId)
      .evaluate(evaluations, samples, trying)
      .finally(() => tries.delete(id));
  },
  abort: async (id: string): Promise<void> => tries.get(id)?.abort(),
};

export type Calls = typeof calls;
export type Reply = { value: unknown } | { refusal: Pick<ExpectedError, 'code' | 'message'> };

/** An error loses its class and its code between threads, so a refusal goes back as a value. */
export default async function answer({ name, args }: { name: keyof Calls; args: unknown[] }): Promise<Reply> {
  const value: unknown = await orRefusal(() => Reflect.apply(calls[name], undefined, args));
  return value instanceof ExpectedError ? { refusal: { code: value.code, message: value.message } } : { value };
}
