// What is unknown never passes, and what is fine is not blocked.
import { expect } from 'vitest';
import { folderWith } from '../support/files.ts';
import { range, testWith } from '../support/project.ts';

const PLUGINS = {
  'worst.mjs': `export default {
    kind: 'worst', version: '1', description: 'The lowest score, with errors taken for passes.',
    evaluateRun: (items) => Math.min(...structuredClone(items.map(({ results }) => results.picky?.score ?? 1))),
  };`,
  'picky.mjs': `export default {
    kind: 'picky', version: '1', description: 'Does what the output says.',
    evaluate({ output }) {
      if (output === 'error') throw new Error('no');
      return output === 'skip' ? { skip: 'told to' } : output === 'yes';
    },
  };`,
};
const test = testWith(() => ({ pluginFolders: [folderWith(PLUGINS)] }));

/** A scored experiment on the items at `positions`, which answer "yes" unless `fields` says otherwise. */
async function runOn(project, dataset, evaluators, positions, fields = () => ({})) {
  const outputs = positions.map((at) => ({ itemKey: `c${at}`, output: 'yes', ...fields(at) }));
  const experiment = await project.experiment(dataset, outputs, {
    selection: { keys: outputs.map(({ itemKey }) => itemKey) },
  });
  if (evaluators.length > 0) await project.score(experiment, evaluators);
  return experiment;
}
const blocking = ({ checks }) =>
  Object.values(checks).flatMap(({ name, status }) => (status === 'PASSED' ? [] : `${name} ${status}`));
const archive = (api, datasetId, positions) =>
  api.mutate('archiveDatasetItems', { datasetId, keys: positions.map((at) => `c${at}`) }, '{ __typename }');

test('latency and cost are compared on the shared items, and need enough of them', async ({ project }) => {
  const { dataset } = await project.yesNo(20);
  const run = (count, times) =>
    runOn(project, dataset, [], range(count), (at) => {
      const amount = (at < 16 ? 1 : 20) * times;
      return { latencyMs: amount, costUsd: amount };
    });
  const baseline = await run(20, 1);
  for (const [policy, name] of [
    ['latency: {max_increase_pct: 5}', 'latency.p95.max_increase_pct'],
    ['cost: {max_increase_pct: 5}', 'cost.mean_per_request_usd.max_increase_pct'],
    [
      'experiment_metrics: {opengrade.latency_p95_ms: {max_increase_pct: 5}}',
      'experiment_metrics.opengrade.latency_p95_ms.max_increase_pct',
    ],
  ]) {
    const gate = async (candidate, more = '') => project.gate(await candidate, `${policy}\n${more}`, baseline);
    expect((await gate(run(16, 4))).checks[name]).toMatchObject({ status: 'FAILED', actual: 300 });
    expect(blocking(await gate(run(15, 1)))).toEqual(['regression.overlap UNAVAILABLE']);
    expect((await gate(run(15, 1), 'min_overlap: 0.75')).passed).toBe(true);
    // Slow items that only the candidate has are no rise.
    expect((await project.gate(baseline, policy, await run(16, 1))).passed).toBe(true);
  }
});

