import { describe, expect } from 'vitest';
import { range, test } from '../support/project.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';

const call = (model, input, cost?) => ({
  'openinference.span.kind': 'LLM',
  'llm.model_name': model,
  'llm.token_count.prompt': input,
  'llm.token_count.completion': 1,
  ...(cost === undefined ? {} : { 'llm.cost.total': cost }),
});
const tool = (name) => ({ 'openinference.span.kind': 'TOOL', 'tool.name': name });
const FAILED = { status: { code: 2 } };
const at = (time, ms = 100) => ({
  startTimeUnixNano: `${Date.parse(time)}000000`,
  endTimeUnixNano: `${Date.parse(time) + ms}000000`,
});

const pageOf = async ({ api, id }, field, args, selection) =>
  (await api.node(id, `${field}(${args}) { ${selection} }`))[field];
const traceGroups = async (project, args, fields) =>
  (await pageOf(project, 'traceGroups', args, `nodes { keys ${fields} }`)).nodes;
const spanGroups = async (project, args, fields) =>
  (await pageOf(project, 'spanGroups', args, `nodes { keys ${fields} }`)).nodes;
const score = ({ api, id }, scores) => api.mutate('recordScores', { projectId: id, scores });

/** One trace calls two models, the first through a wrapper that repeats its usage and alone knows its price. */
async function sendTwoModels(project) {
  const [both, one, none] = range(3).map(newTraceId);
  await send(project, span(both, 3, 2, call('large', 100)), span(both, 4, 1, call('small', 10, 0.25)));
  await send(project, span(both, 1, 0, {}, FAILED), span(both, 2, 1, call('large', 100, 2)));
  await send(project, span(one, 1, 0, call('small', 20)), span(none, 1, 0));
}
const USAGE = 'count errors modelCalls inputTokens costUsd costIsPartial';
const usage = (model, count, errors, modelCalls, inputTokens, costUsd, costIsPartial) => ({
  ...{ keys: [model], count, errors, modelCalls, inputTokens, costUsd, costIsPartial },
});
const BY_MODEL = [usage('small', 2, 1, 2, 30, 0.25, true), usage('large', 1, 1, 1, 100, 2, false)];

describe('by model', () => {
  test("a trace counts under each of its models, with that model's own usage", async ({ project }) => {
    await sendTwoModels(project);

    expect(await traceGroups(project, 'by: [{ field: MODEL }]', USAGE)).toEqual([
      ...BY_MODEL,
      usage(null, 1, 0, 0, null, null, false),
    ]);
    expect(await traceGroups(project, 'by: []', 'count totalTokens costUsd')).toEqual([
      { keys: [], count: 3, totalTokens: 133, costUsd: 2.25 },
    ]);
  });

  test('a span that repeats a call adds no usage', async ({ project }) => {
    await sendTwoModels(project);

    expect(await spanGroups(project, 'by: [{ field: MODEL }], spans: { kind: [LLM] }', USAGE)).toEqual([
      usage('large', 2, 0, 1, 100, 2, false),
      usage('small', 2, 0, 2, 30, 0.25, true),
    ]);
  });

  test('traces of an earlier release are read again, and keep their age', async ({ project, server: { db } }) => {
    await sendTwoModels(project);
    const where = { project: { slug: project.slug } };
    const stored = () =>
      db.trace.findMany({ where, select: { models: true, callCosts: true, updatedAt: true }, orderBy: { id: 'asc' } });
    const before = await stored();
    await db.$executeRaw`update trace set (models, model_usage, call_costs) = ('{}', null, null)
      where project_id = (select id from project where slug = ${project.slug})`;

    expect(await traceGroups(project, 'by: [], filter: { model: "large" }', 'count')).toEqual([{ keys: [], count: 1 }]);
    expect((await traceGroups(project, 'by: [{ field: MODEL }]', USAGE)).slice(0, 2)).toEqual(BY_MODEL);
    expect(await stored()).toEqual(before);
  });
});

test('spans are grouped by tool, with the scores of those spans', async ({ project }) => {
  const traceId = newTraceId();
  const spans = [span(traceId, 2, 1, tool('search'), FAILED), span(traceId, 3, 1, tool('search'), { ms: 300 })];
  await send(project, span(traceId, 1, 0), ...spans, span(traceId, 4, 1, tool('pay')));
  const scores = [1, 2, 3].map((id) => ({ traceId, spanId: spanIdOf(id), name: 'right', value: Number(id === 2) }));
  await score(project, scores);

  const fields = 'errorRate p50DurationMs p99DurationMs score(name: "right") { mean count scoreCount }';
  expect(await spanGroups(project, 'by: [{ field: TOOL }], spans: { kind: [TOOL] }', fields)).toEqual([
    {
      keys: ['search'],
      errorRate: 0.5,
      p50DurationMs: 100,
      p99DurationMs: 300,
      score: { mean: 0.5, count: 1, scoreCount: 2 },
    },
    { keys: ['pay'], errorRate: 0, p50DurationMs: 100, p99DurationMs: 100, score: null },
  ]);
});

