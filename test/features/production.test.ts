import { expect } from 'vitest';
import { clusterOf, compareUnpaired } from '../../src/stats/unpaired.ts';
import { byName, range, test } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';
import { sendTurns } from '../support/turns.ts';

const SAMPLE = '{ traces unknown clusters }';
const FIELDS = `headline status notes ranAtDifferentTimes baseline { traces } candidate { traces } report { text data }
  metrics { name status explanation warnings betterWhen baselineMean candidateMean delta interval { low high } pValue adjustedPValue
    baseline ${SAMPLE} candidate ${SAMPLE} }`;

async function compare({ api, id }, args = '', sides = 'baseline: { release: "v1" }, candidate: { release: "v2" }') {
  const { productionComparison } = await api.node(id, `productionComparison(${sides} ${args}) { ${FIELDS} }`);
  return { ...productionComparison, metrics: byName(productionComparison.metrics) };
}

/** `count` turns of each release, each from a user of its own. */
const sendReleases = (project, count, turnOf) =>
  sendTurns(
    project,
    ['v1', 'v2'].flatMap((release) =>
      range(count).map((at) => ({ release, user: `${release}-${at}`, at, ...turnOf(release === 'v2', at) })),
    ),
  );

test('a worse release is a regression, in the words and the table of an experiment', async ({ project }) => {
  await sendReleases(project, 40, (isNew, at) => ({
    ms: (isNew ? 500 : 1_000) + at,
    cost: 0.01,
    scores: { helpful: at >= (isNew ? 24 : 4) },
  }));
  const { headline, status, metrics, report, ranAtDifferentTimes, notes } = await compare(project);

  expect({ headline, status }).toEqual({ headline: 'v2 is worse than v1 on helpful.', status: 'REGRESSION' });
  expect(metrics.helpful).toMatchObject({ baselineMean: expect.closeTo(0.9), delta: -0.5 });
  expect(metrics.helpful.adjustedPValue).toBeCloseTo(3 * metrics.helpful.pValue, 12);
  expect(metrics.latency).toMatchObject({ status: 'IMPROVED', explanation: 'improved: fell by 49%' });
  expect(metrics['error rate'].explanation).toMatch(/^no clear change; a rise of 0\.06\d is not ruled out$/);
  expect(metrics.cost).toMatchObject({ status: 'UNCHANGED', candidateMean: expect.closeTo(0.01) });
  expect(report.text).toMatch(/helpful +40, 40 +0\.900 +0\.400 +-0\.500 .* regression/);
  expect(report.data.production.headline).toBe(headline);
  expect(ranAtDifferentTimes).toBe(false);
  expect(notes).toEqual([expect.stringContaining('no randomised trial')]);

  const ofFailures = await compare(project, 'filter: { score: { passed: false } }');
  expect(ofFailures.notes[0]).toContain('says nothing of either side as a whole');
});

test("the database's sums give what the values themselves do, with users on both sides and traces with none", async ({
  project,
}) => {
  const turns = range(150).map((at) => ({
    release: (at * 7) % 5 < 2 ? 'v1' : 'v2',
    user: at < 110 ? `u${(at * at) % 47}` : undefined,
    session: at < 130 ? `s${at % 9}` : undefined,
    ms: 100 + ((at * 37) % 101) + ((at * at) % 47) * 5,
  }));
  await sendTurns(project, turns);

  for (const [clusterBy, keyOf] of Object.entries({
    USER: (t) => t.user ?? t.session ?? t,
    SESSION: (t) => t.session ?? t,
  })) {
    const valuesOf = (key, release) =>
      turns.filter((t) => keyOf(t) === key && t.release === release).map(({ ms }) => ms);
    const clusters = [...new Set(turns.map(keyOf))].map((key) => clusterOf(valuesOf(key, 'v1'), valuesOf(key, 'v2')));
    const { test: expected } = compareUnpaired(clusters, false);
    const { metrics, notes } = await compare(project, `clusterBy: ${clusterBy}`);
    expect(metrics.latency.interval.low).toBeCloseTo(expected.interval.low, 6);
    expect(metrics.latency.pValue).toBeCloseTo(expected.pValue, 6);
    expect(notes.join()).toContain('20 traces counted as independent');
  }
});

