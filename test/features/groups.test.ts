import { expect } from 'vitest';
import { commandFor } from '../support/cli.ts';
import { folderWith } from '../support/files.ts';
import { range, test } from '../support/project.ts';

const notPassed = ({ checks }) =>
  Object.values(checks)
    .filter(({ status }) => status !== 'PASSED')
    .map(({ name, status }) => `${name} ${status}`);

/** Groups `s0`, `s1`… of `size` items. `run` takes what is wrong, and optionally which items are covered. */
async function subjects(project, groups, size) {
  const all = range(groups * size);
  const { dataset, quality } = await project.yesNo(all.length, (at) => ({
    metadata: { subject: `s${Math.floor(at / size)}` },
  }));
  const run = async (isWrong = () => false, covers = () => true, fields = {}) => {
    const kept = all.filter(covers);
    const outputs = kept.map((at) => ({ itemKey: `c${at}`, output: isWrong(at) ? 'no' : 'yes' }));
    const selection = { keys: kept.map((at) => `c${at}`) };
    const experiment = await project.experiment(dataset, outputs, { selection, ...fields });
    await project.score(experiment, [quality]);
    return experiment;
  };
  return { dataset, run };
}

test('among many noisy groups a small drop is noted, and a broken group fails', async ({ project }) => {
  const { run } = await subjects(project, 57, 10);
  // From s2 on, one item of each group gets better and another worse.
  const baseline = await run((at) => at >= 20 && at % 10 === 0);
  const noisy = (broken) => run((at) => at < broken || (at >= 20 && at % 10 === 1));
  const gate = (candidate, more = '') =>
    project.gate(candidate, `regression: {}\ngroups: {by: subject${more}}`, baseline);
  const failure = ['groups.subject=s0.regression.quality.mean_score FAILED'];

  const slight = await noisy(4);
  expect(await gate(slight)).toMatchObject({
    passed: true,
    notes: expect.arrayContaining([expect.stringContaining('fell in "s0", which may be chance among 57 groups')]),
  });
  expect(notPassed(await gate(slight, ', adjust: none'))).toEqual(failure);
  expect(notPassed(await gate(slight, ', max_delta: -0.3'))).toEqual(failure);
  expect(notPassed(await gate(await noisy(8)))).toEqual(failure);
  // Where no item gets better, nothing suggests chance.
  expect(notPassed(await gate(await run((at) => at < 4 || (at >= 20 && at % 10 === 0))))).toContain(failure[0]);
});

test('a group that collapses fails, however small and among however many', async ({ project }) => {
  const { run } = await subjects(project, 200, 5);
  const baseline = await run((at) => at >= 5 && at % 5 === 0);
  const gate = await project.gate(await run((at) => at < 5), 'regression: {}\ngroups: {by: subject}', baseline);
  expect(notPassed(gate)).toEqual(['groups.subject=s0.regression.quality.mean_score FAILED']);
});

test('a group can have a min of its own, and one that cannot be checked does not pass', async ({ project }) => {
  const { run } = await subjects(project, 3, 4);
  const candidate = await run((at) => at < 2);
  const gate = (experiment, rule) => project.gate(experiment, `groups: {by: subject, ${rule}}`);
  const only = (group, min) => `overrides: {${group}: {min: {quality: ${min}}}}`;

  expect(notPassed(await gate(candidate, only('s0', 0.6)))).toEqual(['groups.subject=s0.quality.min FAILED']);
  expect(notPassed(await gate(candidate, 'min_items: 4, min: {quality: 1}'))).toEqual([
    'groups.subject=s0.quality.min FAILED',
  ]);
  expect((await gate(candidate, `min_items: 4, min: {quality: 1}, ${only('s0', 0.5)}`)).passed).toBe(true);
  expect((await gate(candidate, only('s00', 0))).checks['groups.subject=s00.quality.min']).toMatchObject({
    status: 'UNAVAILABLE',
    reason: 'No item is in the group "s00". Did you mean "s0"?',
  });
  for (const [from, min] of [
    [2, 0.6],
    [4, 0.6],
    [4, 0],
  ]) {
    const partial = await run(undefined, (at) => at >= from);
    expect(notPassed(await gate(partial, only('s0', min)))).toEqual(['groups.subject=s0.quality.min UNAVAILABLE']);
  }
  await project.evaluator('unused', 'contains');
  expect(notPassed(await gate(candidate, 'overrides: {s0: {min: {unused: 0}}}'))).toEqual([
    'groups.subject.unused.min UNAVAILABLE',
  ]);
  await expect(gate(candidate, 'overrides: {s0: {min: {qualty: 1}}}')).rejects.toThrow(/Did you mean "quality"/);
  await expect(gate(candidate, 'overrides: {s0: {}}')).rejects.toThrow(/groups.overrides.s0.min is missing/);
  await expect(gate(candidate, only('__proto__', 1))).rejects.toThrow(/__proto__/);
});

