import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import codeExec from '../../plugins/code-exec/index.ts';
import { createLogger } from '../../src/base/log.ts';
import { createPluginHost } from '../../src/plugin-host/host.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const run = (output, expectedOutput, config = {}) => testEvaluator(codeExec, { output, expectedOutput }, { config });
const pass = { status: 'SCORED', score: 1 };
const fail = (words) => ({ status: 'SCORED', score: 0, explanation: expect.stringContaining(words) });
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });
const fenced = (tag, code) => `\`\`\`${tag}\n${code}\n\`\`\`\n`;

const add = 'def add(a, b):\n    return a + b';
const check = 'assert add(1, 2) == 3';
const unittest = `import unittest\nclass T(unittest.TestCase):\n    def test(self): ${check}\nunittest.main()`;
const js = { language: 'javascript' };
const jsCheck = 'assert.equal(add(1, 2), 3)';
const nodeTest = `import test from 'node:test'; test('adds', async () => { await new Promise((go) => setTimeout(go, 20)); ${jsCheck} })`;
const early = fail('before the tests had finished');

test.each([
  ['passes right code', add, check, {}, pass],
  ['fails wrong code', add.replace('+', '-'), check, {}, fail('AssertionError')],
  [
    'calls tests that are only defined',
    add.replace('+', '-'),
    `def test_add():\n    ${check}`,
    {},
    fail('AssertionError'),
  ],
  [
    'runs a TestCase that nothing starts',
    add.replace('+', '-'),
    unittest.replace('unittest.main()', ''),
    {},
    fail('AssertionError'),
  ],
  ['fails what is no code', 'I cannot do that.', check, {}, fail('SyntaxError')],
  ['finds the fence of its language', `Run:\n${fenced('sh', 'ls')}Then:\n${fenced('py', add)}`, check, {}, pass],
  ['finds an indented fence', fenced('', add).replace(/^/gm, '  '), check, {}, pass],
  ['finds a fence left open', `\`\`\`python\n${add}`, check, {}, pass],
  ['takes another fence', fenced('py', 'x') + fenced('answer', add), check, { fence_language: 'answer' }, pass],
  [
    'puts setup first, and prefers its own tests',
    '    return a + b',
    'assert 0',
    { setup: 'def add(a, b):', tests: [check] },
    pass,
  ],
  ['fails code that exits with 0', 'import sys; sys.exit(0)', check, {}, early],
  ['fails code that exits when a test calls it', 'def add(a, b): raise SystemExit', check, {}, early],
  ['lets unittest exit', add, unittest, {}, pass],
  ['fails with unittest', add.replace('+', '-'), unittest, {}, fail('FAILED')],
  ['does not blame the code for broken tests', add, 'assert (', {}, error('never ran')],
  ['does not take a value for tests', add, '3', {}, error('not test code')],
  ['skips without tests', add, undefined, {}, { status: 'SKIPPED' }],
  ['passes JavaScript', 'export const add = (a, b) => a + b', jsCheck, js, pass],
  ['passes CommonJS', 'function add(a, b) { return a + b }\nmodule.exports = add', nodeTest, js, pass],
  ['fails wrong JavaScript', 'const add = () => 0', nodeTest, js, fail('status 1')],
  ['fails JavaScript that exits with 0', 'const add = () => process.exit(0)', nodeTest, js, early],
])('code_exec %s', async (_, output, tests, config, result) => {
  expect(await run(output, tests, config)).toMatchObject(result);
});

test('a missing interpreter is an ERROR', async () => {
  vi.stubEnv('PATH', join(tmpdir(), 'no-such-folder'));
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await run(add, check)).toMatchObject(error('Could not start python3'));
});

test('only the end of a flood of output is kept', async () => {
  const { explanation, metadata } = await run('print("x" * 20_000_000)', 'assert False');
  expect([explanation.length < 1_000, metadata.output.length]).toEqual([true, 4_000]);
});

/** Code that starts a child, says where both are, and never ends. */
function endless() {
  const folder = mkdtempSync(join(tmpdir(), 'code-exec-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const file = join(folder, 'report.json');
  const code = `const child = require('child_process').spawn('sleep', ['60'], { stdio: 'inherit' });
    require('fs').writeFileSync(${JSON.stringify(file)}, JSON.stringify({ pids: [process.pid, child.pid], cwd: process.cwd() }));`;
  return { code, report: () => JSON.parse(readFileSync(file, 'utf8')) };
}

function isRunning(pid) {
  try {
    process.kill(pid, 0);
    // In a container, nothing may collect an orphan that has ended.
    return !existsSync('/proc') || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

test('the deadline scores 0, ends the children too and leaves no folder', async () => {
  const { code, report } = endless();
  expect(await run(code, 'assert(true)', { ...js, timeout_s: 2 })).toMatchObject(fail('within 2 s'));
  await expect.poll(() => report().pids.filter(isRunning)).toEqual([]);
  expect(existsSync(report().cwd)).toBe(false);
});

test('cancelling ends the code and its children, and leaves no folder', async () => {
  const { code, report } = endless();
  const host = createPluginHost({ folders: [], threads: 1, log: createLogger('silent') });
  onTestFinished(host.close);
  const controller = new AbortController();
  const sample = { key: 'a', trial: 1, metadata: {}, tags: [], outputMetadata: {}, output: code };
  const config = { ...js, tests: 'assert(true)', timeout_s: 600 };
  const scoring = host.evaluate([{ kind: 'code_exec', config }], [sample], controller);
  const { pids, cwd } = await vi.waitFor(report, 20_000);

  controller.abort(new Error('cancelled'));

  await expect(scoring).rejects.toThrow('cancelled');
  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  await expect.poll(() => existsSync(cwd)).toBe(false);
});

test('the code does not outlive the plugin host', async () => {
  const { code, report } = endless();
  const host = createPluginHost({ folders: [], threads: 1, log: createLogger('silent') });
  const sample = { key: 'a', trial: 1, metadata: {}, tags: [], outputMetadata: {}, output: code };
  const scoring = host
    .evaluate([{ kind: 'code_exec', config: { ...js, tests: 'assert(true)', timeout_s: 60 } }], [sample])
    .catch(() => {});
  const { pids, cwd } = await vi.waitFor(report, 20_000);
  onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));

  await host.close();
  await scoring;

  await expect.poll(() => pids.filter(isRunning)).toEqual([]);
});
