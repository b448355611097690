import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const outcomes = ({ checks }) =>
  Object.fromEntries(Object.values(checks).map(({ name, status, actual }) => [name, [status, actual]]));
const log = (api, experimentId, values) =>
  api.mutate('logExperimentMetrics', {
    experimentId,
    metrics: Object.entries(values).map(([name, value]) => ({ name, value })),
  });

test('latency is the nearest-rank 95th percentile of the outputs, if enough of them report it', async ({ project }) => {
  const experiment = await (await project.yesNo(25)).run(0, (at) => (at < 20 ? { latencyMs: 100 * (at + 1) } : {}));
  const check = async (limit, more = 'min_coverage: 0.8') =>
    (await project.gate(experiment, `latency: {p95_max_ms: ${limit}}\n${more}`)).checks['latency.p95'];
  expect(await check(1900)).toMatchObject({
    status: 'PASSED',
    actual: 1900,
    reason: expect.stringContaining('over the 20 of 25 outputs that report it'),
  });
  expect((await check(1899)).status).toBe('FAILED');
  expect(await check(1900, '')).toMatchObject({ status: 'UNAVAILABLE', reason: expect.stringContaining('Only 80%') });
});

test('a failed or missing output with no latency fails the latency check', async ({ project }) => {
  const { dataset, run } = await project.yesNo(3);
  const status = async (experiment) =>
    (await project.gate(experiment, 'latency: {p95_max_ms: 100}')).checks['latency.p95'].status;

  expect(await status(await run(0, (at) => (at ? { latencyMs: 1 } : { error: 'timeout' })))).toBe('FAILED');
  expect(await status(await project.experiment(dataset, [{ itemKey: 'c0', output: 'yes', latencyMs: 1 }]))).toBe(
    'FAILED',
  );
  expect(await status(await run(0, (at) => ({ latencyMs: 1, error: at ? null : 'refused' })))).toBe('PASSED');
  expect(await status(await run(0))).toBe('UNAVAILABLE');
});

test('cost is the mean of a request, and an unknown cost is not a low one', async ({ project }) => {
  const { run } = await project.yesNo(4);
  const policy = 'cost: {max_per_request_usd: 0.15}';
  expect(outcomes(await project.gate(await run(0, (at) => ({ costUsd: at / 10 })), policy))).toEqual({
    'cost.max_per_request_usd': ['PASSED', expect.closeTo(0.15, 12)],
  });
  expect((await project.gate(await run(0, () => ({ costUsd: 0.16 })), policy)).passed).toBe(false);

  const partly = await run(0, (at) => (at ? { costUsd: 0.1 } : {}));
  expect(outcomes(await project.gate(partly, policy))).toEqual({ 'cost.max_per_request_usd': ['UNAVAILABLE', null] });
  expect((await project.gate(partly, `${policy}\nmin_coverage: 0.75`)).passed).toBe(true);
});

test('relative bounds report the change in percent, fail on any rise from 0, and need data on both sides', async ({
  project,
}) => {
  const { run } = await project.yesNo(5);
  const using = (latencyMs, costUsd) => run(0, () => ({ latencyMs, costUsd }));
  const gate = async (candidate, baseline) =>
    Object.values(
      outcomes(
        await project.gate(candidate, 'latency: {max_increase_pct: 25}\ncost: {max_increase_pct: 10}', baseline),
      ),
    );
  const [free, paid, silent] = [await using(100, 0), await using(125, 0.01), await run(0)];

  expect(
    Object.keys((await project.gate(paid, 'latency: {max_increase_pct: 0}\ncost: {max_increase_pct: 0}', free)).checks),
  ).toEqual(['latency.p95.max_increase_pct', 'cost.mean_per_request_usd.max_increase_pct']);
  expect(await gate(paid, free)).toEqual([
    ['PASSED', 25],
    ['FAILED', null],
  ]);
  expect(await gate(free, paid)).toEqual([
    ['PASSED', -20],
    ['PASSED', -100],
  ]);
  expect(await gate(await using(100, 0), free)).toEqual([
    ['PASSED', 0],
    ['PASSED', 0],
  ]);
  expect(await gate(await using(126, 0.0111), await using(100, 0.01))).toEqual([
    ['FAILED', 26],
    ['FAILED', expect.closeTo(11, 9)],
  ]);
  for (const sides of [
    [silent, paid],
    [paid, silent],
  ])
    expect(await gate(...sides)).toEqual(Array(2).fill(['UNAVAILABLE', null]));
  expect((await gate(await run(0, (at) => (at ? { latencyMs: 1 } : {})), paid))[0]).toEqual(['UNAVAILABLE', null]);
});

