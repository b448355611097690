import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { afterAll } from 'vitest';
import type { Json } from '../../src/base/json.ts';
import type { Sample } from '../../src/plugin/index.ts';
import { createPluginHost } from '../../src/plugin-host/host.ts';

const cleanups: (() => unknown)[] = [];
afterAll(async () => {
  for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
});

/** A folder outside the package, so with no node_modules in reach. */
export function folderOf(files: Record<string, string>) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'evalgraph-plugins-')));
  cleanups.push(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  return folder;
}

export function hostOf(files: Record<string, string>, threads = 2) {
  const folder = folderOf(files);
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const host = createPluginHost({ folders: [folder], threads, log });
  cleanups.push(host.close);
  const score = async (kind: string, outputs: Json[], config = {}) =>
    (await host.evaluate([{ kind, config }], samplesOf(outputs)))[0] ?? [];
  const own = async () => (await host.catalog()).plugins.filter((plugin) => !plugin.builtIn);
  return { host, folder, logged, score, own };
}

export const samplesOf = (outputs: Json[]): Sample[] =>
  outputs.map((output, at) => ({ key: `${at}`, trial: 1, output, metadata: {}, tags: [], outputMetadata: {} }));

/** The source of an evaluator object. */
export const evaluator = (kind: string, fields = 'evaluate: () => true') =>
  `{ kind: '${kind}', version: '1.0.0', description: 'For a test.', ${fields} }`;

export const plugin = (kind: string, fields?: string) => `export default ${evaluator(kind, fields)};`;
