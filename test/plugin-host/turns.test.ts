import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { RecentUse } from '../../src/base/recent-use.ts';
import { SlotShares } from '../../src/jobs/slot-shares.ts';
import { StallGuard } from '../../src/plugin-host/stall-guard.ts';
import { evaluator, hostOf, samplesOf } from './support.ts';

const { host, logged } = hostOf(
  {
    'p.mjs': `import { z } from 'evalgraph/plugin';
      const say = (text) => new Promise((done) => process.stdout.write(text, done));
      const spin = async () => { await say('spinning'); for (;;); };
      const obey = (signal) => new Promise((done) => signal.onabort = () => done(1));
      export default [
        ${evaluator('patient', `timeoutMs: 3600000, evaluate: ({ output }) => output === 'spin' ? spin() : 1`)},
        ${evaluator('slow', `evaluate: () => new Promise((done) => setTimeout(done, 120, 1))`)},
        ${evaluator('picky', `config: z.object({ spin: z.boolean().default(false) }).refine((config) => !config.spin || spin()), evaluate: () => 1`)},
        ${evaluator('hasty', `timeoutMs: 200, evaluate: ({ output }, { signal }) => output === 'hang' ? obey(signal) : 1`)},
        ${evaluator('crashing', 'evaluate: () => process.reallyExit(1)')},
      ];`,
  },
  1,
);

const score = async (projectId, kind, outputs, { signal, runKey } = {}) =>
  (await host.forProject(projectId).evaluate([{ kind, config: {}, runKey }], samplesOf(outputs), { signal }))[0];
const statusesOf = (outcomes) => outcomes.map(({ status }) => status);
const untilSpinning = () => vi.waitFor(() => expect(logged.splice(0)).toContain('spinning'), 60_000);

test("a project's many slow calls do not outvote another's one", async () => {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  let finished = 0;
  for (let call = 0; call < 30; call++)
    score(1, 'slow', ['x'], controller).then(
      () => finished++,
      () => {},
    );

  await score(2, 'slow', ['x', 'x']);

  expect(finished).toBeLessThan(10);
});

describe('a run that keeps stalling', () => {
  test('is halted across calls, with the cause and the remedy, and no score', async () => {
    const first = await score(1, 'hasty', Array(3).fill('hang'), { runKey: 'a' });
    const second = await score(1, 'hasty', Array(40).fill('hang'), { runKey: 'a' });

    expect(statusesOf(first)).toEqual(Array(3).fill('ERROR'));
    expect(new Set(statusesOf(second))).toEqual(new Set(['ERROR', 'HALTED']));
    expect(await score(1, 'hasty', ['fine'], { runKey: 'a' })).toEqual([
      { status: 'HALTED', explanation: expect.stringMatching(/hasty timed out.*within 200 ms.*timeoutMs/) },
    ]);
    expect(await score(1, 'hasty', ['fine'], { runKey: 'b' })).toMatchObject([{ score: 1 }]);
  });

  test('is halted when it crashes its thread', async () => {
    const halted = (await score(1, 'crashing', Array(20).fill('x'))).filter(({ status }) => status === 'HALTED');

    expect(halted).toHaveLength(15);
    expect(halted[0].explanation).toMatch(/stopped its thread.*Fix the plugin/);
  });

  test('is not one that starts with a few slow items', async () => {
    const outcomes = await score(1, 'hasty', [...Array(6).fill('hang'), ...Array(20).fill('fine')]);

    expect(statusesOf(outcomes)).toEqual([...Array(6).fill('ERROR'), ...Array(20).fill('SCORED')]);
  });

  const stall = { fault: 'did not finish within 1 ms.', durationMs: 1 };
  const fine = { value: 1, durationMs: 1 };
  test.each([
    ['every trial of two items', false, (at) => [`${at % 2}`, stall]],
    ['one item in ten', false, (at) => [`${at}`, at % 10 ? fine : stall]],
    ['none, though all throw', false, (at) => [`${at}`, { fault: 'threw 1', durationMs: 1 }]],
    ['one item in three', true, (at) => [`${at}`, at % 3 ? fine : stall]],
    ['the last 25 items', true, (at) => [`${at}`, at < 975 ? fine : stall]],
  ])('of 1,000 samples, with stalls in %s: halted is %s', (_, halted, sampleAt) => {
    const guard = new StallGuard({ kind: 'p', timeoutMs: 1 });

    for (let at = 0; at < 1000; at++) guard.record(...sampleAt(at));

    expect(guard.signal.aborted).toBe(halted);
  });
});

test("a stuck sample holds up neither another project's samples nor any config check", async () => {
  const controller = new AbortController();
  onTestFinished(() => controller.abort());
  score(1, 'patient', ['spin', 'spin'], controller).catch(() => {});
  await untilSpinning();

  expect(await score(2, 'patient', ['x'])).toMatchObject([{ score: 1 }]);
  expect(await host.forProject(1).resolveConfig('picky', {})).toEqual({ spin: false });
});

test('a config whose check hangs holds up no other project', async () => {
  let ended = false;
  for (let check = 0; check < 5; check++)
    host
      .forProject(1)
      .resolveConfig('picky', { spin: true })
      .catch(() => {
        ended = true;
      });
  await untilSpinning();

  expect(await host.forProject(2).resolveConfig('picky', {})).toEqual({ spin: false });
  expect(await score(2, 'patient', ['x'])).toMatchObject([{ score: 1 }]);
  expect(ended).toBe(false);
});

describe('job slots', () => {
  test('one project gets all the regular ones, and two get half each', () => {
    const shares = new SlotShares(4);
    const held = [1, 2, 3].map(() => shares.hold('a'));
    expect(shares.refused()).toEqual([]);
    held.push(shares.hold('a'));
    expect(shares.refused()).toEqual(['a']);

    shares.hold('b');
    for (const release of held.slice(2)) release();

    expect(shares.refused()).toEqual(['a']);
  });

  test('the last one is kept from a project that has had much time of late', () => {
    let now = 0;
    const shares = new SlotShares(2, new RecentUse(() => now));
    for (const project of ['a', 'b', 'c', 'd']) shares.hold(project);
    const release = shares.hold('heavy');
    now += 30_000;
    release();
    expect(shares.refused()).toContain('heavy');

    now += 30_000;

    expect(shares.refused()).not.toContain('heavy');
  });
});
