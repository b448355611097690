import { watch } from 'chokidar';
import type { Logger } from '../base/log.ts';
import type { PluginHost } from './types.ts';

/** Editors save in several steps. */
const SETTLE_MS = 150;

/** Reloads the plugins when one of their files changes. Returns a function that stops watching. */
export async function reloadOnChange(host: PluginHost, log: Logger): Promise<() => Promise<void>> {
  let sources = await host.sources();
  const ignored = (path: string): boolean => /[\\/](node_modules|\.git|\.evalgraph|\.?venv|__pycache__)$/.test(path);
  const watcher = watch(sources, { ignoreInitial: true, ignored });
  let timer: NodeJS.Timeout | undefined;

  async function reload(): Promise<void> {
    await host.reload();
    // A plugin may import a file from outside its folder.
    sources = await host.sources();
    watcher.add(sources);
    log.info('plugins reloaded');
  }
  watcher.on('error', (error) => log.warn({ err: error }, 'could not watch the plugins'));
  watcher.on('all', (_, path) => {
    if (!/\.([cm]?[jt]s|json|py)$/.test(path) && !sources.includes(path)) return;
    clearTimeout(timer);
    timer = setTimeout(
      () => reload().catch((error: unknown) => log.warn({ err: error }, 'could not reload the plugins')),
      SETTLE_MS,
    );
  });
  if (sources.length > 0) await new Promise<void>((resolve) => watcher.once('ready', resolve));
  return () => {
    clearTimeout(timer);
    return watcher.close();
  };
}
