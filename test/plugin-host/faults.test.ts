import { expect, test, vi } from 'vitest';
import { evaluator, hostOf } from './support.ts';

const faults: [name: string, body: string, explanation: RegExp][] = [
  ['throws', 'throw new Error("no can do")', /threw Error: no can do/],
  ['throws a bare object', 'throw Object.create(null)', /threw \[Object/],
  ['throws an unreadable error', 'throw Object.assign(new Error(), { message: Symbol() })', /threw/],
  ['rejects', 'return Promise.reject("nope")', /threw 'nope'/],
  ['exits', 'process.exit(1)', /called process\.exit\(1\)/],
  ['ends its thread', 'process.reallyExit(1)', /stopped its thread/],
  ['kills its process', 'process.kill(process.pid, "SIGKILL"); for (;;);', /crashed its process \(SIGKILL\)/],
  ['fills the heap', 'const all = []; for (;;) all.push(new Array(1e6).fill(0.5))', /out of memory/],
  ['grows one array', 'const all = []; for (let i = 0; ; i++) all.push(i)', /out of memory/],
  ['hoards Buffers', 'const all = []; for (;;) all.push(Buffer.alloc(2 ** 26, 1))', /out of memory/],
  ['throws from a timer', 'return new Promise(() => setTimeout(() => { throw new Error("mid") }, 5))', /mid/],
  ['throws after it answered', 'setTimeout(() => { throw new Error("late") }); return 1', /late/],
  ['exits after it answered', 'setTimeout(() => process.exit(2)); return 1', /process\.exit\(2\)/],
  ['leaves a rejection', 'Promise.reject(new Error("stray")); return 1', /stray/],
  ['returns NaN', 'return NaN', /the score NaN/],
  ['returns 1.5', 'return { score: 1.5, passed: true }', /the score 1\.5\. A score is a number from 0 to 1/],
  ['returns nothing', '', /returned undefined/],
  ['returns text', 'return "1"', /returned '1'/],
  ['returns no score', 'return { label: "x" }', /no score, passed or skip/],
  ['misspells a field', 'return { score: 1, pass: false }', /Did you mean "passed"/],
  ['returns a NaN metric', 'return { score: 1, metrics: { f1: NaN } }', /NaN as metrics\.f1/],
  ['returns a cycle', 'const metadata = {}; metadata.self = metadata; return { score: 1, metadata }', /circular/],
  ['returns a BigInt', 'return { score: 1, metadata: { n: 1n } }', /1n in its metadata/],
  ['returns too much', 'return { score: 1, explanation: "x".repeat(2e6) }', /more than 1000000 characters/],
];

const hangs: [name: string, body: string][] = [
  ['loops', 'for (;;);'],
  ['loops after an await', 'return Promise.resolve().then(() => { for (;;); })'],
  ['loops after it answered', 'setTimeout(() => { for (;;); }); return 1'],
  ['never resolves', 'return new Promise(() => {})'],
  [
    'answers only to its signal',
    'return new Promise((done) => signal.onabort = () => done(console.log("fired") ?? 1))',
  ],
];

const acts = [...faults, ...hangs].map(([name, body]) => `${JSON.stringify(name)}(signal) { ${body} }`);
const { score, logged } = hostOf({
  'unruly.mjs': `const acts = { ${acts.join(',\n')} };
    const pause = (ms, value) => new Promise((done) => setTimeout(done, ms, value));
    const evaluate = ({ output }, { signal }) => (output in acts ? acts[output](signal) : pause(1, 1));
    export default [
      ${evaluator('unruly', 'evaluate')},
      ${evaluator('hasty', 'timeoutMs: 1000, evaluate')},
      ${evaluator('calm', 'evaluate: () => pause(5, 1)')},
      ${evaluator('steady', 'timeoutMs: 1000, evaluate: () => pause(90, 1)')},
      ${evaluator('tardy', 'evaluate() { setTimeout(() => { throw new Error("far too late") }, 1500); return 1; }')},
    ];`,
});

async function expectOneError(kind: string, name: string, explanation: RegExp) {
  const outputs = Array.from({ length: 30 }, (_, at) => (at === 7 ? name : 'fine'));

  const [outcomes, bystanders] = await Promise.all([score(kind, outputs), score('calm', outputs)]);

  const error = { status: 'ERROR', explanation: expect.stringMatching(explanation) };
  expect(outcomes).toMatchObject(outputs.map((output) => (output === name ? error : { score: 1 })));
  expect(bystanders).toMatchObject(outputs.map(() => ({ score: 1 })));
}

test.each(faults)('an evaluator that %s costs one result', (name, _, cause) => expectOneError('unruly', name, cause));

test.each(hangs)('an evaluator that %s costs one result', (name) => expectOneError('hasty', name, /within 1000 ms/));

test('the signal fires when time is up', async () => {
  logged.length = 0;

  await score('hasty', ['answers only to its signal']);

  await vi.waitFor(() => expect(logged).toContain('fired'), 30_000);
});

test('the deadline is for each sample, not for the batch', async () => {
  expect(await score('steady', Array(40).fill('x'))).toMatchObject(Array(40).fill({ score: 1 }));
});

test('an error long after the answer is logged, and costs no other sample', async () => {
  await score('tardy', ['x']);

  expect(await score('steady', Array(40).fill('x'))).toMatchObject(Array(40).fill({ score: 1 }));
  await vi.waitFor(() => expect(logged.join()).toContain('far too late'), 30_000);
});
