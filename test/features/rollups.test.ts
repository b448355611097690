import { expect, vi } from 'vitest';
import { groupBy } from '../../src/base/lists.ts';
import { rollUp } from '../../src/features/analytics/rollups/jobs.ts';
import { without } from '../../src/features/analytics/rollups/ranges.ts';
import { seededRandom } from '../../src/stats/random.ts';
import { Project, range, test } from '../support/project.ts';
import { newTraceId, send, span } from '../support/traces.ts';

// The worker makes no rollups here, so that each test decides when they are made.
vi.mock('../../src/features/analytics/rollups/jobs.ts', async (original) => ({
  ...(await original()),
  rollupJobs: () => ({}),
}));

const MINUTE = 60_000;
/** The clocks of Paris go back in this night. */
const NIGHT = Date.parse('2025-10-25T17:00Z');
const SMALL_BLOCKS = { minTraces: 2, maxNames: 3 };

const at = (time, ms = 100) => ({ startTimeUnixNano: `${time}000000`, endTimeUnixNano: `${time + ms}000000` });
const rowIdOf = ({ id }) => Number(Buffer.from(id, 'base64url').toString().split(':')[1]);
const total = (values) => values.reduce((sum, value) => sum + (value ?? 0), 0);
const mean = (values) => total(values) / values.length;
const near = (value) => expect.closeTo(value, 8);

async function rollUpAll(db, project, limits = SMALL_BLOCKS) {
  while (await rollUp(db, rowIdOf(project), limits));
}

const FIGURES = `keys count errors modelCalls unpricedCalls inputTokens costUsd meanDurationMs p50DurationMs p95DurationMs
  percentilesAreApproximate score(name: "s") { count scoreCount mean passRate interval { low high } }`;

async function groupsOf({ api, id }, variables) {
  const query = `query ($id: ID!, $by: [TraceGrouping!]!, $filter: TraceFilter, $timeZone: String! = "UTC", $exact: Boolean! = false) {
    node(id: $id) { ... on Project {
      traceGroups(by: $by, filter: $filter, timeZone: $timeZone, exact: $exact, first: 500) { nodes { ${FIGURES} } } } } }`;
  const by = variables.by.map((field) => ({ field }));
  return (await api.request(query, { id, ...variables, by })).traceGroups.nodes;
}

function timeKey(time, field, timeZone) {
  const parts = { dateStyle: 'short', timeStyle: 'short', timeZone };
  const local = new Date(time).toLocaleString('sv', parts).replace(' ', 'T');
  if (field === 'DAY') return local.slice(0, 10);
  const offset = new Date(time).toLocaleString('en', { timeZone, timeZoneName: 'longOffset' }).split('GMT')[1];
  return `${local.slice(0, 13)}:00${timeZone === 'UTC' ? 'Z' : offset}`;
}

/** The same groups, counted here from the stored traces, spans and scores. */
async function recount(db, project, { by, filter, timeZone }) {
  const projectId = rowIdOf(project);
  const { from, to, ...traits } = filter;
  const traces = await db.trace.findMany({
    where: { projectId, startTime: { gte: from, lt: to }, ...traits, status: traits.status && { in: traits.status } },
  });
  const spans = await db.span.findMany({ where: { traceRowId: { in: traces.map(({ id }) => id) }, kind: 'LLM' } });
  const scores = await db.score.findMany({ where: { projectId, name: 's', currentKey: { not: null } } });
  const members = traces.flatMap((trace) => {
    const calls = spans.filter(({ traceRowId }) => traceRowId === trace.id);
    const models = by.includes('MODEL') && calls.length > 0 ? [...new Set(calls.map(({ model }) => model))] : [null];
    return models.map((model) => ({
      ...trace,
      calls: calls.filter((call) => model === null || call.model === model),
      scores: scores.filter(({ traceId }) => traceId === trace.traceId),
      keys: by.map((field) =>
        /DAY|HOUR/.test(field) ? timeKey(trace.startTime, field, timeZone) : { ...trace, model }[field.toLowerCase()],
      ),
    }));
  });
  return groupBy(members, ({ keys }) => JSON.stringify(keys));
}

