import { readdirSync, readFileSync } from 'node:fs';
import { posix, sep } from 'node:path';
import { expect, test } from 'vitest';
import { packagePath } from '../src/base/package.ts';

const FEATURES =
  `projects keys activity accounts datasets media remote evaluators metrics-sets app-configs experiments scoring
  simulations comparisons releases stopping scores traces analytics live production monitors tries leases reviews promotions queues arenas workflow playground reports langfuse`.split(
    /\s+/,
  );

/** From the bottom up. A layer imports only from itself and those before it. */
const LAYERS = [
  ...['base', 'db', 'jobs', 'formats', 'stats', 'models', 'plugin', 'plugin-host', 'evaluation', 'runner'],
  ...['reports', 'graphql'],
  ...FEATURES.map((feature) => `features/${feature}`),
  ...['server', 'sdk', 'web', 'cli'],
];
const CLIENTS = ['web', 'sdk', 'cli'];
/** What clients reach through the schema alone. */
const BEHIND_THE_SCHEMA = /^src\/(server|features|graphql|jobs|db)\//;
/** What it takes to start a server or a worker, to run plugins, to move a database, or to find the one that holds a data folder. */
const START_UP =
  /^src\/(server\/(serve|direct|app|runtime|move|settings|plugin-settings|address-file)|db\/embedded\/lock)\.ts$/;

function filesIn(folder) {
  return readdirSync(packagePath(folder), { recursive: true })
    .map((name) => `${folder}/${name.replaceAll(sep, '/')}`)
    .filter((file) => /\.tsx?$/.test(file) && !file.includes('/generated/'));
}

/** Static, dynamic and type imports, with relative ones resolved. */
function importsIn(folder) {
  return filesIn(folder).flatMap((file) =>
    [...readFileSync(packagePath(file), 'utf8').matchAll(/\b(?:from |import[ (]\s*)'([^']+)'/g)].map(([, name]) => ({
      file,
      target: name.startsWith('.') ? posix.join(posix.dirname(file), name) : name,
    })),
  );
}

const layerOf = (file) => LAYERS.find((layer) => file.startsWith(`src/${layer}/`));
const rankOf = (file) => LAYERS.indexOf(layerOf(file));
const internal = importsIn('src').filter(({ target }) => /^(src|plugins|test)\//.test(target));

test('every source file has a place among the layers', () => {
  expect(filesIn('src').filter((file) => !layerOf(file))).toEqual([]);
});

test('imports point down, and a feature imports only those before it', () => {
  expect(internal).toContainEqual({ file: 'src/server/serve.ts', target: 'src/server/http/router.ts' });
  expect(internal.filter(({ file, target }) => !layerOf(target) || rankOf(target) > rankOf(file))).toEqual([]);
});

test('clients reach the server only through its start-up files', () => {
  const reaching = internal.filter(
    ({ file, target }) => CLIENTS.includes(layerOf(file)) && BEHIND_THE_SCHEMA.test(target),
  );
  expect(reaching.filter(({ target }) => !START_UP.test(target))).toEqual([]);
});

test('the server makes the reports, and clients take only types and plain blocks from them', () => {
  const taken = ['cli', 'sdk'].flatMap((client) =>
    filesIn(`src/${client}`).flatMap((file) =>
      [
        ...readFileSync(packagePath(file), 'utf8').matchAll(
          /(?:^import (?!type)[^;]*|import\()'[./]*\/reports\/(.+)\.ts'/gm,
        ),
      ].map(([, name]) => name),
    ),
  );
  expect([...new Set(taken)].sort()).toEqual(['blocks', 'terminal', 'transcript']);
});

// Under vitest, Vite resolves the bare name in a linked package to graphql's ES build, while the libraries that Node
// loads get its CommonJS one. Each then rejects the other's types as "from another module or realm".
test('the server names the one build of graphql that its libraries load', () => {
  const bare = filesIn('src').filter(
    (file) =>
      layerOf(file) !== 'web' && /^import (?!type)[^;]*'graphql';/m.test(readFileSync(packagePath(file), 'utf8')),
  );
  expect(bare).toEqual([]);
});

test('built-in plugins import nothing of the product but evalgraph/plugin', () => {
  const own = importsIn('plugins').filter(({ target }) => /^(src|dist|evalgraph)\b/.test(target));
  expect([...new Set(own.map(({ target }) => target))]).toEqual(['evalgraph/plugin']);
});