test('periods follow the clocks of the time zone', async ({ project }) => {
  const times = ['2025-10-25T21:59Z', '2025-10-26T00:20Z', '2025-10-26T01:20Z', '2025-10-26T22:59Z'];
  await send(project, ...times.map((time) => span(newTraceId(), 1, 0, {}, at(time))));
  const periods = async (field, timeZone) =>
    (await traceGroups(project, `by: [{ field: ${field} }], timeZone: "${timeZone}"`, 'start count')).map(
      ({ keys, start, count }) => `${keys} ${start.slice(5, 16)} ${count}`,
    );

  expect(await periods('DAY', 'Europe/Paris')).toEqual(['2025-10-25 10-24T22:00 1', '2025-10-26 10-25T22:00 3']);
  expect((await periods('HOUR', 'Europe/Paris')).slice(1, 3)).toEqual([
    '2025-10-26T02:00+02:00 10-26T00:00 1',
    '2025-10-26T02:00+01:00 10-26T01:00 1',
  ]);
  expect((await periods('HOUR', 'America/St_Johns'))[0]).toBe('2025-10-25T19:00-02:30 10-25T21:30 1');
  expect(await periods('WEEK', 'Asia/Kolkata')).toEqual(['2025-10-20 10-19T18:30 3', '2025-10-27 10-26T18:30 1']);
  expect(await periods('MONTH', 'UTC')).toEqual(['2025-10 10-01T00:00 4']);
});

test('tags and metadata are grouped together, in the order of by', async ({ project }) => {
  const traits = [{ 'tag.tags': ['a', 'b'], metadata: '{"plan": "pro"}' }, { metadata: '{"plan": 2}' }];
  await send(project, ...traits.map((each) => span(newTraceId(), 1, 0, each, at('2025-03-01T10:00Z'))));

  const groups = await traceGroups(
    project,
    'by: [{ field: TAG }, { field: DAY }, { field: METADATA, key: "plan" }]',
    '',
  );
  expect(groups.map(({ keys }) => keys)).toEqual([
    ['a', '2025-03-01', 'pro'],
    ['b', '2025-03-01', 'pro'],
    [null, '2025-03-01', '2'],
  ]);
});

describe('scores', () => {
  async function sendScored(project, valuesByUser) {
    const traces = Object.entries(valuesByUser).flatMap(([user, values]) =>
      values.map((value) => ({ traceId: newTraceId(), user, value })),
    );
    await send(project, ...traces.map(({ traceId, user }) => span(traceId, 1, 0, { 'user.id': user })));
    await score(
      project,
      traces.flatMap(({ traceId, value }) => (value === null ? [] : { traceId, name: 's', value })),
    );
  }

  test('many scores of one trace are one observation, and only current ones count', async ({ project }) => {
    const traceId = newTraceId();
    await score(project, [{ traceId, name: 'good', author: '0', value: false }]);
    await score(
      project,
      range(30).map((author) => ({ traceId, name: 'good', author: `${author}`, value: true })),
    );
    await send(project, span(traceId, 1, 0));

    const fields = 'scores { name count scoreCount mean passRate interval { low } passRateInterval { low } }';
    const wide = { low: expect.closeTo(0.2065, 4) };
    expect((await traceGroups(project, 'by: []', fields))[0].scores).toEqual([
      { name: 'good', count: 1, scoreCount: 30, mean: 1, passRate: 1, interval: wide, passRateInterval: wide },
    ]);
  });

  test('a score on another scale gets an interval on that scale', async ({ project }) => {
    await sendScored(project, { a: [1, 2, 3, 4, 5, 3].map((value) => 1e9 + value), b: [1, 1] });

    const groups = await traceGroups(project, 'by: [{ field: USER }]', 'score(name: "s") { interval { low high } }');
    expect(groups.map(({ score }) => score.interval)).toEqual([
      { low: expect.closeTo(1e9 + 1.516, 3), high: expect.closeTo(1e9 + 4.484, 3) },
      null,
    ]);
  });

  test('groups are paged in the order of a score, with the unscored last', async ({ project }) => {
    await sendScored(project, { a: [null], b: [0.1, 0.2], c: [0.9], d: [0.9], e: [0] });

    for (const [direction, expected] of Object.entries({ ASC: 'ebcda', DESC: 'cdbea' })) {
      const order = `by: [{ field: USER }], orderBy: { figure: SCORE_MEAN, score: "s", direction: ${direction} }`;
      let users = '';
      let after = null;
      for (const _ of range(6)) {
        const args = `${order}, first: 1, after: ${JSON.stringify(after)}`;
        const page = await pageOf(project, 'traceGroups', args, 'totalCount nodes { keys } pageInfo { endCursor }');
        expect(page.totalCount).toBe(5);
        users += page.nodes[0]?.keys ?? '';
        after = page.pageInfo.endCursor;
      }
      expect(users).toBe(expected);
    }
  });
});

test.for([
  ['by: [{ field: METADATA }]', 'by[0] is METADATA, so it needs a key'],
  ['by: [{ field: USER, key: "a" }]', 'Only METADATA takes a key'],
  ['by: [{ field: DAY }, { field: HOUR }]', 'by[1] groups by time a second time'],
  ['by: [], timeZone: "+02:00"', 'Give UTC or an IANA name'],
  ['by: [], timeZone: "Mars/Olympus3"', 'Give UTC or an IANA name'],
  ['by: [], orderBy: { figure: SCORE_MEAN }', 'must name a score'],
  ['by: [], orderBy: { figure: TIME }', 'by has no unit of time'],
])('%s is refused', async ([args, message], { project }) => {
  await expect(traceGroups(project, args, '')).rejects.toThrow(message);
});