function figuresOf(members) {
  const calls = members.flatMap((member) => member.calls);
  const durations = members.map(({ durationMs }) => durationMs).sort((a, b) => a - b);
  const within1Percent = (share) => {
    const exact = durations[Math.ceil(share * durations.length) - 1];
    return expect.toSatisfy((value) => Math.abs(value - exact) <= exact / 100, `within 1% of ${exact}`);
  };
  const scored = members.map(({ scores }) => scores).filter((scores) => scores.length > 0);
  const verdicts = scored.map((own) => own.flatMap(({ passed }) => passed ?? [])).filter((own) => own.length > 0);
  const priced = calls.filter(({ costUsd }) => costUsd !== null);
  return {
    count: members.length,
    errors: members.filter(({ status }) => status === 'ERROR').length,
    modelCalls: calls.length,
    unpricedCalls: calls.length - priced.length,
    inputTokens: calls.length > 0 ? total(calls.map(({ inputTokens }) => inputTokens)) : null,
    costUsd: priced.length > 0 ? near(total(priced.map(({ costUsd }) => costUsd))) : null,
    meanDurationMs: near(mean(durations)),
    p50DurationMs: within1Percent(0.5),
    p95DurationMs: within1Percent(0.95),
    score:
      scored.length === 0
        ? null
        : {
            count: scored.length,
            scoreCount: scored.flat().length,
            mean: near(mean(scored.map((own) => mean(own.map(({ value }) => value))))),
            passRate: verdicts.length > 0 ? near(mean(verdicts.map(mean))) : null,
          },
  };
}

function chance(seed) {
  const random = seededRandom(seed);
  const below = (limit) => Math.floor(random() * limit);
  const pick = (...choices) => choices[below(choices.length)];
  const traceIds = range(120).map((id) => (id + 1).toString(16).padStart(32, '0'));
  const traceId = () => pick(...traceIds);
  const time = () => NIGHT + below(10 * 60 * MINUTE);
  const call = () => ({
    'openinference.span.kind': 'LLM',
    'llm.model_name': pick('small', 'large'),
    'llm.token_count.prompt': below(100),
    ...pick({}, { 'llm.cost.total': below(100) / 70 }),
  });
  const root = () => ({
    'deployment.environment.name': pick('live', 'test'),
    ...pick({}, { 'langfuse.release': 'v2' }),
  });
  return {
    pick,
    traceId,
    // Ids repeat, so some spans are resends, and a later span may move its trace's start by hours.
    span() {
      const id = pick(1, 1, 2, 3);
      const fields = {
        ...at(time(), pick(0, below(5_000))),
        name: pick('a', 'a', 'b', 'c', 'd'),
        status: { code: below(3) },
      };
      return span(traceId(), id, id === 1 ? 0 : 1, id === 1 ? root() : call(), fields);
    },
    score: () => ({
      traceId: traceId(),
      name: pick('s', 's', 't'),
      author: pick('x', 'y'),
      value: pick(true, false, below(9) / 8),
    }),
    question: () => ({
      by: [
        pick([], 'DAY', 'DAY', 'HOUR'),
        pick([], 'MODEL', 'MODEL'),
        pick([], [], 'NAME', 'STATUS', 'ENVIRONMENT', 'RELEASE'),
      ].flat(),
      timeZone: pick('UTC', 'Europe/Paris', 'Asia/Kathmandu', 'America/St_Johns'),
      filter: {
        ...pick({}, { from: new Date(NIGHT + below(180 * MINUTE)), to: new Date(NIGHT + (420 + below(180)) * MINUTE) }),
        ...pick({}, {}, { environment: 'live' }, { name: 'a' }, { status: ['OK', 'ERROR'] }),
      },
    }),
  };
}

