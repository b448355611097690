import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pino } from 'pino';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reloadOnChange } from '../../../src/plugin-host/watch.ts';
import { programWith } from '../../docs/pages.ts';
import { folderOf, hostOf, hostWith, samplesOf, sessionWith } from '../../plugin-host/support.ts';
import { startModel } from '../../support/model.ts';
import { PYTHON, pythonPlugin, runPython } from './support.ts';

process.env.EVALGRAPH_PYTHON = PYTHON;
process.env.A_PROVIDER_KEY = 'sk-hidden';

/** Each output is a Python expression, and its value is the verdict. */
const IMPORTS = 'import asyncio, ctypes, multiprocessing, re, signal, subprocess, time, numpy as np';
const ASKS = `
import pydantic
class Opinion(pydantic.BaseModel):
    score: float = pydantic.Field(ge=0, le=1)
ask = lambda context, sample, step: context.judge(instructions=f"Step {step}.", data={"output": sample.output}, schema=Opinion)`;
const CONFIG = `
import pydantic
class Inner(pydantic.BaseModel):
    size: int = 1
class Config(pydantic.BaseModel):
    score: float = pydantic.Field(0.5, le=1)
    inner: Inner | None = None
    whole: bool = False`;

const { host, score, logged, folder } = hostOf(
  {
    'acts_evaluator.py': pythonPlugin('acts', 'return eval(sample.output)', {
      top: IMPORTS,
      options: 'timeout_ms=3000',
    }),
    'awaits_evaluator.py': pythonPlugin('awaits', 'await asyncio.sleep(0)\nreturn eval(sample.output)', {
      top: IMPORTS,
      head: 'async def evaluate(sample)',
    }),
    'batched_evaluator.py': pythonPlugin('batched', 'return np.array([eval(each.output) for each in samples])', {
      top: IMPORTS,
      head: 'def evaluate(samples)',
      options: 'batch_size=8, timeout_ms=3000, processes=1',
    }),
    'asks_evaluator.py':
      pythonPlugin('asks', 'return (ask(context, sample, 1).score + ask(context, sample, 2).score) / 2', {
        top: ASKS,
        options: 'uses=["judge"]',
      }) +
      pythonPlugin(
        'gathers',
        `first, second, vectors = await asyncio.gather(ask(context, sample, 1), ask(context, sample, 2), context.embed(["a", "b"]))
return (first.score + second.score) / len(vectors)`,
        { top: 'import asyncio', head: 'async def gathers(sample, context)', options: 'uses=["judge", "embed"]' },
      ),
    'configured_evaluator.py': pythonPlugin('configured', 'return context.config.score', {
      top: CONFIG,
      options: `config=Config, reads=lambda config: ["transcript"] * config.whole, config_warnings=lambda config: ["It is 0."] * (config.score == 0)`,
    }),
    'empty_evaluator.py': 'import evalgraph',
    'imports_evaluator.py': 'import evalgraph\nimport no_such_metric',
    'needs_evaluator.py': pythonPlugin('needs', 'return 1', { options: 'needs=["outptu"]' }),
    'sorts_evaluator.py': pythonPlugin(
      'sorts',
      'samples.sort(key=lambda each: each.output)\nreturn [float(each.output) for each in samples]',
      { head: 'def evaluate(samples)', options: 'batch_size=8' },
    ),
    'syntax_evaluator.py': 'import evalgraph\ndef (',
  },
  2,
);