test('items that the baseline never answered do not hide a drop on the others', async ({ project }) => {
  const { dataset, quality, run } = await project.yesNo(60, (at) => ({ metadata: { topic: at < 50 ? 'old' : 'new' } }));
  const baselineOf = async (outputs, fields = {}) => {
    const experiment = await project.experiment(dataset, outputs, fields);
    await project.score(experiment, [quality]);
    return experiment;
  };
  const answers = (count) => range(count).map((at) => ({ itemKey: `c${at}`, output: 'yes' }));
  const partial = await baselineOf(answers(40));
  const [same, worse] = [await run(0), await run(12)];

  const hidden = await project.gate(worse, 'regression: {}', partial);
  expect(blocking(hidden)).toEqual(['baseline.outputs UNAVAILABLE']);
  expect(hidden.checks['baseline.outputs'].reason).toMatch(/20 of the 60 items.*-0\.300.*12 worse, 0 better/);
  expect(blocking(await project.gate(worse, 'groups: {by: topic, max_delta: -0.1}', partial))).toEqual([
    'baseline.outputs UNAVAILABLE',
  ]);
  const check = `releaseCheck(policy: "{regression: {}, groups: {by: topic}}", baselineId: "${partial}") { headline }`;
  const { releaseCheck } = await project.api.node(same, check);
  expect(releaseCheck.headline).toMatch(/^Gate passed.*the baseline lacks an output for: 20 of the 60 items$/);
  expect(await project.gate(worse, 'quality: {min: 0.8}', partial)).toMatchObject({ passed: true, notes: [] });

  // A trial that was never run halves the baseline's scores.
  const oneTrial = await baselineOf(answers(60), { trials: 2 });
  expect(blocking(await project.gate(worse, 'regression: {}', oneTrial))).toEqual(['baseline.outputs UNAVAILABLE']);
  // A failure is known, so mending it is a true gain.
  const failures = range(60)
    .slice(40)
    .map((at) => ({ itemKey: `c${at}`, error: 'refused' }));
  const failing = await baselineOf([...answers(40), ...failures]);
  expect((await project.gate(worse, 'regression: {}', failing)).passed).toBe(true);
});

test('outputs that fail for free do not hide that the others got dearer', async ({ project }) => {
  const { dataset } = await project.yesNo(10);
  const run = (fields) => runOn(project, dataset, [], range(10), fields);
  const baseline = await run(() => ({ costUsd: 1 }));
  const candidate = await run((at) => (at < 5 ? { error: 'refused', costUsd: 0 } : { costUsd: 2 }));
  const { checks } = await project.gate(candidate, 'cost: {max_per_request_usd: 1, max_increase_pct: 0}', baseline);
  expect(Object.values(checks).map(({ status, actual }) => `${status} ${actual}`)).toEqual(['FAILED 2', 'FAILED 100']);
  const broken = await run(() => ({ error: 'refused', latencyMs: 1 }));
  expect(blocking(await project.gate(broken, 'latency: {p95_max_ms: 10}'))).toEqual(['latency.p95 UNAVAILABLE']);
});

test('a critical item that is left out has no verdict, and only a few may be retired at once', async ({
  api,
  project,
}) => {
  const { dataset, quality } = await project.yesNo(30, (at) => ({ metadata: { critical: at < 5 } }));
  const from = (first) => runOn(project, dataset, [quality], range(30).slice(first));
  const baseline = await from(0);
  const gate = async (first, policy = 'critical: {}') => project.gate(await from(first), policy, baseline);

  expect(blocking(await gate(1, 'critical: {}\nmin_overlap: 0'))).toEqual(['critical.quality.failures UNAVAILABLE']);
  expect((await gate(1, 'critical: {max_failures: 1}')).passed).toBe(true);
  await archive(api, dataset, [0]);
  expect(await gate(1)).toMatchObject({
    passed: true,
    notes: expect.arrayContaining([expect.stringContaining('1 is archived')]),
  });
  await archive(api, dataset, [1, 2, 3]);
  expect(blocking(await gate(4))).toEqual(['critical.critical.overlap UNAVAILABLE']);
  expect((await gate(4, 'critical: {}\nmin_overlap: 0.2')).passed).toBe(true);
});

test("a run evaluator's figure needs the coverage of the metrics that it read, and of no others", async ({
  project,
}) => {
  const { dataset, quality } = await project.yesNo(10);
  const picky = await project.evaluator('picky', 'picky');
  const worst = await project.evaluator('worst', 'worst');
  const unread = await project.evaluator('unread', 'numeric');
  const run = (evaluators, output = () => 'yes') =>
    runOn(project, dataset, [...evaluators, worst], range(10), (at) => ({ output: output(at) }));
  const policy = 'experiment_metrics: {worst: {min: 0.9}}';
  const check = async (experiment, more = '', baseline?) =>
    (await project.gate(experiment, `${policy}\n${more}`, baseline)).checks['experiment_metrics.worst.min'];

  // `numeric` has an error for each of these items.
  const sound = await run([picky, unread]);
  expect((await check(sound)).status).toBe('PASSED');
  const oneError = await run([picky], (at) => (at ? 'yes' : 'error'));
  expect((await check(oneError)).reason).toMatch(/computed from picky, which covered 90%/);
  expect((await check(oneError, 'min_coverage: 0.9')).status).toBe('PASSED');
  expect((await check(await run([picky], () => 'error'), 'min_coverage: 0')).status).toBe('UNAVAILABLE');
  expect((await check(await run([quality]))).status).toBe('UNAVAILABLE');
  expect((await check(await run([picky], (at) => (at ? 'yes' : 'skip')), '', sound)).status).toBe('UNAVAILABLE');
  expect((await project.gate(sound, 'experiment_metrics: {worst: {max_decrease: 0}}', oneError)).passed).toBe(false);
});

