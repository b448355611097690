import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { afterAll } from 'vitest';
import type { Json } from '../../src/base/json.ts';
import { JudgingSession } from '../../src/models/judging/session.ts';
import { Models } from '../../src/models/models.ts';
import type { Sample } from '../../src/plugin/index.ts';
import { createPluginHost, type PluginHostOptions } from '../../src/plugin-host/host.ts';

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

/** `grants` are those of the folder's entry in evalgraph.yaml. */
export function hostOf(files: Record<string, string>, threads = 2, grants = {}) {
  const folder = folderOf(files);
  return { folder, ...hostWith({ folders: [{ source: folder, ...grants }], threads }) };
}

export function hostWith(options: Omit<PluginHostOptions, 'log'>) {
  const logged: string[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line).msg) });
  const host = createPluginHost({ threads: 1, ...options, log });
  cleanups.push(host.close);
  const score = async (kind: string, outputs: Json[], config = {}) =>
    (await host.evaluate([{ kind, config }], samplesOf(outputs)))[0] ?? [];
  const own = async () => (await host.catalog()).plugins.filter((plugin) => !plugin.builtIn);
  const problems = async () => (await host.catalog()).problems.map(({ message }) => message);
  return { host, logged, score, own, problems };
}

export const samplesOf = (outputs: Json[]): Sample[] =>
  outputs.map((output, at) => ({ key: `${at}`, trial: 1, output, metadata: {}, tags: [], outputMetadata: {} }));

/** The source of an evaluator object. */
export const evaluator = (kind: string, fields = 'evaluate: () => true') =>
  `{ kind: '${kind}', version: '1.0.0', description: 'For a test.', ${fields} }`;

export const plugin = (kind: string, fields?: string) => `export default ${evaluator(kind, fields)};`;

/** Answers questions to the judge with a loopback model, and those for vectors with the mock. It has no cache. */
export function sessionWith(model) {
  const models = new Models({ providers: [{ id: 'lab', kind: 'openai_compatible', base_url: model.url }] });
  const judge = models.route({ provider: 'lab', model: 'judge' });
  return new JudgingSession(models, { judge, embed: models.route({ model: 'mock:words' }) });
}
