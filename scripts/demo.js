// Starts a server, takes the example from files to a verdict through it, and leaves it running.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(`../${relative}`, import.meta.url));
const example = (file) => path(`examples/support-bot/${file}`);
const evalgraph = (args, stdio) => spawn(process.execPath, [path('dist/cli/main.js'), ...args], { stdio });

async function serve() {
  const flags = ['--plugins', example('plugins'), '--log-level', 'warn', ...process.argv.slice(2)];
  const server = evalgraph(['serve', ...flags], ['ignore', 'pipe', 'inherit']);
  server.on('exit', (code) => process.exit(code ?? 1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal));
  const [ready] = await once(createInterface(server.stdout), 'line');
  return { server, url: new URL(ready.split(' ').at(-1)).origin };
}

console.log('Starting Evalgraph. The first start creates the database, which takes a few seconds.\n');
const { server, url } = await serve();

const files = ['cases.csv', 'keywords.jsonl', 'stemmed.jsonl'].map(example);
const rules = ['--evaluators', example('metrics.yaml'), '--policy', example('policy.yaml')];
const where = ['--url', url, '--project', 'demo', '--dataset', 'support-bot', '--task-type', 'rag_qa', '--no-git'];
const [code] = await once(evalgraph(['run', ...files, ...rules, ...where], 'inherit'), 'exit');
if (code > 1) {
  server.removeAllListeners('exit').kill();
  process.exit(code);
}

console.log(`\nThe API is still running. Open ${url}/graphql to query all of this; Ctrl-C stops it.`);