test('logged metrics take absolute and relative bounds, measured in the guarded direction', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(1);
  const [baseline, candidate] = [await run(0), await run(0)];
  await log(api, baseline, { 'app.error_rate': 0.02, recall: 0.8, zero: 0 });
  await log(api, candidate, { 'app.error_rate': 0.03, recall: 0.9, zero: 1, fresh: 1 });
  const policy = `experiment_metrics:
    app.error_rate: {max: 0.03, max_increase: 0.01, max_increase_pct: 49}
    recall: {min: 0.95, max_decrease: 0, max_decrease_pct: 0}
    zero: {max_increase_pct: 1000, max_decrease_pct: 0}
    fresh: {max_increase: 5}
    never: {min: 0}
    opengrade.error_rate: {max: 0}
    opengrade.latency_p95_ms: {max: 100}`;
  const near = (value) => expect.closeTo(value, 9);

  expect(outcomes(await project.gate(candidate, policy, baseline))).toEqual({
    'experiment_metrics.app.error_rate.max': ['PASSED', 0.03],
    'experiment_metrics.app.error_rate.max_increase': ['PASSED', near(0.01)],
    'experiment_metrics.app.error_rate.max_increase_pct': ['FAILED', near(50)],
    'experiment_metrics.recall.min': ['FAILED', 0.9],
    'experiment_metrics.recall.max_decrease': ['PASSED', near(-0.1)],
    'experiment_metrics.recall.max_decrease_pct': ['PASSED', near(-12.5)],
    'experiment_metrics.zero.max_increase_pct': ['FAILED', null],
    'experiment_metrics.zero.max_decrease_pct': ['PASSED', 0],
    'experiment_metrics.fresh.max_increase': ['UNAVAILABLE', null],
    'experiment_metrics.never.min': ['UNAVAILABLE', null],
    'experiment_metrics.opengrade.error_rate.max': ['PASSED', 0],
    'experiment_metrics.opengrade.latency_p95_ms.max': ['UNAVAILABLE', null],
  });
});

test('max_delta fails an improvement that is too small', async ({ project }) => {
  const { run } = await project.yesNo(40);
  expect(outcomes(await project.gate(await run(0), 'regression: {max_delta: 0.5}', await run(10)))).toEqual({
    'regression.quality.mean_score': ['FAILED', 0.25],
  });
});

test('allow_insufficient_n is a soft pass by itself, but still counts new failures', async ({ project }) => {
  const { run } = await project.yesNo(4);
  const [baseline, candidate] = [await run(0), await run(1)];
  expect(outcomes(await project.gate(candidate, 'regression: {allow_insufficient_n: true}', baseline))).toEqual({
    'regression.insufficient_n': ['PASSED', null],
  });
  expect(
    (await project.gate(candidate, 'regression: {allow_insufficient_n: true, max_new_failures: 0}', baseline)).passed,
  ).toBe(false);
});

test('too few items fail max_detectable_delta and non-inferiority, with what it would take', async ({ project }) => {
  const policy = 'regression: {max_detectable_delta: 0.05, non_inferiority_margin: 0.05}';
  const gate = async (count, text = policy) => {
    const { run } = await project.yesNo(count);
    return project.gate(await run(0), text, await run(0));
  };
  expect((await gate(20)).checks).toMatchObject({
    'regression.quality.mean_score': { status: 'PASSED' },
    'regression.quality.min_detectable_delta': {
      status: 'FAILED',
      reason: expect.stringContaining('About 150 items would do'),
    },
    'regression.quality.non_inferiority': { status: 'FAILED', actual: expect.closeTo(-0.126, 3), threshold: -0.05 },
  });
  expect((await gate(150)).passed).toBe(true);
  expect((await gate(20, 'regression: {}')).notes).toEqual([
    expect.stringContaining('a drop under 0.282 could easily go unseen'),
  ]);
});

