import { expect, vi } from 'vitest';
import { test } from '../support/project.ts';

/** What happens once, between a check and the transaction that records it. */
const meanwhile = vi.hoisted(() => vi.fn());
vi.mock('../../src/features/releases/release-check.ts', async (load) => {
  const real = await load();
  async function checkRelease(...args) {
    const check = await real.checkRelease(...args);
    await meanwhile();
    return check;
  }
  return { ...real, checkRelease };
});

test('a decision is refused if what it read of either side changed before it was recorded', async ({
  api,
  project,
}) => {
  const { quality, run } = await project.yesNo(5);
  const [baselineId, experimentId] = [await run(0), await run(0)];
  const log = (id, name, value) => api.mutate('logExperimentMetrics', { experimentId: id, metrics: [{ name, value }] });
  const policy = 'regression: {}\nexperiment_metrics: {size: {max_increase: 0}}';
  const decideWhile = (change) => {
    meanwhile.mockImplementationOnce(change);
    return api.mutate('recordReleaseDecision', { experimentId, baselineId, policy }, '{ decision { passed } }');
  };

  for (const side of [baselineId, experimentId]) {
    await expect(decideWhile(() => project.score(side, [quality]))).rejects.toMatchObject({ code: 'CONFLICT' });
    await expect(decideWhile(() => log(side, 'size', 1))).rejects.toMatchObject({ code: 'CONFLICT' });
  }
  expect(await decideWhile(() => log(experimentId, 'ungated', 1))).toEqual({ decision: { passed: true } });
});

test('a decision is refused if a run of either side was deleted before it was recorded', async ({ api, project }) => {
  const { run } = await project.yesNo(5);
  for (const side of ['baselineId', 'experimentId']) {
    const input = { baselineId: await run(0), experimentId: await run(0), policy: 'regression: {}' };
    meanwhile.mockImplementationOnce(() =>
      api.mutate('deleteMetricRuns', { experimentId: input[side], name: 'quality' }),
    );
    await expect(api.mutate('recordReleaseDecision', input, '{ decision { passed } }')).rejects.toMatchObject({
      code: 'CONFLICT',
      message: expect.stringContaining('changed during the check'),
    });
  }
});