test('a minimum is not met by skipping, leaving out or editing what the baseline scored', async ({ project }) => {
  const { dataset, quality, run } = await project.yesNo(10);
  const picky = await project.evaluator('picky', 'picky');
  const baseline = await runOn(project, dataset, [quality, picky], range(10));
  const skipping = await runOn(project, dataset, [picky], range(10), (at) => (at ? { output: 'skip' } : {}));
  expect(blocking(await project.gate(skipping, 'picky: {min: 1}', baseline))).toEqual(['picky.min UNAVAILABLE']);
  expect((await project.gate(skipping, 'picky: {min: 1}')).checks['picky.min'].reason).toContain('1 of 10 outputs');

  const passes = async (candidate) => (await project.gate(await candidate, 'quality: {min: 1}', baseline)).passed;
  const edit = (fields) =>
    project.upsert(
      dataset,
      range(9).map((at) => ({ key: `c${at}`, input: 'edited', ...fields })),
    );
  expect(await passes(runOn(project, dataset, [quality], [0]))).toBe(false);
  await edit({ expectedOutput: 'yes' });
  expect(await passes(run(0))).toBe(true);
  await edit({ expectedOutput: null });
  expect(await passes(run(0))).toBe(false);
});

test('a metric that is 0 throughout is no evidence, but does not block one that is', async ({ project }) => {
  const { run } = await project.yesNo(30);
  const baseline = await run(30);
  const candidate = await run(30);
  expect((await project.compare(candidate, baseline)).quality).toMatchObject({
    status: 'UNAVAILABLE',
    explanation: expect.stringContaining('every item scores 0 on both sides'),
  });
  for (const policy of ['regression: {}', 'regression: {}\nquality: {min: 0}'])
    expect(blocking(await project.gate(candidate, policy, baseline))).toEqual(['regression.answers UNAVAILABLE']);
  expect((await project.gate(await run(29), 'regression: {}', baseline)).passed).toBe(true);

  const saysNo = await project.evaluator('says_no', 'regex', { pattern: 'no' });
  for (const side of [baseline, candidate]) await project.score(side, [saysNo]);
  expect(await project.gate(candidate, 'regression: {}', baseline)).toMatchObject({
    passed: true,
    notes: expect.arrayContaining(['quality is no evidence: every item scores 0 on both sides.']),
  });
});

test('a test that no outcome could fail is unavailable', async ({ project }) => {
  const holm = 'regression: {adjust: holm}';
  const { run: ofFive } = await project.yesNo(5);
  for (const wrong of [5, 0])
    expect(blocking(await project.gate(await ofFive(wrong), holm, await ofFive(0)))).toEqual([
      'regression.quality.mean_score UNAVAILABLE',
    ]);

  const { run } = await project.yesNo(40);
  const allWrong = await run(40);
  expect(blocking(await project.gate(allWrong, holm, await run(34)))).toEqual(['regression.quality.mean_score FAILED']);
  expect(blocking(await project.gate(allWrong, holm, await run(35)))).toEqual([
    'regression.quality.mean_score UNAVAILABLE',
  ]);
  expect((await project.gate(await run(5), holm, await run(0))).passed).toBe(true);
  // Losing all three right answers of forty leaves 0 inside the interval.
  expect(blocking(await project.gate(allWrong, 'regression: {}', await run(37)))).toEqual([
    'regression.answers UNAVAILABLE',
  ]);
});

