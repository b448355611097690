// Bundles the program with its libraries into dist/. Whatever the source loads with import() stays a file apart.
import { createRequire } from 'node:module';
import { rolldown } from 'rolldown';
import { inRoot, ROOT, replaceFiles } from './files.js';
import { licencesOf } from './licences.js';

/** What a user or `packagePath` names. Each keeps its path, and all the other files go in dist/chunks/. */
const ENTRIES = [
  'cli/main',
  'sdk/index',
  'plugin/index',
  'plugin-host/testing',
  'plugin-host/child',
  'plugin-host/thread/entry',
  'db/embedded/thread',
  'server/job-thread/entry',
  'stats/paired',
  'stats/bradley-terry',
];

/** These find files of their own at run time, but for OpenTelemetry's API, which must be the user's copy. */
const INSTALLED = ['@electric-sql/pglite', '@opentelemetry/api', 'jiti', 'piscina'];

/** Libraries try these, and do without them. */
const OPTIONAL = ['bufferutil', 'pg-native', 'supports-color', 'typescript', 'utf-8-validate'];

/** pg asks whether it runs on Cloudflare by making a Response, for which Node 20 loads the whole of its fetch. */
const pgOnNode = {
  name: 'pg-on-node',
  transform: {
    filter: { id: /[\\/]pg[\\/]lib[\\/]stream\.js$/ },
    handler: (code) => code.replace('if (isCloudflareRuntime())', 'if (false)'),
  },
};

export async function buildBundle() {
  const build = await rolldown({
    cwd: ROOT,
    input: Object.fromEntries(ENTRIES.map((name) => [name, `src/${name}.ts`])),
    platform: 'node',
    // prom-client only reads OpenTelemetry's API, which any copy can do, and a bundled one spares every start 45 files.
    external: (name, importer) =>
      OPTIONAL.includes(name) || (INSTALLED.includes(name) && !importer?.includes('prom-client')),
    plugins: [pgOnNode],
    resolve: {
      // Two builds of graphql would refuse each other's types.
      alias: Object.fromEntries(
        ['graphql/index.js', 'graphql$'].map((name) => [
          name,
          createRequire(import.meta.url).resolve('graphql/index.mjs'),
        ]),
      ),
    },
    onLog(level, log, print) {
      if (log.code === 'UNRESOLVED_IMPORT') print('error', log);
      else if (log.code !== 'INEFFECTIVE_DYNAMIC_IMPORT') print(level, log);
    },
  });
  // Nothing is minified, and a comment names each source file, so a stack trace can be read without a source map.
  const { output } = await build.generate({
    format: 'esm',
    // Two folders deep, as `packagePath` expects.
    chunkFileNames: 'chunks/[name]-[hash].js',
    minifyInternalExports: false,
    keepNames: true,
    comments: { legal: true, annotation: false, jsdoc: false },
  });
  await build.close();
  const files = new Map(output.map(({ fileName, code }) => [fileName, code]));
  files.set('licenses.md', licencesOf(output.flatMap(({ moduleIds }) => moduleIds)));
  replaceFiles(inRoot('dist'), files, (name) => name.endsWith('.js') && !name.startsWith('web/'));
}
