// npm run bench -- [name…] [--peers PROGRAM] [--spans N] [--data DIR] [--evaluator SPEC]. docs/performance.md has the method and the figures.
import { cpus, totalmem } from 'node:os';
import { parseArgs } from 'node:util';

const NAMES = [
  'main-job',
  'small-job',
  'size',
  'scoring',
  'bootstrap',
  'ingest',
  'growth',
  'lists',
  'analytics',
  'migration',
  'threads',
  'python-plugin',
  'judges',
  'sdk',
  'what-if',
  'gate',
  'early-stop',
  'arena-drops',
  'ratings',
  'production',
  'monitors',
];
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    peers: { type: 'string' },
    spans: { type: 'string' },
    data: { type: 'string' },
    evaluator: { type: 'string' },
  },
});
const unknown = positionals.find((name) => !NAMES.includes(name));
if (unknown) throw new Error(`There is no benchmark "${unknown}". There are: ${NAMES.join(', ')}.`);

console.log(`${cpus().length} × ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`);
if (!process.env.DATABASE_URL) console.log('Set DATABASE_URL to measure on a Postgres server too.');
for (const name of positionals.length > 0 ? positionals : NAMES) {
  console.log(`\n${name}`);
  console.table(await (await import(`./${name}.js`)).default(values));
}
