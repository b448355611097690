import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const REGRESSION = 'regression.quality.mean_score';

/** Ten items scored by `numeric`, whose expected output can make it fail or skip. */
async function numericRun(project, expected, outputs = range(10)) {
  const dataset = await project.dataset(
    range(10).map((at) => ({ key: `c${at}`, input: at, expectedOutput: expected(at) })),
  );
  const evaluator = await project.evaluator('sum', 'numeric');
  return async () => {
    const experiment = await project.experiment(
      dataset,
      outputs.map((at) => ({ itemKey: `c${at}`, output: '1' })),
    );
    await project.score(experiment, [evaluator]);
    return experiment;
  };
}

test('a minimum is inclusive, whatever floating point makes of the mean', async ({ project }) => {
  const experiment = await (await project.yesNo(10, () => ({ weight: 0.1 }))).run(2);
  expect((await project.gate(experiment, 'quality: {min: 0.8}')).passed).toBe(true);
  expect(await project.gate(experiment, 'quality:\n  min: 0.8001')).toMatchObject({
    passed: false,
    checks: {
      'quality.min': {
        status: 'FAILED',
        threshold: 0.8001,
        reason: 'The mean of quality is 0.800, below the minimum of 0.8001.',
      },
    },
  });
});

test('a failed minimum names the items below it, lowest first, and a passed one names none', async ({ project }) => {
  const outputs = { near: 'abcx', right: 'abcd', far: 'axxx' };
  const keys = Object.keys(outputs);
  const experiment = await project.experiment(
    await project.dataset(keys.map((key) => ({ key, input: key, expectedOutput: 'abcd' }))),
    keys.map((itemKey) => ({ itemKey, output: outputs[itemKey] })),
  );
  await project.score(experiment, [await project.evaluator('close', 'levenshtein')]);
  const named = async (min) => {
    const fields = `releaseCheck(policy: "close: {min: ${min}}") { checks { items { key } } }`;
    return (await project.api.node(experiment, fields)).releaseCheck.checks[0].items.map(({ key }) => key);
  };

  expect(await named(0.8)).toEqual(['far', 'near']);
  expect(await named(0.75)).toEqual(['far']);
  expect(await named(0.5)).toEqual([]);
});

test('a bare regression rule gates on the interval, and max_delta adds a floor', async ({ project }) => {
  const { run } = await project.yesNo(40);
  const [baseline, slightly, clearly] = [await run(0), await run(1), await run(10)];

  expect((await project.gate(slightly, 'regression: {}', baseline)).passed).toBe(true);
  expect((await project.gate(clearly, 'regression:', baseline)).checks[REGRESSION]).toMatchObject({
    status: 'FAILED',
    actual: -0.25,
  });
  expect((await project.gate(slightly, 'regression: {max_delta: -0.025}', baseline)).passed).toBe(true);
  expect((await project.gate(slightly, 'regression: {max_delta: -0.02}', baseline)).checks[REGRESSION].status).toBe(
    'FAILED',
  );
});

test('an evaluator error blocks the gate unless min_coverage allows for it', async ({ project }) => {
  const run = await numericRun(project, (at) => (at === 0 ? 'no number' : '1'));
  const [baseline, candidate] = [await run(), await run()];
  const policy = 'sum: {min: 0.5}\nregression: {}';

  const { passed, checks } = await project.gate(candidate, policy, baseline);
  expect([passed, checks['sum.min'].status, checks['regression.sum.mean_score'].status]).toEqual([
    false,
    'UNAVAILABLE',
    'UNAVAILABLE',
  ]);
  expect(checks['sum.min'].reason).toMatch(/covers 90% .* because of 1 evaluator error; min_coverage asks for 100%/);
  expect((await project.gate(candidate, `${policy}\nmin_coverage: 0.9`, baseline)).passed).toBe(true);
});

