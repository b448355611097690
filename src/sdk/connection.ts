import { setTimeout as sleep } from 'node:timers/promises';
import type { Transport } from './transport.ts';

const WAIT_FOR_FOLDER_MS = 120_000;

export interface ConnectionOptions {
  /** A running server. Without it, this process opens the database itself. */
  url?: string;
  apiKey?: string;
  databaseUrl?: string;
  dataDir: string;
  pluginFolders?: string[];
  threads?: number;
  configFile?: string;
  judge?: string;
  /** Told what the user might want to know, such as that it is waiting. */
  onNotice?(message: string): void;
}

export interface Connection {
  api: Transport;
  /** False when the server runs inside this process, and so ends with it. */
  remote: boolean;
  close(): Promise<void>;
}

async function reach(url: string, key: string | undefined, stopServer?: () => Promise<void>): Promise<Connection> {
  const api = new (await import('./transport.ts')).Transport(url, key);
  return { api, remote: !stopServer, close: () => api.close().finally(stopServer) };
}

/** Even with no server running, everything goes through the schema: a private one starts in this process. */
async function startOwnServer(options: ConnectionOptions): Promise<Connection> {
  const { databaseUrl, dataDir, pluginFolders = [], threads, configFile, judge } = options;
  const [{ startServer }, { createLogger }] = await Promise.all([
    import('../server/serve.ts'),
    import('../base/log.ts'),
  ]);
  const access = { private: true, host: '127.0.0.1', port: 0, allowedHosts: [], allowedOrigins: [] };
  const settings = { databaseUrl, dataDir, pluginFolders, threads, configFile, judge };
  const server = await startServer({ ...settings, ...access, worker: true, log: createLogger('error') });
  return reach(server.url, server.token, server.close);
}

/** The address may be that of a server which was killed. */
async function runningServer(dataDir: string): Promise<Connection | undefined> {
  const address = await (await import('../server/address-file.ts')).readAddress(dataDir);
  const alive = address && (await fetch(`${address.url}/health`).catch(() => undefined))?.ok;
  return alive ? reach(address.url, address.token) : undefined;
}

export async function openConnection(options: ConnectionOptions): Promise<Connection> {
  const { url, apiKey, dataDir, pluginFolders, judge, onNotice } = options;
  const noteIgnoredPlugins = (connection: Connection): Connection => {
    if (pluginFolders?.length || judge)
      onNotice?.(
        `The server at ${connection.api.url} scores with its own plugins and judge; those given here are not used.`,
      );
    return connection;
  };
  if (url?.trim()) return noteIgnoredPlugins(await reach(url, apiKey));
  for (let waitingSince: number | undefined; ; await sleep(250)) {
    try {
      return await startOwnServer(options);
    } catch (error) {
      if (!(error instanceof (await import('../db/embedded/lock.ts')).DataFolderBusyError)) throw error;
      const running = await runningServer(dataDir);
      if (running) return noteIgnoredPlugins(running);
      if (!waitingSince) onNotice?.(`Waiting for another Evalgraph process to finish with ${dataDir}…`);
      waitingSince ??= Date.now();
      if (Date.now() - waitingSince > WAIT_FOR_FOLDER_MS) throw error;
    }
  }
}
