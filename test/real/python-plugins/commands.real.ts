import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { packagePath } from '../../../src/base/package.ts';
import { programWith } from '../../docs/pages.ts';
import { commandLine } from '../../support/cli.ts';
import { createTestDatabase } from '../../support/database.ts';
import { folderWith } from '../../support/files.ts';
import { PYTHON, pytest } from './support.ts';

async function commandIn(cwd) {
  const { databaseUrl = '', dataDir, drop } = await createTestDatabase();
  onTestFinished(drop);
  const env = { DATABASE_URL: databaseUrl, EVALGRAPH_DATA: dataDir, EVALGRAPH_PYTHON: PYTHON, BOT_ANSWER: 'yes' };
  return commandLine({ cwd, env });
}

test("new plugins and the manual's pass their tests and score an experiment", async () => {
  const fromManual = (words) => programWith('docs/python-plugins.md', words, 'python');
  const cwd = folderWith({
    'cases.csv': 'id,input,output\na,Hi,Hello there\n',
    'policy.yaml': 'brief: {min: 1}\nkind: {min: 1}\nword_limit: {min: 1}\ncourtesy: {min: 1}',
    'evalgraph.yaml': `plugins: [evaluators]\njudge: {model: "mock:fixed", params: {text: {reason: Fine, courteous: true}}}`,
    'evaluators/word_limit_evaluator.py': fromManual('kind="word_limit"'),
    'evaluators/courtesy_evaluator.py': fromManual('kind="courtesy"'),
    'evaluators/test_courtesy_evaluator.py': fromManual('run_evaluator'),
  });
  const evalgraph = await commandIn(cwd);
  for (const args of ['brief', 'kind --type judge'])
    expect((await evalgraph(`plugin new ${args} --python`)).code).toBe(0);

  const run = await evalgraph(
    'run cases.csv cases.csv -e brief -e kind -e word_limit:max=2 -e courtesy --policy policy.yaml',
  );
  expect(run).toMatchObject({ code: 0, stdout: expect.stringContaining('kind made 1 call') });
  expect(await pytest(join(cwd, 'evaluators'))).toContain('4 passed');
});

test('the example gives the mean that sacreBLEU gives', async () => {
  const example = packagePath('examples/translation');
  const evalgraph = await commandIn(example);
  const [, command] = /^evalgraph (.+)$/m.exec(readFileSync(join(example, 'README.md'), 'utf8'));
  const { summary } = (await evalgraph(command, '--json')).json().experiments[0].runs[0];
  // From sacreBLEU's own command, with --sentence-level and --lowercase.
  expect(summary).toMatchObject({ scored: 6, errors: 0, mean: expect.closeTo(0.42964, 4) });
  expect(await pytest(join(example, 'plugins'))).toContain('3 passed');
});

const ARENA = {
  'bot.py': `
import asyncio, os, time
from words import shout

def answer(prompt, *, test_id, system):
    print("thinking")
    if test_id == "t1":
        os._exit(1)
    if test_id == "t2":
        time.sleep(600)
    return f"{shout(os.environ['BOT_ANSWER'])} {system}"

async def later(prompt, **details):
    await asyncio.sleep(0)
    return {"text": "no" if details["test_id"] == "t0" else details["reference"], "cost_usd": 0.002, "metrics": {"hops": 3}}
`,
  'words.py': 'shout = str.upper',
  'hooks.py': `
seen = open("seen.txt", "a")

def pre_request(request, test_case, model_key):
    assert request.prompt == test_case.input
    request.system = f"{request.system}/{test_case.id}"

def post_process(output, test_case, context):
    if test_case.id == "t3" and context.model_key == "later":
        return {"score": 0.5, "reason": None}
    return output.lower().replace(f" be brief/{test_case.id}", "")

def on_result(result):
    print(result.model_key, result.test_id, result.score, file=seen)
`,
  'scorers/tone.py': `
from agent_arena.scorers import Scorer, ScoreResult, extract_json, scorer

class Same(Scorer):
    name = "same"

    def score(self, output, reference, context):
        return ScoreResult(score=self.options["worth"] * (output == reference), metrics={"length": len(output)})

@scorer("starts", requires_reference=False)
def starts(output, reference, context):
    return output.startswith(context.params["with"]) and extract_json('It is {"a": 1}.') == {"a": 1}
`,
  'scorers/helper.py': 'raise SystemExit',
};

test("an arena runs Agent Arena's Python, and a crash or a hang costs one call", async () => {
  const tests = [0, 1, 2, 3].map((at) => ({ id: `t${at}`, input: 'Well?', reference: 'yes' }));
  const folder = folderWith({
    ...ARENA,
    'tests.yaml': JSON.stringify([...tests, { ...tests[0], id: 't4', eval_type: 'starts', params: { with: 'y' } }]),
    'config.yaml': JSON.stringify({
      targets: [
        { key: 'answer', run: 'bot.py:answer' },
        { key: 'later', run: 'bot:later' },
      ],
      defaults: { system: 'Be brief' },
      run: { retries: 0, timeout_s: 8, concurrency: 2 },
      hooks: Object.fromEntries(['pre_request', 'post_process', 'on_result'].map((name) => [name, `hooks.py:${name}`])),
      scorers: { default: 'same', options: { same: { worth: 1.0001 } } },
    }),
  });
  const evalgraph = await commandIn(folder);
  const run = await evalgraph('arena run --json');
  expect(run).toMatchObject({ code: 0, stderr: expect.stringContaining('thinking') });
  const of = Object.fromEntries(run.json().rankings.map((one) => [one.key, one]));
  expect(of).toMatchObject({
    answer: { accuracy: 1, reliability: 0.6 },
    later: { accuracy: 0.7, costPer1kCallsUsd: 2, metrics: expect.arrayContaining([{ name: 'hops', value: 3 }]) },
  });
  const seen = readFileSync(join(folder, 'seen.txt'), 'utf8').trim().split('\n');
  expect(seen).toHaveLength(10);
  expect(seen).toContain('later t3 0.5');
});

test("an output that a hook hands back is not taken for the hook's verdict", async () => {
  const folder = folderWith({
    'code.py': 'answer = lambda prompt: {"score": 1}\nsame = lambda output, case, context: output',
    'tests.yaml': '[{input: a, reference: b, eval_type: exact_match}]',
    'config.yaml': 'targets: [{run: "code.py:answer"}]\nhooks: {post_process: "code.py:same"}',
  });
  const run = await (await commandIn(folder))('arena run --json');
  expect(run.json().rankings).toMatchObject([{ accuracy: 0, reliability: 1 }]);
});

test('an arena that names a function which is not there is refused', async () => {
  const folder = folderWith({
    ...ARENA,
    'tests.yaml': '[{input: a, reference: b}]',
    'config.yaml': 'targets: [{run: "bot.py:answr"}]',
  });
  expect(await (await commandIn(folder))('arena validate')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('config.yaml, line 1: bot.py has no function answr.'),
  });
});
