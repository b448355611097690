import { expect } from 'vitest';
import { conditions, instant } from '../../src/cli/trace-filter.ts';
import { commandFor } from '../support/cli.ts';
import { range, test } from '../support/project.ts';
import { sendTurns } from '../support/turns.ts';

test('production traffic is grouped, and its releases compared', async ({ project }) => {
  const turns = range(40).map((at) => ({
    release: at < 20 ? 'v1' : 'v2',
    user: `u${at}`,
    model: 'unlisted',
    cost: at === 39 ? undefined : 0.5,
    scores: { toxicity: at < 20 ? 0.125 : 0.875 },
  }));
  await sendTurns(project, turns);
  const evalgraph = commandFor(project);

  const groups = await evalgraph('groups --by release --from 1d --score toxicity --order score-mean');
  expect(groups.stdout).toMatch(/v2 +20 +0 .* \$9\.50\+ +0\.875 \[.*\] of 20\nv1 +20 .* \$10\.00 +0\.125/);

  const spans = await evalgraph('groups spans --by model,kind --where release=v1 --json');
  expect(spans.json()).toMatchObject([{ keys: ['unlisted', 'LLM'], count: 20, costUsd: 10 }]);

  const compared = await evalgraph('compare-releases v2 v1 --lower-is-better toxicity');
  expect(compared.stdout).toContain('v2 is worse than v1 on toxicity; see the warning on cost.');
});

test('a filter that could be misread is refused', () => {
  expect(instant('2026-03-29T14:00+02:00')).toBe('2026-03-29T12:00:00.000Z');
  for (const time of ['2026-02-30', '2026-03-29T14:00', '7', 'yesterday'])
    expect(() => instant(time)).toThrow(/Write a time/);
  expect(conditions('tag=b', conditions('tag=a'))).toEqual({ tags: ['a', 'b'] });
  expect(() => conditions('user=b', conditions('user=a'))).toThrow('Give user only once.');
  expect(() => conditions('relase=v1')).toThrow(/"release"/);
});
