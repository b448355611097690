import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../src/base/package.ts';
import { openBackend } from '../src/db/embedded/backend.ts';
import { migrationFiles } from '../src/db/migrate.ts';
import { readBuiltIns } from '../src/plugin-host/built-ins.ts';
import { findPluginFiles } from '../src/plugin-host/discover.ts';
import { compilePlugin } from '../src/plugin-host/thread/compile.ts';
import { createEmptyFolder } from './support/database.ts';

const read = (path: string) => readFileSync(packagePath(path), 'utf8');
const packageOf = (specifier: string) => /^(@[^/]+\/)?[^/]+/.exec(specifier)[0];
const textsIn = (folder: string, names: RegExp) =>
  readdirSync(packagePath(folder), { recursive: true })
    .filter((name) => names.test(name) && !name.startsWith('web'))
    .map((name) => read(`${folder}/${name}`));
const bundle = textsIn('dist', /\.js$/);

test('users install just what the bundle, the built-in plugins and the public types need', () => {
  const loads = /^import (?:[^;]*? from )?"([^".][^"]*)";|createRequire\(import\.meta\.url\)\("([^"]+)"\)/gm;
  const specifiers = [
    ...bundle.flatMap((code) => [...code.matchAll(loads)]),
    ...textsIn('plugins', /\.ts$/).flatMap((code) => [...code.matchAll(/^import .* from '([^'.][^']*)';/gm)]),
  ].map(([, imported, required]) => imported ?? required);
  const forTypes = ['@standard-schema/spec', 'gql.tada', 'zod'];
  const needed = new Set([...specifiers.filter((name) => !isBuiltin(name)).map(packageOf), ...forTypes]);
  needed.delete('evalgraph');

  // Any other library is bundled, and belongs in devDependencies.
  expect(Object.keys(JSON.parse(read('package.json')).dependencies).sort()).toEqual([...needed].sort());
});

test('every bundled library has its licence shipped', () => {
  const sources = bundle.flatMap((code) => [...code.matchAll(/^\/\/ (?:\S+\/)?node_modules\/(.+)/gm)]);
  const bundled = new Set(sources.map(([, path]) => packageOf(path)));
  const licensed = read('dist/licenses.md').match(/(?<=^## )\S+(?= \d)/gm);

  expect(bundled).toContain('graphql');
  expect(licensed).toEqual(expect.arrayContaining([...bundled]));
});

test('the compiled built-in plugins have the hashes and the code that their files give', () => {
  const files = findPluginFiles(packagePath('plugins'));
  const compiled = new Map();

  expect(readBuiltIns(files).map(({ source }) => source)).toEqual(files.map((file) => compilePlugin(file, compiled)));
  expect(readBuiltIns(files.slice(1))).toBeUndefined();
});

test('nothing that is shipped names the folder that it was built in', () => {
  const plugins = read('dist/built-in-plugins.json');

  for (const folder of ['plugins', 'src', 'node_modules'].map(packagePath))
    expect([plugins, ...bundle].filter((text) => text.includes(folder)).length, folder).toBe(0);
});

test('the shipped database is migrated, and has no row that installations would share', async () => {
  const { dataDir, drop } = await createEmptyFolder();
  onTestFinished(drop);
  const backend = await openBackend(`${dataDir}/postgres`);
  onTestFinished(() => backend.close());

  const { rows } = await backend.query(`
    SELECT relid::regclass::text AS name FROM pg_stat_user_tables WHERE pg_relation_size(relid) > 0 ORDER BY 1`);

  expect(rows.map(({ name }) => name)).toEqual(['evalgraph_migrations', 'graphile_worker.migrations']);
  expect((await backend.query('SELECT FROM evalgraph_migrations')).rows).toHaveLength(migrationFiles().length);
});

// Most tests run the source, and so would not notice a library that breaks when it is bundled.
test('every part that is loaded on demand does load', async () => {
  const names = new Set(
    bundle.flatMap((code) => code.match(/(?<=import\(")[./]*(chunks\/)?[\w.-]+\.js(?="\))/g) ?? []),
  );
  const urls = [...names].map((name) => pathToFileURL(packagePath(`dist/chunks/${basename(name)}`)));
  const script = 'for (const url of process.argv.slice(1)) await import(url); console.log("loaded");';

  const { stdout } = await promisify(execFile)(process.execPath, [
    '--input-type=module',
    '-e',
    script,
    ...urls.map(String),
  ]);

  expect(urls.length).toBeGreaterThan(50);
  expect(stdout).toBe('loaded\n');
});
