import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Api } from './api.ts';
import { DirectApi } from './direct-api.ts';
import type { OwnPlugins, OwnRuntime } from './plugins/own-plugins.ts';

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
  /** If this process opens the database, it runs operations without HTTP. Only for our own, which need no validation. */
  direct?: boolean;
  /** Told what the user might want to know, such as that it is waiting. */
  onNotice?(message: string): void;
}

export interface Connection {
  api: Api;
  /** False when the server runs inside this process, and so ends with it. */
  remote: boolean;
  /**
   * Loads the plugins that were named, which a server in another process does not have. Absent if there are none.
   * @internal
   */
  ownPlugins?(): Promise<OwnPlugins>;
  close(): Promise<void>;
}

async function reach(url: string, key: string | undefined, stopServer?: () => Promise<void>): Promise<Connection> {
  const api = new (await import('./transport.ts')).Transport(url, key);
  return { api, remote: !stopServer, close: () => api.close().finally(stopServer) };
}

/** Even with no server running, everything goes through the schema: a private one starts in this process. */
async function startOwnServer(options: ConnectionOptions): Promise<Connection> {
  const { databaseUrl, dataDir, pluginFolders = [], threads, configFile, judge } = options;
  const { createLogger } = await import('../base/log.ts');
  const access = { private: true, host: '127.0.0.1', port: 0, allowedHosts: [], allowedOrigins: [] };
  const given = { databaseUrl, dataDir, pluginFolders, threads, configFile, judge };
  const settings = { ...given, ...access, worker: true, log: createLogger('error') };
  if (!options.direct) {
    const server = await (await import('../server/serve.ts')).startServer(settings);
    return reach(server.url, server.token, server.close);
  }
  const server = await (await import('../server/direct.ts')).startDirectServer(settings);
  const api = new DirectApi(server);
  return { api, remote: false, close: () => api.close().finally(server.close) };
}

/** The address may be that of a server which was killed. */
async function runningServer(dataDir: string): Promise<Connection | undefined> {
  const address = await (await import('../server/address-file.ts')).readAddress(dataDir);
  const alive = address && (await fetch(`${address.url}/health`).catch(() => undefined))?.ok;
  return alive ? reach(address.url, address.token) : undefined;
}

function withOwnPlugins(connection: Connection, options: ConnectionOptions): Connection {
  const { pluginFolders = [], judge, onNotice } = options;
  if (pluginFolders.length === 0) {
    if (judge)
      onNotice?.(`The server at ${connection.api.url} scores with its own judge; the one given here is not used.`);
    return connection;
  }
  let opening: Promise<OwnRuntime> | undefined;
  return {
    ...connection,
    async ownPlugins() {
      const { OwnPlugins, openOwnRuntime } = await import('./plugins/own-plugins.ts');
      opening ??= openOwnRuntime({ ...options, pluginFolders });
      return OwnPlugins.read(connection.api, await opening);
    },
    async close() {
      // A failure to open them has been reported to whoever asked.
      await (await opening?.catch(() => undefined))?.plugins.close();
      await connection.close();
    },
  };
}

export async function openConnection(options: ConnectionOptions): Promise<Connection> {
  const { url, apiKey, dataDir, onNotice } = options;
  if (url?.trim()) return withOwnPlugins(await reach(url, apiKey), options);
  const { DataFolderBusyError, requireFreeFolder } = await import('../db/embedded/lock.ts');
  for (let waitingSince: number | undefined; ; await sleep(250)) {
    try {
      // Starting would find this out too, but only after it has spawned the plugin process and begun to load the schema.
      if (!options.databaseUrl) requireFreeFolder(resolve(dataDir));
      return await startOwnServer(options);
    } catch (error) {
      if (!(error instanceof DataFolderBusyError)) throw error;
      const running = await runningServer(dataDir);
      if (running) return withOwnPlugins(running, options);
      if (!waitingSince) onNotice?.(`Waiting for another Evalgraph process to finish with ${dataDir}…`);
      waitingSince ??= Date.now();
      if (Date.now() - waitingSince > WAIT_FOR_FOLDER_MS) throw error;
    }
  }
}