test('a candidate cannot pass by no longer reporting what a metric needs', async ({ project }) => {
  const { run } = await project.yesNo(10);
  const speed = await project.evaluator('speed', 'latency', { max_ms: 100 });
  const [baseline, candidate] = [
    await run(0, () => ({ latencyMs: 50 })),
    await run(0, (at) => (at < 7 ? { latencyMs: 50 } : {})),
  ];
  await project.score(baseline, [speed]);
  const check = async () =>
    (await project.gate(candidate, 'regression: {}', baseline)).checks['regression.speed.mean_score'];

  expect(await check()).toMatchObject({
    status: 'UNAVAILABLE',
    reason: expect.stringContaining('has not been scored on speed'),
  });
  await project.score(candidate, [speed]);
  expect(await check()).toMatchObject({
    status: 'UNAVAILABLE',
    reason: expect.stringContaining('3 skips where the baseline has a score'),
  });
});

test('a metric that skipped everything on both sides is reported and not gated, and alone passes nothing', async ({
  project,
}) => {
  const run = await numericRun(project, () => null, range(9));
  const [baseline, candidate] = [await run(), await run()];
  expect(await project.gate(candidate, 'regression: {}', baseline)).toEqual({
    passed: false,
    checks: { 'regression.answers': expect.objectContaining({ status: 'UNAVAILABLE' }) },
    notes: [
      'sum is not checked for regression: it skipped every item on both sides.',
      expect.stringContaining('lacks an output for 1 of the 10 items'),
    ],
  });
});

test('too few pairs are unknown unless the policy allows them', async ({ project }) => {
  const { run } = await project.yesNo(4);
  const [baseline, candidate] = [await run(0), await run(0)];
  expect((await project.gate(candidate, 'regression: {}', baseline)).checks[REGRESSION].status).toBe('UNAVAILABLE');
  expect(
    (await project.gate(candidate, 'quality: {min: 1}\nregression: {allow_insufficient_n: true}', baseline)).passed,
  ).toBe(true);
});

test('an unscored baseline, a stale run and a metric that was not run are all unavailable', async ({ project }) => {
  const { dataset, run } = await project.yesNo(10);
  const candidate = await run(0);
  await project.evaluator('unused', 'contains');
  await project.record(candidate, [{ itemKey: 'c0', costUsd: 1 }]);
  const { checks } = await project.gate(
    candidate,
    'quality: {min: 0}\nunused: {min: 0}\nregression: {}',
    await project.experiment(dataset),
  );
  expect(Object.values(checks).map(({ name, status }) => `${name} ${status}`)).toEqual([
    'quality.min UNAVAILABLE',
    'unused.min UNAVAILABLE',
    'regression UNAVAILABLE',
  ]);
});

test('a policy as Windows saves it reads like a clean one', async ({ project }) => {
  const experiment = await (await project.yesNo(5)).run(0);
  expect((await project.gate(experiment, '\uFEFF---\r\n# Release rules\r\nquality:\r\n  min: 1\r\n')).passed).toBe(
    true,
  );
});

test('a bad policy is an error that names the line and the cause', async ({ project }) => {
  const experiment = await (await project.yesNo(5)).run(0);
  for (const [policy, message] of [
    ['quality:\n  minimum: 0.5', /line 2: quality.minimum is not a known key. Did you mean "min"\?/],
    ['quality: {min: 1}\nregresion: {}', /line 2: regresion is not a known key. Did you mean "regression"\?/],
    ['qualty: {min: 1}', /line 1: qualty is neither .* Did you mean "quality"\?/],
    ['regression: {max_detla: -0.1}', /regression.max_detla is not a known key. Did you mean "max_delta"\?/],
    ['quality: {min: 80}', /quality.min is 80. It must be at most 1/],
    ['quality: {min: true}', /quality.min must be a number, but is true/],
    ['quality:\n  min: 0,8', /quality.min must be a number, but is the text "0,8"/],
    ['exact_match.min: 0.8', /line 1: .* "exact_match: {min: 0.8}"/],
    ['regression.max_delta: -0.1', /"regression: {max_delta: -0.1}"/],
    ['experiment_metrics.app.f1.min: 1', /"experiment_metrics: {app.f1: {min: 1}}"/],
    ['quality: 0.8', /quality must be a block/],
    ['quality: {min: 1}\nquality: {min: 0}', /line 2: the key "quality" appears twice/],
    ['min_coverage: 0.5', /has no rule/],
    ['', /must be YAML with a block for each rule/],
    ['regression: {}', /regression needs a baseline/],
  ]) {
    await expect(project.gate(experiment, policy)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringMatching(message),
    });
  }
});