test('too little traffic is never "no change"', async ({ project }) => {
  expect(await compare(project)).toMatchObject({
    status: 'UNAVAILABLE',
    notes: ['There are no traces of v1.', 'There are no traces of v2.'],
  });

  await sendReleases(project, 30, (_, at) => ({
    user: `u${at % 3}`,
    session: `s${at}`,
    scores: at < 2 ? { rare: true } : {},
  }));
  const few = await compare(project);
  expect(few).toMatchObject({
    status: 'INSUFFICIENT_N',
    headline: 'There is too little traffic to compare v2 with v1.',
  });
  expect(few.metrics.latency).toMatchObject({
    interval: null,
    pValue: null,
    explanation: expect.stringContaining('only 3 users'),
  });

  expect(await compare(project, 'clusterBy: SESSION')).toMatchObject({
    status: 'INSUFFICIENT_N',
    headline: 'v2 shows no clear change from v1; rare could not be compared.',
  });
  expect((await compare(project, 'clusterBy: SESSION, scores: []')).status).toBe('UNCHANGED');
  expect((await compare(project, 'clusterBy: SESSION, scores: ["absent"]')).status).toBe('UNAVAILABLE');
});

test('one user with most of the traffic is named as the reason, and can be weighed as one', async ({ project }) => {
  await sendReleases(project, 40, (_, at) => (at < 30 ? { user: 'crawler' } : {}));
  expect((await compare(project)).metrics.latency.explanation).toMatch(/^one user has 75% of the traces/);
  expect((await compare(project, 'weighEqually: true')).status).toBe('UNCHANGED');
});

test('a number is better or worse only when something says which way', async ({ project }) => {
  await sendReleases(project, 20, (isNew, at) => {
    const value = (isNew ? 60 : 10) + at;
    return {
      scores: {
        toxicity: value,
        edits: { value, passed: value < 50 },
        stars: 5,
        zero: false,
        huge: 1e300,
        mood: 'calm',
      },
    };
  });
  const { metrics } = await compare(project);
  expect(Object.keys(metrics)).not.toContain('mood');
  expect(metrics.toxicity).toMatchObject({ status: 'CHANGED', betterWhen: null, explanation: 'rose by 50' });
  expect(metrics.edits).toMatchObject({ status: 'REGRESSION', betterWhen: 'LOWER' });
  expect(metrics.stars.explanation).toBe('no clear change; another value for 13.9% of users is not ruled out');
  expect([metrics.zero.status, metrics.huge.status]).toEqual(['UNAVAILABLE', 'UNAVAILABLE']);

  expect((await compare(project, 'scores: ["toxicity"]')).headline).toBe(
    'v2 differs from v1 on toxicity (19.5 to 69.5).',
  );
  const stated = (name) => compare(project, `directions: [{ name: "${name}", direction: LOWER }]`);
  expect((await stated('toxicity')).metrics.toxicity.status).toBe('REGRESSION');
  await expect(stated('toxicty')).rejects.toThrow(/not among the scores.*toxicity/);
});

test('another judge, missing prices and uneven coverage are not taken for a change', async ({ project }) => {
  await sendReleases(project, 30, (isNew, at) => ({
    model: 'unknown-model',
    cost: isNew && at < 10 ? undefined : 0.01,
    scores: {
      tone: { value: isNew, judge: { kind: 'tone', model: isNew ? 'lenient' : 'strict', promptVersion: '1' } },
      ...((!isNew || at < 10) && { sampled: true }),
    },
  }));
  const { metrics, status, headline } = await compare(project);
  expect(metrics.tone).toMatchObject({
    status: 'CONFIG_MISMATCH',
    delta: null,
    explanation: expect.stringMatching(/strict.*lenient/),
  });
  expect(metrics.cost).toMatchObject({ status: 'UNAVAILABLE', candidate: { traces: 20, unknown: 10 } });
  expect(metrics.sampled.warnings).toEqual([expect.stringContaining('100% of the traces of v1 and 33.3%')]);
  expect(status).toBe('CONFIG_MISMATCH');
  expect(headline).toContain('tone and cost could not be compared; see the warning on sampled');
});

