import fc from 'fast-check';
import { expect } from 'vitest';
import { stringify } from 'yaml';
import { range, test } from '../support/project.ts';

const ITEMS = 20;
const isCritical = (at) => at % 5 === 0;

const rules = fc.record(
  {
    quality: fc.record({ min: fc.nat(ITEMS).map((right) => right / ITEMS) }),
    latency: fc.record({ p95_max_ms: fc.integer({ min: 17, max: 21 }) }),
    critical: fc.record({ max_failures: fc.nat(3) }),
    regression: fc.record({ max_new_failures: fc.nat(6) }),
  },
  { requiredKeys: [] },
);

/** What each rule should say of a run whose first `wrong` answers are wrong, worked out by counting. */
function modelOf({ quality, latency, critical, regression }, wrong, wrongBefore) {
  const newFailures = Math.max(wrong - wrongBefore, 0);
  return {
    ...(quality && { 'quality.min': (ITEMS - wrong) / ITEMS >= quality.min }),
    ...(latency && { 'latency.p95': latency.p95_max_ms >= 19 }),
    ...(critical && { 'critical.quality.failures': range(wrong).filter(isCritical).length <= critical.max_failures }),
    ...(regression && {
      // Nine losses and no win are far beyond chance, and two are well within it.
      'regression.quality.mean_score': newFailures <= 2,
      'regression.quality.new_failures': newFailures <= regression.max_new_failures,
    }),
  };
}

test('any mix of rules gives the checks that counting gives, and passes only if all of them do', async ({
  project,
}) => {
  const { run } = await project.yesNo(ITEMS, (at) => ({ metadata: { critical: isCritical(at) } }));
  const runs = [];
  for (const wrong of [0, 2, 11]) runs.push({ wrong, id: await run(wrong, (at) => ({ latencyMs: at + 1 })) });

  const property = fc.asyncProperty(
    rules.filter((policy) => Object.keys(policy).length > 0),
    fc.shuffledSubarray(runs, { minLength: 2, maxLength: 2 }),
    fc.constantFrom(JSON.stringify, stringify),
    async (policy, [candidate, baseline], write) => {
      const { passed, checks } = await project.gate(candidate.id, write(policy), baseline.id);
      const expected = Object.entries(modelOf(policy, candidate.wrong, baseline.wrong));
      expect(Object.fromEntries(Object.values(checks).map(({ name, status }) => [name, status]))).toEqual(
        Object.fromEntries(expected.map(([name, holds]) => [name, holds ? 'PASSED' : 'FAILED'])),
      );
      expect(passed).toBe(expected.every(([, holds]) => holds));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 40 });
});