test('fixing a crash on an item that the evaluator skips passes', async ({ project }) => {
  const { run } = await project.yesNo(10, (at) => (at ? {} : { expectedOutput: null }));
  const baseline = await run(0, (at) => (at ? {} : { output: null, error: 'crashed' }));
  expect((await project.gate(await run(0), 'regression: {}', baseline)).passed).toBe(true);
});

test('allow_insufficient_n does not excuse having no pairs at all', async ({ project }) => {
  const { dataset, run } = await project.yesNo(1);
  const baseline = await run(0);
  await project.upsert(dataset, [{ key: 'c0', input: 'edited', expectedOutput: 'yes' }]);
  const candidate = await run(1);
  const { checks } = await project.gate(candidate, 'regression: {allow_insufficient_n: true}', baseline);
  expect(checks[REGRESSION].status).toBe('UNAVAILABLE');
});

test('editing the items that broke does not hide a regression', async ({ project }) => {
  const { dataset, run } = await project.yesNo(40);
  const baseline = await run(0);
  const editAndBreak = async (count) => {
    await project.upsert(
      dataset,
      range(count).map((at) => ({ key: `c${at}`, input: at, expectedOutput: 'yes', tags: ['edited'] })),
    );
    return run(count);
  };
  const overlap = async (candidate, policy = 'regression: {}') => {
    const { passed, checks } = await project.gate(candidate, policy, baseline);
    return { passed, ...checks['regression.overlap'] };
  };

  expect(await overlap(await run(0))).toEqual({ passed: true });
  expect(await overlap(await editAndBreak(8))).toMatchObject({ passed: true, status: 'PASSED', actual: 0.8 });
  const candidate = await editAndBreak(35);
  expect(await overlap(candidate)).toMatchObject({
    passed: false,
    status: 'UNAVAILABLE',
    reason: expect.stringMatching(/Only 12.5% of the 40 items .* 35 changed.* lower min_overlap/),
  });
  expect((await overlap(candidate, 'groups: {by: tags, max_delta: 0}')).status).toBe('UNAVAILABLE');
  expect((await overlap(candidate, 'regression: {min_overlap: 0.1}')).passed).toBe(true);
});

test('latency cannot stand in for metrics of quality that judged nothing', async ({ project }) => {
  const { dataset } = await project.yesNo(10);
  const speed = await project.evaluator('speed', 'latency', { max_ms: 100 });
  const gate = async (evaluators?) => {
    const sides = [];
    for (const output of ['no', 'yes']) {
      const outputs = range(10).map((at) => ({ itemKey: `c${at}`, output, latencyMs: 1 }));
      sides.push(await project.experiment(dataset, outputs));
      await project.score(sides.at(-1), evaluators);
    }
    return project.gate(sides[0], 'regression: {}', sides[1]);
  };

  expect(await gate()).toMatchObject({
    passed: false,
    checks: { 'regression.answers': { status: 'UNAVAILABLE', reason: expect.stringContaining('Choose evaluators') } },
  });
  expect((await gate([speed])).passed).toBe(true);
});

test('a metric that scored no item of the baseline is not gated, unless the policy names it', async ({ project }) => {
  const { run } = await project.yesNo(5);
  const [baseline, candidate] = [await run(0), await run(0)];
  // The default set's judges have no model here.
  for (const side of [baseline, candidate]) await project.score(side);
  expect((await project.gate(candidate, 'regression: {}', baseline)).passed).toBe(true);

  await project.score(candidate, [await project.evaluator('correctness', 'contains')]);
  expect(await project.gate(candidate, 'regression: {}', baseline)).toMatchObject({
    passed: true,
    notes: expect.arrayContaining([expect.stringMatching(/^correctness is not checked .* could not run/)]),
  });
  const { checks } = await project.gate(candidate, 'regression: {metrics: [quality, correctness]}', baseline);
  expect(checks['regression.correctness.mean_score']).toMatchObject({
    status: 'UNAVAILABLE',
    reason: expect.stringContaining('could not run'),
  });
});