test('a file that does not load says what to do', async () => {
  expect((await host.catalog()).problems.map(({ message }) => message)).toEqual([
    expect.stringContaining('declares no evaluator'),
    expect.stringMatching(/imports "no_such_metric".*-m pip install.*\n.*imports_evaluator.py", line 2/),
    expect.stringContaining('Evaluator 1 (needs): needs[0] must be one of'),
    expect.stringContaining('syntax_evaluator.py, line 2'),
  ]);
});

test.each([
  ['acts', '1 / 0', `raised ZeroDivisionError: division by zero\n  File "${folder}/acts_evaluator.py", line 7`],
  ['acts', 'sys.exit(4)', 'called sys.exit(4).'],
  ['acts', 'os._exit(0)', 'ended its process (exit code 0).'],
  ['acts', 'ctypes.string_at(0)', 'crashed its process (SIGSEGV).'],
  ['acts', 're.match("(a+)+$", "a" * 99 + "b")', 'did not finish within 3000 ms.'],
  ['acts', 'input()', 'raised EOFError'],
  ['awaits', 'sys.exit(4)', 'called sys.exit(4).'],
  ['awaits', '1 / 0', 'awaits_evaluator.py", line 8'],
  ['batched', '1 / 0', 'raised ZeroDivisionError'],
  ['batched', 'float("nan")', 'returned nan'],
  ['batched', 'ctypes.string_at(0)', 'crashed its process (SIGSEGV).'],
  ['batched', 'time.sleep(99)', 'did not finish within 3000 ms.'],
])('in %s, %s costs one result', async (kind, act, explanation) => {
  const outputs = Array(40).fill('0.5').with(13, act);
  const results = await score(kind, outputs);
  expect(results.map(({ score }) => score)).toEqual(outputs.map((output) => (output === act ? undefined : 0.5)));
  expect(results[13]).toMatchObject({ status: 'ERROR', explanation: expect.stringContaining(explanation) });
});

test('what a plugin prints, reads or starts leaves the protocol alone', async () => {
  const acts = [
    'sys.stdout.close() is None',
    'print("from Python", end="") is None',
    'ctypes.CDLL(None).write(1, b"from C", 6) == 6',
    'subprocess.run("echo from a program; cat", shell=True).returncode == 0',
    'sys.stdin.read() == "" and os.read(0, 9) == b""',
    '(pool := multiprocessing.Pool(1)).apply(abs, [-1]) == 1 and pool.terminate() is None',
    'os.kill(os.getpid(), signal.SIGTERM) is None',
    '"A_PROVIDER_KEY" not in os.environ',
    'len("é😀\u2028") == 3',
  ];
  expect(await score('acts', acts)).toMatchObject(acts.map(() => ({ passed: true })));
  await vi.waitFor(() => {
    for (const text of ['from Python', 'from C', 'from a program']) expect(logged.join()).toContain(text);
  });
});

test('a batch that is sorted in place keeps each verdict with its sample', async () => {
  const outputs = ['0.75', '0.5', '0.25'];
  expect(await score('sorts', outputs)).toMatchObject(outputs.map((output) => ({ score: Number(output) })));
});

test('a limit on processes holds however many threads there are', async () => {
  const results = await score(
    'batched',
    Array(64).fill('time.sleep(0.1) or os.getpid() / 2**32').fill('os.getpid() / 2**32', 8),
  );
  expect(new Set(results.map(({ score }) => score))).toEqual(new Set([expect.any(Number)]));
});

test("Python's reading of a verdict agrees with the server's", async () => {
  const verdicts = [
    ...['True', '0', '1.5', '-1', 'None', '"1"', '[1]', 'np.float32(0.5)', 'np.bool_(0)', 'np.nan', '{}', 'Verdict()'],
    ...['{"score": None, "passed": True}', '{"score": True}', '{"passed": 1}', '{"score": 1, "passed": False}'],
    ...['{"skip": ""}', 'Verdict(skip="No.")', '{"skip": "No.", "score": 1}', '{"score": 1, "label": 2}'],
    ...['{"score": 1, "metrics": {"a": "1"}}', '{"score": 1, "metrics": {"a": None}}', '{"score": 1, "metadata": []}'],
    'Verdict(passed=True, metrics={"a": np.int8(3)}, metadata={"b": np.ones(2)})',
  ];
  const script = `import json, sys, numpy as np\nfrom evalgraph.plugin import *
print(json.dumps([(result.status, result.score, result.passed) for result in map(read_verdict, map(eval, sys.argv[1:]))]))`;
  const served = (await score('acts', verdicts)).map(({ status, score = null, passed = null }) => [
    status,
    score,
    passed,
  ]);
  expect(served).toEqual(JSON.parse(await runPython(['-c', script, ...verdicts])));
  expect(served.filter(([status]) => status === 'SCORED')).toHaveLength(6);
});

test('a pydantic config is checked, filled in and followed', async () => {
  expect(await host.configure('configured', { score: 0, whole: true })).toMatchObject({
    reads: ['transcript'],
    warnings: ['It is 0.'],
  });
  expect(await host.resolveConfig('configured', {})).toEqual({ score: 0.5, whole: false });
  await expect(host.resolveConfig('configured', { score: 2, inner: { sise: 1 } })).rejects.toThrow(
    /config.inner.sise: there is no such setting. Did you mean "size".*config.score: Input should be less/s,
  );
  expect(await score('configured', ['a'], { score: 0.25 })).toMatchObject([{ score: 0.25 }]);
});

test.each(['asks', 'gathers'])(
  'in %s, samples wait for the judge together and a bad verdict is repaired',
  async (kind) => {
    let release;
    const together = new Promise((resolve) => {
      release = resolve;
    });
    const model = await startModel(async ({ name }, nth) => {
      if (model.inFlight === 4) release();
      await together;
      return { score: name === 'never' || (name === 'once' && nth === 1) ? 9 : 0.5 };
    });
    onTestFinished(model.close);
    const names = ['once', 'never', ...Array(30).keys()];
    const samples = samplesOf(names.map((name) => `CASE-${name}`));
    const [results] = await host.evaluate([{ kind, config: {}, session: sessionWith(model) }], samples);
    expect(results.map(({ score }) => score)).toEqual(names.map((name) => (name === 'never' ? undefined : 0.5)));
    expect(results[1].explanation).toContain('score: Input should be less than or equal to 1. It was asked twice.');
    expect(model.named('once')).toHaveLength(3);
  },
);

const WRAPPER = {
  'wraps_evaluator.py': pythonPlugin(
    'wraps',
    'from metrics.deep import late\nif sample.output == "exit":\n    os._exit(1)\nreturn early.SCORE + late.SCORE',
    { top: 'import early, numpy' },
  ),
  'early.py': 'SCORE = 0.25',
  'metrics/deep/late.py': 'from .values import SCORE',
  'metrics/deep/values.py': 'SCORE = 0.25',
  'unused.py': '',
};

test('the hash covers local modules wherever the folder is, and a scoring keeps the code that it began with', async () => {
  const { host, folder, own } = hostOf(WRAPPER, 1);
  const hashNow = async () => (await own())[0].sourceHash;
  const sourceHash = await hashNow();
  expect((await hostOf({ ...WRAPPER, 'unused.py': 'x = 1' }, 1).own())[0].sourceHash).toBe(sourceHash);

  onTestFinished(await reloadOnChange(host, pino({ level: 'silent' })));
  writeFileSync(join(folder, 'metrics/deep/values.py'), 'SCORE = 0.75');
  await vi.waitFor(async () => expect(await hashNow()).not.toBe(sourceHash), 60_000);
  const [latest] = await host.evaluate([{ kind: 'wraps', config: {} }], samplesOf(['a']));
  expect(latest).toMatchObject([{ score: 1 }]);

  rmSync(join(folder, 'early.py'));
  const [earlier] = await host.evaluate([{ kind: 'wraps', config: {}, sourceHash }], samplesOf(['exit', 'a']));
  expect(earlier).toMatchObject([{ status: 'ERROR' }, { score: 0.5 }]);
});

test('the hash tells apart modules of one name', async () => {
  const hashWith = async (good, bad) => {
    const plugin = pythonPlugin('named', 'return 1', { top: 'import good.rules, bad.rules' });
    const files = { 'named_evaluator.py': plugin, 'good/rules.py': good, 'bad/rules.py': bad };
    return (await hostOf(files, 1).own())[0].sourceHash;
  };
  expect(await hashWith('A = 1', 'A = 0')).not.toBe(await hashWith('A = 0', 'A = 1'));
});

test('local code that the hash missed gives no score until it is declared', async () => {
  const body = 'sys.path.append(os.path.dirname(__file__) + "/lib")\nimport metric\nreturn metric.SCORE';
  const { score, folder } = hostOf(
    {
      'missed_evaluator.py': pythonPlugin('missed', body),
      'declared_evaluator.py': pythonPlugin('declared', body, { options: 'files=["lib"]' }),
      'lib/metric.py': 'SCORE = 0.25',
    },
    1,
  );
  const refused = { status: 'ERROR', explanation: expect.stringContaining(`imported ${folder}/lib/metric.py`) };
  expect(await score('missed', ['a', 'b'])).toMatchObject([refused, refused]);
  expect(await score('declared', ['a'])).toMatchObject([{ score: 0.25 }]);
});

test('a plugin in a package imports its neighbours relatively, and leaves their evaluators to them', async () => {
  const inner = {
    'checks/__init__.py': '',
    'checks/a_evaluator.py': pythonPlugin('a', 'return 0.25'),
    'checks/b_evaluator.py': pythonPlugin('b', 'return 2 * other(sample, context)', {
      top: 'from .a_evaluator import evaluate as other',
    }),
  };
  const { host, score } = hostWith({ folders: [join(folderOf(inner), 'checks')] });
  expect((await host.catalog()).problems).toEqual([]);
  expect(await score('b', ['a'])).toMatchObject([{ score: 0.5 }]);
});

const GRANTED = {
  'granted_evaluator.py': pythonPlugin(
    'granted',
    `if sample.output == "raise":
    raise PermissionError(context.secrets["METRIC_KEY"])
if sample.output == "exit":
    os.abort()
print(context.secrets["METRIC_KEY"])
return Verdict(score=WEIGHT, metrics={"key": len(context.secrets["METRIC_KEY"])}, label=str(os.path.exists(sample.output)))`,
    {
      top: 'import numpy, pathlib\nWEIGHT = numpy.loadtxt(pathlib.Path(__file__).parent / "weight.txt")',
      options: 'secrets=["METRIC_KEY"], files=["weight.txt"]',
    },
  ),
  'weight.txt': '0.25',
  'shouts.plugin.json': '{ "command": ["node", "_shouts.mjs"] }',
  '_shouts.mjs': programWith('docs/python-plugins.md', 'createInterface'),
};

test.each([false, true])('secrets and declared files work, with isolated: %s', async (isolated) => {
  process.env.METRIC_KEY = 'a-made-up-key';
  const outside = folderOf({});
  const { folder, score, own, problems, logged } = hostOf(GRANTED, 1, { secrets: ['METRIC_KEY'], isolated });
  expect(await problems()).toEqual([]);
  const [{ sourceHash }] = await own();

  expect(await score('granted', ['raise', 'exit', outside])).toMatchObject([
    { explanation: expect.stringContaining('PermissionError: [secret METRIC_KEY]') },
    { explanation: expect.stringContaining('crashed its process (SIGABRT)') },
    { score: 0.25, metrics: { key: 13 }, label: isolated ? 'False' : 'True' },
  ]);
  await vi.waitFor(() => expect(logged).toContain('[secret METRIC_KEY]'));
  expect(await score('shouts', ['YES'])).toMatchObject([{ score: 1 }]);

  writeFileSync(join(folder, 'weight.txt'), '0.75');
  expect(await score('granted', ['a'])).toMatchObject([{ score: 0.75 }]);
  expect((await own())[0].sourceHash).not.toBe(sourceHash);
});
