import { expect } from 'vitest';
import { range, test } from '../support/project.ts';

const POLICY = 'quality: {min: 0.5}\nregression: {}';
const DECISION = 'passed promotedAlias policySource checks { name status } metrics { name status delta } runs { id }';

const decide = async (api, experimentId, fields = {}) =>
  (
    await api.mutate(
      'recordReleaseDecision',
      { experimentId, policy: POLICY, baselineAlias: 'main', promote: 'main', ...fields },
      `{ decision { id notes ${DECISION} } }`,
    )
  ).decision;
const mainOf = async ({ api, id }) =>
  (await api.node(id, 'experimentAlias(name: "main") { experiment { id } }')).experimentAlias?.experiment.id;

test('the alias moves on a pass and only then, and both outcomes are kept', async ({ api, project }) => {
  const { run } = await project.yesNo(30);
  const [first, bad, good] = [await run(2), await run(12), await run(0)];

  expect(await decide(api, first, { withoutBaseline: 'SKIP' })).toMatchObject({
    passed: true,
    notes: ['Not checked, because the alias "main" is not set: regression.'],
  });
  expect([await decide(api, bad), await mainOf(project)]).toMatchObject([
    { passed: false, promotedAlias: null },
    first,
  ]);
  expect([await decide(api, good), await mainOf(project)]).toMatchObject([
    { passed: true, promotedAlias: 'main' },
    good,
  ]);
  expect(
    (await api.node(project.id, 'releaseDecisions { nodes { passed } }')).releaseDecisions.nodes.map(
      ({ passed }) => passed,
    ),
  ).toEqual([true, false, true]);
});

test('a missing baseline is an error, or a failed check when one is required', async ({ api, project }) => {
  const experiment = await (await project.yesNo(5)).run(0);
  await expect(decide(api, experiment)).rejects.toThrow(/regression needs a baseline, but the alias "main" is not set/);
  expect((await decide(api, experiment, { withoutBaseline: 'FAIL' })).checks[0]).toEqual({
    name: 'baseline.required',
    status: 'FAILED',
  });
  expect((await decide(api, experiment, { withoutBaseline: 'SKIP', policy: 'regression: {}' })).passed).toBe(false);
  expect(await mainOf(project)).toBeUndefined();
});

test('a decision keeps its evidence when the experiment is scored again, and keeps what it rests on', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(10);
  const [baselineId, candidate] = [await run(0), await run(8)];
  const { id, notes: _, ...recorded } = await decide(api, candidate, { baselineAlias: null, baselineId });
  await project.score(candidate, [await project.evaluator('quality', 'regex', { pattern: '.' })]);

  expect(recorded).toMatchObject({
    policySource: POLICY,
    metrics: [{ name: 'quality', status: 'REGRESSION', delta: -0.8 }],
    runs: [{}, {}],
  });
  expect(await api.node(id, DECISION)).toEqual(recorded);
  await expect(api.act('deleteExperiment', baselineId)).rejects.toMatchObject({
    code: 'CONFLICT',
    message: expect.stringMatching(/1 release decision \(as the baseline\)/),
  });
  await api.act('deleteReleaseDecision', id);
  await api.act('deleteExperiment', baselineId);
});

test('a stored policy is checked when saved, versioned, and kept by the decisions that used it', async ({
  api,
  project,
}) => {
  const experiment = await (await project.yesNo(10)).run(2);
  const save = (source) => api.mutate('createReleasePolicy', { projectId: project.id, name: 'release', source });
  await expect(save('regresion: {}')).rejects.toThrow(/Did you mean "regression"/);
  const lenient = await save('quality: {min: 0.5}');
  await save('quality: {min: 0.9}');

  const check = `check(experimentId: "${experiment}") { passed }`;
  expect(
    await api.node(
      project.id,
      `latest: releasePolicy(name: "release") { ${check} } first: releasePolicy(name: "release", version: 1) { ${check} }`,
    ),
  ).toEqual({
    latest: { check: { passed: false } },
    first: { check: { passed: true } },
  });
  await decide(api, experiment, { policy: null, policyId: lenient.id });
  await expect(api.act('deleteReleasePolicy', lenient.id)).rejects.toMatchObject({ code: 'CONFLICT' });
  await api.act('deleteProject', project.id);
});

test('of pipelines that promote at once, each winner was checked against the one before it', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(5);
  await decide(api, await run(0), { withoutBaseline: 'SKIP' });
  const candidates = [];
  for (const _ of range(4)) candidates.push(await run(0));

  const outcomes = await Promise.allSettled(candidates.map((candidate) => decide(api, candidate)));
  expect(outcomes.every(({ status, reason }) => status === 'fulfilled' || reason.code === 'CONFLICT')).toBe(true);
  const { nodes } = (await api.node(project.id, 'releaseDecisions { nodes { experiment { id } baseline { id } } }'))
    .releaseDecisions;
  expect(nodes.length).toBeGreaterThan(1);
  expect(nodes.slice(0, -1).map(({ baseline }) => baseline.id)).toEqual(
    nodes.slice(1).map(({ experiment }) => experiment.id),
  );
});

test('only an unset alias is skipped: one on another dataset blocks the gate', async ({ api, project }) => {
  await decide(api, await (await project.yesNo(5)).run(0), { withoutBaseline: 'SKIP' });
  const elsewhere = await (await project.yesNo(5)).run(0);

  expect(await decide(api, elsewhere, { withoutBaseline: 'SKIP' })).toMatchObject({
    passed: false,
    checks: [{ name: 'baseline.dataset', status: 'UNAVAILABLE' }, { name: 'quality.min' }],
  });
  await expect(decide(api, elsewhere, { withoutBaseline: 'SKIP', baselineAlias: null })).rejects.toThrow(
    /needs a baseline/,
  );
});

test('an experiment is its own baseline only through an alias that points at it', async ({ api, project }) => {
  const experiment = await (await project.yesNo(5)).run(0);
  expect((await project.gate(experiment, POLICY, experiment)).checks['baseline.distinct'].status).toBe('UNAVAILABLE');

  await decide(api, experiment, { withoutBaseline: 'SKIP' });
  expect((await decide(api, experiment)).passed).toBe(true);
});

test('a promotion on a check against anything but the alias says so, and respects where it was expected', async ({
  api,
  project,
}) => {
  const { run } = await project.yesNo(10);
  const [shipped, bad, next] = [
    await run(0, undefined, { name: 'shipped' }),
    await run(5, undefined, { name: 'bad' }),
    await run(1, undefined, { name: 'next' }),
  ];
  await api.mutate('setExperimentAlias', { name: 'main', experimentId: shipped });
  const warningOf = async (baseline) =>
    (await api.node(next, `promotionWarning(alias: "main", baselineId: "${baseline}")`)).promotionWarning;
  const warning =
    'This check is against "bad", while "main" points at "shipped". "next" may be worse than what it replaces.';
  expect([await warningOf(shipped), await warningOf(bad)]).toEqual([null, warning]);

  const against = { baselineAlias: null, baselineId: bad };
  for (const expectedExperimentId of [bad, null])
    await expect(decide(api, next, { ...against, expectedExperimentId })).rejects.toThrow(/has moved meanwhile/);
  expect(await mainOf(project)).toBe(shipped);
  expect((await decide(api, next, { ...against, expectedExperimentId: shipped })).notes).toEqual([warning]);
});