test.for(['one', 'two'])(
  'rollups equal a recount, whatever is written and whenever they are made (seed %s)',
  async (seed, { api, project, server: { db } }) => {
    const some = chance(seed);
    const projectId = rowIdOf(project);
    const traceIds = () => ({ projectId, traceId: { in: range(4).map(some.traceId) } });
    const sendSpans = (count) => send(project, ...range(count).map(some.span));
    const sendScores = (count) =>
      api.mutate('recordScores', { projectId: project.id, scores: range(count).map(some.score) });
    const writes = [
      () => sendSpans(5),
      () => sendScores(5),
      () => db.trace.deleteMany({ where: traceIds() }),
      () => db.score.deleteMany({ where: traceIds() }),
      () => db.score.updateMany({ where: traceIds(), data: { currentKey: null } }),
    ];
    const neighbour = await Project.create(api);
    await send(neighbour, ...range(50).map(some.span));
    await rollUpAll(db, neighbour);
    await sendScores(100);
    await sendSpans(200);

    let fromRollups = 0;
    for (const round of range(10)) {
      // Some rounds leave the job halfway, and in some it races with itself and with a writer.
      if (round % 3 === 1) await rollUpAll(db, project);
      else
        await Promise.all([
          rollUp(db, projectId, SMALL_BLOCKS),
          rollUp(db, projectId, SMALL_BLOCKS),
          some.pick(...writes)(),
        ]);
      await writes[round % writes.length]();

      for (const question of range(3).map(some.question)) {
        const groups = await groupsOf(project, question);
        const expected = [...(await recount(db, project, question))];
        const byKeys = Object.fromEntries(groups.map((group) => [JSON.stringify(group.keys), group]));
        const place = JSON.stringify({ round, question });
        expect(byKeys, place).toMatchObject(
          Object.fromEntries(expected.map(([keys, members]) => [keys, figuresOf(members)])),
        );
        expect(groups, place).toHaveLength(expected.length);
        fromRollups += Number(groups[0].percentilesAreApproximate);
      }
    }
    expect(fromRollups).toBeGreaterThan(20);

    await rollUpAll(db, project);
    const scoresOf = async (exact) =>
      (await groupsOf(project, { by: ['DAY', 'MODEL'], exact })).map(({ score }) => score);
    expect(await scoresOf(false)).toEqual(await scoresOf(true));
    expect(await db.staleMark.count({ where: { projectId } })).toBe(0);
  },
);

const burst = (count, time, name = () => 'chat') =>
  range(count).map((each) => span(newTraceId(), 1, 0, {}, { ...at(time, 1_000 + each), name: name(each) }));

test.runIf(process.env.DATABASE_URL)(
  'a score that commits after its trace was rolled up is counted',
  async ({ project, server: { db } }) => {
    const spans = burst(3, NIGHT);
    await db.$transaction(async (tx) => {
      const fields = { name: 's', type: 'NUMERIC', source: 'API', value: 1, currentKey: 'key', contentHash: '' };
      await tx.score.create({ data: { projectId: rowIdOf(project), traceId: spans[0].traceId, ...fields } });
      await send(project, ...spans);
      await rollUpAll(db, project);
    });

    expect(await groupsOf(project, { by: [] })).toMatchObject([{ score: { count: 1 } }]);
    await rollUpAll(db, project);
    expect(await groupsOf(project, { by: [] })).toMatchObject([
      { score: { count: 1 }, percentilesAreApproximate: true },
    ]);
  },
);

test('quiet times, the present and endless names take no rows', async ({ project, server: { db } }) => {
  const where = { projectId: rowIdOf(project) };
  const limits = { minTraces: 10, maxNames: 5 };
  await send(project, ...burst(9, NIGHT - 1_440 * MINUTE), ...burst(30, NIGHT, (each) => `GET /orders/${each}`));
  for (const _ of range(3)) await send(project, ...burst(10, Date.now() + 60 * MINUTE - (Date.now() % (15 * MINUTE))));
  await rollUpAll(db, project, limits);

  expect(await db.rollupBlock.findMany({ where })).toMatchObject(range(4).map(() => ({ named: false })));
  expect(await db.trace.count({ where })).toBe(69);
  expect(await db.traceRollup.count({ where })).toBe(8);
  expect(await groupsOf(project, { by: [] })).toMatchObject([{ count: 69, percentilesAreApproximate: true }]);
  expect(await groupsOf(project, { by: ['NAME'] })).toHaveLength(31);
});