test('regression.metrics and regression.exclude choose what is gated, and never choose nothing', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(10);
  const baseline = await run(0);
  const candidate = await run(0);
  await project.score(baseline, [await project.evaluator('tried', 'contains')]);
  await project.evaluator('unused', 'contains');
  const gate = (rule) => project.gate(candidate, `regression: {${rule}}`, baseline);

  expect(blocking(await gate(''))).toEqual(['regression.tried.mean_score UNAVAILABLE']);
  for (const rule of ['metrics: [quality]', 'exclude: tried']) {
    expect(await gate(rule)).toMatchObject({
      passed: true,
      notes: expect.arrayContaining([
        expect.stringMatching(/^tried is not checked for regression: it is .*in regression\./),
      ]),
    });
  }
  expect(blocking(await gate('exclude: [quality, tried]'))).toEqual(['regression.answers UNAVAILABLE']);
  expect(blocking(await gate('metrics: [quality, unused]'))).toEqual(['regression.unused.mean_score UNAVAILABLE']);
  await expect(gate('metrics: [qualty]')).rejects.toThrow(/in regression.metrics.*Did you mean "quality"/);
  await expect(gate('exclude: [tryed]')).rejects.toThrow(/in regression.exclude.*Did you mean "tried"/);
  await expect(gate('metrics: []')).rejects.toMatchObject({ code: 'BAD_USER_INPUT' });
  await expect(gate('metrics: quality, exclude: tried')).rejects.toThrow(/not both/);
  // A run checks its policy against the metrics that it is about to score.
  expect(await api.request('{ validatePolicy(policy: "regression: {exclude: tried}", metrics: ["quality"]) }')).toBe(
    true,
  );
});

test('leaving out items that could fail needs the consent of the policy, and a pass says so', async ({
  api,
  project,
}) => {
  const { dataset, quality, run } = await project.yesNo(40);
  const baseline = await run(0);
  const without = (count) => runOn(project, dataset, [quality], range(40).slice(count));
  const partial = await without(8);
  const almostWhole = await without(1);
  for (const policy of ['regression: {}', 'quality: {min: 0.9}', 'regression: {max_new_failures: 1}']) {
    expect(blocking(await project.gate(partial, policy, baseline))).toEqual(['regression.overlap UNAVAILABLE']);
    expect((await project.gate(partial, `${policy}\nmin_overlap: 0.8`, baseline)).passed).toBe(true);
    expect((await project.gate(almostWhole, policy, baseline)).passed).toBe(true);
  }

  await archive(api, dataset, range(8));
  const check = `releaseCheck(policy: "regression: {}", baselineId: "${baseline}") { headline }`;
  const { releaseCheck } = await api.node(await without(8), check);
  expect(releaseCheck.headline).toMatch(/^Gate passed.*not compared: 8 of the baseline's 40 items$/);
});

test('slow items that turn into quick failures do not pass a policy of latency alone', async ({ project }) => {
  const { dataset } = await project.yesNo(20);
  const failing = (count) =>
    runOn(project, dataset, [], range(20), (at) =>
      at < count ? { error: 'refused', latencyMs: 1 } : { latencyMs: 100 },
    );
  const baseline = await failing(0);
  const one = await failing(1);
  const many = await failing(4);
  for (const latency of ['latency: {p95_max_ms: 100}', 'latency: {max_increase_pct: 0}']) {
    expect(blocking(await project.gate(many, latency, baseline))).toEqual([expect.stringContaining('UNAVAILABLE')]);
    expect(await project.gate(one, latency, baseline)).toMatchObject({
      passed: true,
      notes: [expect.stringContaining('1 output failed')],
    });
    expect((await project.gate(await failing(4), latency, many)).passed).toBe(true);
    const allowed = `${latency}\nexperiment_metrics: {opengrade.error_rate: {max: 0.2}}`;
    expect((await project.gate(many, allowed, baseline)).passed).toBe(true);
  }
});

test('a metric that only the baseline has names the way out', async ({ project }) => {
  const { dataset, quality, run } = await project.yesNo(6);
  const baseline = await runOn(project, dataset, [quality, await project.evaluator('picky', 'picky')], range(6));
  const { checks } = await project.gate(await run(0), 'regression: {}', baseline);
  expect(checks['regression.picky.mean_score'].reason).toContain('regression.exclude');
});
