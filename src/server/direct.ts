// A command's own server. It runs operations in the process, and so loads nothing of HTTP until a link needs it.
import type { ServerAddress } from './address-file.ts';
import { openApp } from './app.ts';
import type { Executor } from './graphql/in-process.ts';
import type { Server } from './serve.ts';
import type { ServerSettings } from './settings.ts';

export type { ExecutionResult as Reply } from 'graphql/index.js';

export interface DirectServer extends Executor {
  listen(): Promise<ServerAddress>;
  close(): Promise<void>;
}

export async function startDirectServer(settings: ServerSettings): Promise<DirectServer> {
  const [app, { createExecutor }] = await Promise.all([openApp(settings), import('./graphql/in-process.ts')]);
  let listening: Promise<Server> | undefined;
  return {
    ...createExecutor(app.services),
    listen: () => (listening ??= import('./serve.ts').then(({ startServer }) => startServer(settings, app))),
    close: async () => ((await listening?.catch(() => undefined)) ?? app).close(),
  };
}