test('new failures are counted even when as many were fixed, and are named', async ({ api, project }) => {
  const { run } = await project.yesNo(20);
  const [baseline, candidate] = [await run(0, (at) => (at >= 18 ? { output: 'no' } : {})), await run(2)];
  expect((await project.gate(candidate, 'regression: {max_new_failures: 2}', baseline)).passed).toBe(true);

  const fields = `releaseCheck(policy: "regression: {max_new_failures: {quality: 1}}", baselineId: "${baseline}") { checks { name status items { key } } }`;
  expect((await api.node(candidate, fields)).releaseCheck.checks).toEqual([
    { name: 'regression.quality.mean_score', status: 'PASSED', items: [] },
    { name: 'regression.quality.new_failures', status: 'FAILED', items: [{ key: 'c0' }, { key: 'c1' }] },
  ]);
});

test('a metric of latency is exempt from the stricter rules, but has its own minimum', async ({ project }) => {
  const { run } = await project.yesNo(5, () => ({ tags: ['critical'] }));
  const [baseline, candidate] = [
    await run(0, () => ({ latencyMs: 1 })),
    await run(0, (at) => ({ latencyMs: at ? 1 : 99 })),
  ];
  const latency = await project.evaluator('latency', 'latency', { max_ms: 10 });
  for (const experiment of [baseline, candidate]) await project.score(experiment, [latency]);

  const { checks, passed } = await project.gate(
    candidate,
    'latency: {min: 0.8}\ncritical:\nregression: {max_new_failures: 0}',
    baseline,
  );
  expect([passed, Object.keys(checks).filter((name) => name.includes('latency'))]).toEqual([
    true,
    ['latency.min', 'regression.latency.mean_score'],
  ]);
});

test('a critical item must pass every trial, however it is flagged', async ({ project }) => {
  const flags = [
    { metadata: { critical: true } },
    { metadata: { Critical: 'YES' } },
    { metadata: { critical: 1 } },
    { tags: ['critical'] },
    { metadata: { critical: 'no' } },
  ];
  const { dataset, quality } = await project.yesNo(5, (at) => flags[at]);
  const outputs = range(10).map((at) => ({
    itemKey: `c${at >> 1}`,
    trial: (at % 2) + 1,
    output: at % 2 ? 'no' : 'yes',
  }));
  const experiment = await project.experiment(dataset, outputs, { trials: 2 });
  await project.score(experiment, [quality]);

  expect(outcomes(await project.gate(experiment, 'critical: {}'))).toEqual({
    'critical.quality.failures': ['FAILED', 4],
  });
  expect((await project.gate(experiment, 'critical: {max_failures: 4, metrics: quality}')).passed).toBe(true);
  expect(outcomes(await project.gate(experiment, 'critical: {by: vital}'))).toEqual({
    'critical.vital.items': ['UNAVAILABLE', null],
  });
});

test('a critical item that could not be scored is unknown, whatever min_coverage allows', async ({ project }) => {
  const { dataset } = await project.yesNo(2, (at) => ({
    expectedOutput: at ? '1' : 'no number',
    metadata: { critical: true },
  }));
  const experiment = await project.experiment(
    dataset,
    range(2).map((at) => ({ itemKey: `c${at}`, output: '1' })),
  );
  await project.score(experiment, [await project.evaluator('sum', 'numeric')]);
  expect(outcomes(await project.gate(experiment, 'critical: {}\nmin_coverage: 0'))).toEqual({
    'critical.sum.failures': ['UNAVAILABLE', null],
  });
});