test('leaving out the items that would fail a group does not pass, unless the policy allows it', async ({
  project,
}) => {
  const { run } = await subjects(project, 6, 20);
  const baseline = await run();
  const gate = (candidate, more = '') =>
    project.gate(candidate, `quality: {min: 0.9}\nregression: {}\ngroups: {by: subject${more}}`, baseline);

  for (const from of [4, 18, 20]) {
    const candidate = await run(undefined, (at) => at >= from);
    expect(notPassed(await gate(candidate)).filter((check) => check.startsWith('groups.'))).toEqual([
      'groups.subject=s0.quality.min UNAVAILABLE',
      'groups.subject=s0.regression.quality.mean_score UNAVAILABLE',
    ]);
    const allowing = 'quality: {min: 0.9}\nregression: {}\nmin_overlap: 0.8\ngroups: {by: subject, min_overlap: 0}';
    expect((await project.gate(candidate, allowing, baseline)).passed).toBe(true);
  }
  // One item could not have failed the group.
  expect((await gate(await run(undefined, (at) => at >= 1))).passed).toBe(true);
});

test('skipping or editing the items of one group does not pass', async ({ project }) => {
  const { dataset, run } = await project.yesNo(60, (at) => ({ metadata: { subject: at < 6 ? 'rare' : 'usual' } }));
  const fast = await project.evaluator('fast', 'latency', { max_ms: 100 });
  const timed = async (from) => {
    const experiment = await run(0, (at) => (at >= from ? { latencyMs: 1 } : {}));
    await project.score(experiment, [fast]);
    return experiment;
  };
  const baseline = await timed(0);
  const policy = 'min_coverage: 0.8\nregression: {}\ngroups: {by: subject, min: {fast: 0.9}}';
  expect(notPassed(await project.gate(await timed(6), policy, baseline))).toEqual([
    'groups.subject=rare.fast.min UNAVAILABLE',
    'groups.subject=rare.regression.fast.mean_score UNAVAILABLE',
  ]);
  const named = 'groups: {by: subject, overrides: {rare: {min: {fast: 0.9}}}}';
  expect(notPassed(await project.gate(await timed(3), named))).toEqual(['groups.subject=rare.fast.min UNAVAILABLE']);

  await project.upsert(
    dataset,
    range(6).map((at) => ({ key: `c${at}`, metadata: { subject: 'usual' } })),
  );
  const edited = await project.gate(
    await timed(0),
    'regression: {}\ngroups: {by: subject, metrics: quality}',
    baseline,
  );
  expect(notPassed(edited)).toEqual(['groups.subject=rare.regression.quality.mean_score UNAVAILABLE']);
});

test('the API and the reports give the worst groups first, and a mistyped field is named', async ({ api, project }) => {
  const { run } = await subjects(project, 57, 6);
  const isWrong = (at) => at >= 336 || (at >= 180 && at < 182);
  const baseline = await run(undefined, undefined, { name: 'before' });
  const candidate = await run(isWrong, undefined, { name: 'after' });
  const ofRun = (args) => api.node(candidate, `runs { groups(${args}) { group } }`);
  const compared = (args) => api.node(candidate, `comparison(baselineId: "${baseline}") { groups(${args}) { group } }`);
  const worst = [{ group: 's56' }, { group: 's30' }];

  expect((await compared('by: "subject"')).comparison.groups).toHaveLength(57);
  expect((await compared('by: "subject", worst: 2')).comparison.groups).toEqual(worst);
  expect((await ofRun('by: "subject", worst: 2')).runs[0].groups).toEqual(worst);
  for (const ask of [ofRun, compared]) {
    await expect(ask('by: "subjct"')).rejects.toMatchObject({
      code: 'BAD_USER_INPUT',
      message: expect.stringContaining('"subjct". Did you mean "subject"?'),
    });
    await expect(ask('by: "subject", worst: 0')).rejects.toThrow(/at least 1/);
  }
  const mistyped = await project.gate(candidate, 'quality: {min: 0}\ngroups: {by: language}');
  expect(mistyped.checks['groups.language.items'].reason).toContain('The items have: "subject".');

  const evalgraph = commandFor(project, folderWith({ 'policy.yaml': 'regression: {}\ngroups: {by: subject}' }));
  const { stdout } = await evalgraph('check after --baseline before --policy policy.yaml --group-by subject');
  const checked = [...stdout.matchAll(/groups\.subject=(s\d+)/g)].map(([, group]) => group);
  expect([checked.length, ...checked.slice(0, 2)]).toEqual([10, 's56', 's30']);
  const listed = [...stdout.matchAll(/^quality +(s\d+)/gm)].map(([, group]) => group);
  expect([listed.length, ...listed.slice(0, 2)]).toEqual([10, 's56', 's30']);
});

test('more than 10,000 groups are refused', async ({ project }) => {
  const { run } = await project.yesNo(1, () => ({ metadata: { words: range(10_001) } }));
  await expect(project.gate(await run(0), 'quality: {min: 1}\ngroups: {by: words}')).rejects.toThrow(
    /10,001 groups, and the limit is 10,000/,
  );
});