test('traceStatistics reads rollups, but keeps its percentiles exact unless told otherwise', async ({
  api,
  project,
  server: { db },
}) => {
  await send(project, ...burst(3, NIGHT));
  await rollUpAll(db, project);
  // Only an answer from the rollups has this change.
  await db.traceRollup.updateMany({ where: { projectId: rowIdOf(project) }, data: { errors: 2 } });
  const window = 'per: DAY, filter: { from: "2025-10-25T00:00:00Z", to: "2025-10-27T00:00:00Z" }';
  const statistics = async (args, fields) =>
    (await api.node(project.id, `traceStatistics(${args}) { count errors ${fields} }`)).traceStatistics;

  expect(await statistics(window, 'meanDurationMs')).toEqual([
    { count: 3, errors: 2, meanDurationMs: 1_001 },
    { count: 0, errors: 0, meanDurationMs: null },
  ]);
  expect((await statistics(window, 'p50DurationMs'))[0]).toEqual({ count: 3, errors: 0, p50DurationMs: 1_001 });
  expect((await statistics(`${window}, approximate: true`, 'p50DurationMs'))[0]).toMatchObject({
    errors: 2,
    p50DurationMs: expect.closeTo(1_001, -1.3),
  });
});

test('traceStatistics has a time limit only where rollups or newer arguments come in', async ({
  api,
  project,
  server,
}) => {
  const heavyRead = vi.spyOn(server.services, 'heavyRead');
  async function heavyReadsFor(args) {
    heavyRead.mockClear();
    await api.node(project.id, `traceStatistics(${args}) { count }`);
    return heavyRead.mock.calls.length;
  }
  const asked = [
    'per: MINUTE',
    'filter: { userId: "ada" }',
    'filter: { search: "a" }',
    'per: MINUTE, approximate: true',
  ];
  const counts = [];
  for (const args of asked) counts.push(await heavyReadsFor(args));
  heavyRead.mockRestore();
  expect(counts).toEqual([0, 0, 1, 1]);
});

test('a deletion by hand is seen, whatever its search path', async ({ project, server: { db } }) => {
  await send(project, ...burst(3, NIGHT));
  await rollUpAll(db, project);
  const { id } = await db.trace.findFirstOrThrow({ where: { projectId: rowIdOf(project) } });
  const [, , [{ path }]] = await db.$transaction([
    db.$executeRaw`set local search_path = nowhere`,
    db.$executeRaw`delete from public.trace where id = ${id}`,
    db.$queryRaw`select current_setting('search_path') as path`,
  ]);
  expect(path).toBe('nowhere');
  expect(await groupsOf(project, { by: [] })).toMatchObject([{ count: 2 }]);
});

test('holes are taken out of ranges, also those that reach into several', () => {
  const ranges = (...pairs) => pairs.map(([from, to]) => ({ from, to }));
  expect(
    without(ranges([20, Infinity], [0, 10], [12, 14]), ranges([8, 22], [-5, -3], [0, 2], [30, 31], [31, 32])),
  ).toEqual(ranges([2, 8], [22, 30], [32, Infinity]));
});

test("the job reads a released trace's model calls, and a project takes its rollups with it", async ({
  api,
  project,
  server: { db },
}) => {
  const projectId = rowIdOf(project);
  const call = { 'openinference.span.kind': 'LLM', 'llm.model_name': 'old' };
  await send(project, ...range(2).map(() => span(newTraceId(), 1, 0, call, at(NIGHT))));
  await db.$executeRaw`update trace set (models, model_usage, call_costs) = ('{}', null, null) where project_id = ${projectId}`;
  await rollUpAll(db, project);

  expect(await db.trace.count({ where: { projectId, models: { has: 'old' } } })).toBe(2);
  expect(await groupsOf(project, { by: ['MODEL'] })).toMatchObject([
    { keys: ['old'], count: 2, percentilesAreApproximate: true },
  ]);
  await send(project, ...burst(1, NIGHT));
  await api.act('deleteProject', project.id);
  const where = { projectId };
  expect([await db.traceRollup.count({ where }), await db.staleMark.count({ where })]).toEqual([0, 0]);
});