test('groups catch a broken slice under a good mean, and leave small groups unchecked', async ({ project }) => {
  const { run } = await project.yesNo(102, (at) => ({
    metadata: { topic: at < 10 ? 'billing' : at < 100 ? 'shipping' : 'rare' },
  }));
  const [baseline, candidate] = [await run(0, (at) => (at >= 10 && at < 18 ? { output: 'no' } : {})), await run(8)];
  const gate = await project.gate(candidate, 'quality: {min: 0.9}\nregression: {}\ngroups: {by: topic}', baseline);

  expect(Object.values(gate.checks).map(({ name, status }) => `${name} ${status}`)).toEqual([
    'quality.min PASSED',
    'regression.quality.mean_score PASSED',
    'groups.topic=billing.quality.min FAILED',
    'groups.topic=shipping.quality.min PASSED',
    'groups.topic=billing.regression.quality.mean_score FAILED',
    'groups.topic=shipping.regression.quality.mean_score PASSED',
  ]);
  expect(gate.notes).toContainEqual(expect.stringContaining('"rare"'));
  const floor = await project.gate(await run(1), 'groups: {by: topic, max_delta: -0.05}', await run(0));
  expect(floor.checks['groups.topic=billing.regression.quality.mean_score']).toMatchObject({
    status: 'FAILED',
    threshold: -0.05,
  });
});

test('groups that match nothing, or are all too small, do not pass', async ({ project }) => {
  const experiment = await (await project.yesNo(6, (at) => ({ metadata: { topic: at % 2 } }))).run(0);
  for (const by of ['topik', 'topic', 'tags']) {
    expect(await project.gate(experiment, `quality: {min: 1}\ngroups: {by: ${by}}`)).toMatchObject({
      passed: false,
      checks: { [`groups.${by}.items`]: { status: 'UNAVAILABLE' } },
    });
  }
});

test('every rule that compares needs a baseline, and every mistake is named', async ({ project }) => {
  const experiment = await (await project.yesNo(5)).run(0);
  for (const [policy, message] of [
    ['latency: {max_increase_pct: 1}', /latency.max_increase_pct needs a baseline/],
    ['cost: {max_increase_pct: 1}', /cost.max_increase_pct needs a baseline/],
    ['experiment_metrics: {f1: {max_decrease: 1}}', /experiment_metrics.f1.max_decrease needs a baseline/],
    ['groups: {by: topic, max_delta: 0}', /groups.max_delta needs a baseline/],
    ['latency: {}', /latency has no bound/],
    ['cost:', /cost has no bound/],
    ['cost: {max_increase_pct: -1}', /It must be at least 0/],
    ['latency: {p95_ms: 1}', /latency.p95_ms is not a known key/],
    ['experiment_metrics:\n  f1:\n    max_decreese: 1', /line 3: .*Did you mean "max_decrease"/],
    ['experiment_metrics: {f1: {min: 2, max: 1}}', /min above its max/],
    ['groups: {by: topic}', /nothing to repeat/],
    ['quality: {min: 1}\ngroups: {}', /groups.by is missing/],
    ['critcal: {max_failures: 0}', /Did you mean "critical"/],
    ['critical: {metrics: [qualty]}', /qualty is in critical.metrics.*Did you mean "quality"/],
    ['regression: {max_new_failures: 1.5}', /max_new_failures must be a whole number/],
  ]) {
    await expect(project.gate(experiment, policy)).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringMatching(message),
    });
  }
});

test('a critical item that every metric skipped is unknown, and one metric is enough to know it', async ({
  project,
}) => {
  const { run } = await project.yesNo(2, (at) => ({ tags: ['critical'], ...(at && { expectedOutput: null }) }));
  const experiment = await run(0);
  expect(outcomes(await project.gate(experiment, 'critical: {}'))).toEqual({
    'critical.quality.failures': ['PASSED', 0],
    'critical.critical.items': ['UNAVAILABLE', null],
  });

  await project.score(experiment, [await project.evaluator('polite', 'regex', { pattern: 'yes' })]);
  expect((await project.gate(experiment, 'critical: {}')).passed).toBe(true);
});