test('quick failures do not make a release faster, and a later period is said to be one', async ({ project }) => {
  await sendReleases(project, 30, (isNew, at) => ({
    at: isNew ? at : at - 86_400_000,
    ...(isNew && at < 15 && { failed: true, ms: 1 }),
  }));
  const { headline, metrics, notes } = await compare(project);
  expect(headline).toMatch(/^v2 is worse than v1 on error rate/);
  expect(metrics.latency).toMatchObject({ status: 'UNCHANGED', delta: 0 });
  expect(notes.join()).toContain('ran at different times');
});

test('traces cut short before their root are neither quick nor successes', async ({ server, project }) => {
  await sendReleases(project, 30, (_, at) => ({ ms: 1_000 + at }));
  await send(project, ...range(30).map(() => span(newTraceId(), 2, 1, { 'service.version': 'v2' }, { ms: 1 })));
  expect((await compare(project)).metrics).toMatchObject({
    latency: { status: 'UNCHANGED', delta: 0 },
    'error rate': { candidate: { traces: 30, unknown: 0 } },
  });

  const updatedAt = new Date(Date.now() - 2 * 3_600_000);
  await server.db.trace.updateMany({ where: { project: { slug: project.slug } }, data: { updatedAt } });
  const { status, metrics } = await compare(project);
  expect(status).toBe('UNAVAILABLE');
  expect(metrics['error rate'].explanation).toBe('the root span never came on 30 traces of v2, which leaves 30');
});

test("an experiment's traces are not production, unless their environment is asked for", async ({ project }) => {
  await sendReleases(project, 10, (_, at) => at < 4 && { attributes: { 'langfuse.environment': 'sdk-experiment' } });
  expect(await compare(project)).toMatchObject({ baseline: { traces: 6 }, candidate: { traces: 6 } });
  expect((await compare(project, 'filter: { environment: "sdk-experiment" }')).candidate.traces).toBe(4);
});

test("a trace in both filters is the candidate's, and a session's score counts unless it spans both sides", async ({
  project,
}) => {
  await sendReleases(project, 8, (isNew, at) => ({ session: at === 0 ? 'both' : `${isNew}-${at}` }));
  const scores = ['both', 'true-1', 'true-2', 'false-1'].map((sessionId) => ({
    sessionId,
    name: 'solved',
    value: true,
  }));
  await project.api.mutate('recordScores', { projectId: project.id, scores });

  expect(await compare(project, '', 'baseline: {}, candidate: { release: "v2" }')).toMatchObject({
    baseline: { traces: 8 },
    candidate: { traces: 8 },
    metrics: { solved: { baseline: { traces: 1 }, candidate: { traces: 2 } } },
  });
});

test('live scores from metrics sets with another config are a mismatch', async ({ project }) => {
  const { api, id: projectId } = project;
  const traceIds = await sendReleases(project, 6, () => ({ input: 'Open?', output: 'Yes, until six.' }));
  for (const [at, value] of ['six', 'seven'].entries()) {
    const entries = [{ name: 'hours', kind: 'regex', config: { pattern: value } }];
    const { id: metricsSetId } = await api.mutate('createMetricsSet', { projectId, name: value, entries });

    await api.mutate('scoreLive', { projectId, metricsSetId, traceIds: traceIds.slice(at * 6, at * 6 + 6) });
  }
  await expect
    .poll(async () => (await compare(project)).metrics.hours, { timeout: 30_000, interval: 500 })
    .toMatchObject({ status: 'CONFIG_MISMATCH', baseline: { traces: 6 }, candidate: { traces: 6 } });
});
