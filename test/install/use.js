// What a newcomer does first. `run` copies this into the project that it installed Evalgraph in.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const BIN = 'node_modules/.bin/evalgraph';
const example = (file) => `node_modules/evalgraph/examples/support-bot/${file}`;
const outputOf = (program, ...args) =>
  execFileSync(program, args, { encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'], timeout: 300_000 });

assert.notEqual(process.getuid(), 0, 'This must not run as root.');

console.log('The main job passes its gate');
const files = ['cases.csv', 'keywords.jsonl', 'stemmed.jsonl'].map(example);
const rules = ['--evaluators', example('metrics.yaml'), '--policy', example('policy.yaml')];
assert.match(
  outputOf(BIN, 'run', ...files, ...rules, '--task-type', 'rag_qa', '--plugins', example('plugins')),
  /^Gate passed: stemmed against keywords/m,
);

console.log('A plugin from another package scores');
writeFileSync('two.csv', 'id,question\na,Why?\nb,How?\n');
writeFileSync('answers.csv', 'id,output\na,Because.\nb,Somehow\n');
assert.match(
  outputOf(BIN, 'run', 'two.csv', 'answers.csv', '--plugins', 'evalgraph-plugin-full-stop', '-e', 'full_stop'),
  /full_stop\s+0\.500/,
);

console.log("The README's example runs");
assert.match(outputOf(process.execPath, 'readme.js'), /Gate passed/);

console.log('The server has those experiments, and serves the dashboard');
const server = spawn(BIN, ['serve', '--port', '0', '--log-level', 'warn'], { stdio: ['ignore', 'pipe', 'inherit'] });
const exited = once(server, 'exit');
try {
  const [ready] = await once(createInterface(server.stdout), 'line', { signal: AbortSignal.timeout(120_000) });
  const api = ready.split(' ').at(-1);
  async function textAt(path, type, request) {
    const reply = await fetch(new URL(path, api), request);
    assert.equal(reply.status, 200, `${path} answered ${reply.status}.`);
    assert.match(reply.headers.get('content-type'), type);
    return reply.text();
  }

  const query = '{ project(slug: "default") { experiment(name: "stemmed") { name } } }';
  const post = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify({ query }) };
  assert.deepEqual(JSON.parse(await textAt(api, /json/, post)).data, { project: { experiment: { name: 'stemmed' } } });

  const page = await textAt('/', /^text\/html/, { headers: { accept: 'text/html' }, redirect: 'manual' });
  const script = /<script[^>]* src="(\/assets\/[^"]+)"/.exec(page)?.[1];
  assert.ok(script, 'The page at / loads no script from /assets.');
  assert.notEqual(await textAt(script, /javascript/), '');
} finally {
  server.kill();
  await exited;
}
