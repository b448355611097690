import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { addToBacklog } from '../../src/features/traces/search/backlog.ts';
import { commandFor } from '../support/cli.ts';
import { Project, range, test } from '../support/project.ts';
import { logRecord, newTraceId, send, sendLogs, span, traceOf } from '../support/traces.ts';

const PATIENCE = { timeout: 60_000, interval: 100 };

const ask = async ({ api, slug }, declarations, selection, variables) =>
  Object.values(await api.request(`query ${declarations} { project(slug: "${slug}") { ${selection} } }`, variables))[0];

const indexed = (project) =>
  expect
    .poll(() => ask(project, '', 'searchIndex { pendingTraces pendingSince }'), PATIENCE)
    .toEqual({ pendingTraces: 0, pendingSince: null });

const listPage = (project, list, fields, variables) =>
  ask(
    project,
    `($filter: TraceFilter, $first: Int, $after: String${list === 'traces' ? ', $orderBy: TraceOrder' : ''})`,
    `${list}(filter: $filter, first: $first, after: $after${list === 'traces' ? ', orderBy: $orderBy' : ''}) {
      totalCount pageInfo { hasNextPage endCursor } nodes { ${fields} } }`,
    variables,
  );

/** One field of every row, page by page. */
async function readAll(project, list, field, variables) {
  const all = [];
  for (let after = null; ; ) {
    const { nodes, pageInfo, totalCount } = await listPage(project, list, field, { ...variables, after });
    all.push(...nodes.map((node) => node[field]));
    after = pageInfo.endCursor;
    if (pageInfo.hasNextPage) continue;
    expect(totalCount).toBe(all.length);
    return all;
  }
}

const names = (project, filter, more = {}) => readAll(project, 'traces', 'name', { filter, ...more });

/** One trace for each name, a second apart. Gives their ids by name. */
async function sendNamed(project, traces) {
  const spans = Object.entries(traces).map(([name, { ms, status, ...attributes }], at) =>
    span(newTraceId(), 1, 0, attributes, { name, at: at * 1000, ms, status }),
  );
  await send(project, ...spans);
  return Object.fromEntries(spans.map(({ name, traceId }) => [name, traceId]));
}

const said = (input, output = '') => ({ 'input.value': input, 'output.value': output });
const call = (model, cost?) => ({
  'openinference.span.kind': 'LLM',
  'llm.model_name': model,
  'llm.token_count.prompt': 10,
  'llm.token_count.completion': 2,
  ...(cost !== undefined && { 'llm.cost.total': cost }),
});
const values = (project, args) => ask(project, '', `traceValues(${args})`);

describe('a search', () => {
  test('finds words in any script, letter case and accents, and only in its own project', async ({ project, api }) => {
    const chat = [
      { role: 'user', content: [{ type: 'text', text: 'First line\nsecond "quoted" señor' }] },
      {
        role: 'assistant',
        tool_calls: [{ type: 'function', function: { name: 'f', arguments: '{"city":"Troms\\u00f8"}' } }],
      },
    ];
    const ids = await sendNamed(project, {
      english: said('My blue kettle leaks', 'Sorry about that 👍'),
      german: said('Die Straße in KÖLN'),
      turkish: said('İSTANBUL ılık'),
      greek: said('Ο ΔΡΌΜΟΣ, Ёлка'),
      chinese: said('我的蓝色水壶漏水了'),
      japanese: said('東京のホテルをiPhoneで予約したい'),
      korean: said('서울에서 호텔을 예약'),
      thai: said('กาต้มน้ำของฉันรั่ว'),
      arabic: said('مَرْحَبًا بِكُم'),
      hindi: said('मेरी किताब कहाँ है'),
      json: said(JSON.stringify(chat), JSON.stringify({ order: 90210 })),
      cut: said('[{"role":"user","content":"torn\\nedge caf\\u00e9 unfinish'),
      'Über [a-z]% Planung': { 'user.id': 'Ada.L@example.com', 'session.id': "chat-77 o'clock\\" },
    });
    const other = await Project.create(api);
    await sendNamed(other, { foreign: said('blue kettle') });
    await Promise.all([indexed(project), indexed(other)]);

    const finds = {
      english: [
        'Blue Kettle ',
        'kettle, sorry',
        'leak*',
        '👍',
        'english kettle',
        'NGLIS',
        ids.english.toUpperCase(),
        ids.english.slice(0, 8),
      ],
      german: ['STRASSE', 'straẞe koln', 'Ko\u0308ln'],
      turkish: ['istanbul', 'ILIK', 'ıstanbul ilik'],
      greek: ['δρομος', 'δρόμοσ', 'елка'],
      chinese: ['水壶', '壶', '了', '蓝色水壶', '蓝色 漏水'],
      japanese: ['ホテル', 'ﾎﾃﾙ', 'iphone', 'ＩＰＨＯＮＥで予約', '東京'],
      korean: ['서울', '호텔'],
      thai: ['น้ำ', 'กาต้มน้ำ', 'รั่ว'],
      arabic: ['مرحبا'],
      hindi: ['किताब'],
      json: ['second quoted senor', 'tromso', '90210'],
      cut: ['edge café', 'unfinish'],
      'Über [a-z]% Planung': [
        'üBER',
        'ÜBER [A-Z]%',
        'U\u0308BER  [A',
        'uber',
        '%',
        '[a-z]',
        'ada.l@example.com',
        'ada',
        "chat-77 o'clock\\",
        'chat-77',
        'chat*',
      ],
    };
    const misses = [
      'kettle parcel',
      'kett',
      'role',
      'user',
      'content',
      'text',
      'city',
      'nsecond',
      'nedge',
      'u00f8',
      '水色',
      'कताब',
      'chat',
      '_',
      "' | & ! ( :*",
      '\\',
      '^',
      'x'.repeat(5000),
    ];
    const expected = Object.fromEntries([
      ...Object.entries(finds).flatMap(([name, searches]) => searches.map((search) => [search, [name]])),
      ...misses.map((search) => [search, []]),
    ]);
    const found = {};
    for (const search of Object.keys(expected)) {
      const { nodes } = await ask(
        project,
        '($search: String)',
        'traces(filter: { search: $search }) { nodes { name } }',
        { search },
      );
      found[search] = nodes.map(({ name }) => name);
    }
    expect(found).toEqual(expected);
  });

  test('keeps both ends of a long text and the last messages, and survives any number of words', async ({
    project,
  }) => {
    const filler = 'la '.repeat(10_000);
    const messages = ['oldest', 'b', 'c', 'd', 'newest'].map((word) => ({
      role: 'user',
      content: `${word} ${filler}`,
    }));
    const many = range(5).map((part) =>
      range(19_000)
        .map((at) => String.fromCodePoint(0x20000 + ((at * 7 + part) % 40_000)))
        .join(''),
    );
    await sendNamed(project, {
      long: said(`opening ${filler} middle ${filler} closing`),
      chat: said(JSON.stringify(messages)),
      many: said(JSON.stringify(many), '\ufdfa'.repeat(20_000)),
    });
    await indexed(project);
    expect(await names(project, { search: 'opening closing' })).toEqual(['long']);
    expect(await names(project, { search: 'newest' })).toEqual(['chat']);
    expect(await names(project, { search: 'middle' })).toEqual([]);
    expect(await names(project, { search: 'oldest' })).toEqual([]);
  });

  test('and the values of fields follow late spans, late logs and deletion', async ({ project, api }) => {
    const [id, older, logged] = range(3).map(newTraceId);
    await send(project, span(older, 1, 0, { 'user.id': 'ada' }, { name: 'older' }));
    await send(
      project,
      span(id, 2, 1, said('inner'), { name: 'child' }),
      span(logged, 1, 0, { 'gen_ai.operation.name': 'chat' }),
    );
    await indexed(project);
    expect(await names(project, { search: 'inner' })).toEqual(['child']);

    await send(project, span(id, 1, 0, { ...said('outer'), 'user.id': 'ada', 'session.id': 's' }, { name: 'root' }));
    await sendLogs(project, logRecord(logged, 1, 'gen_ai.user.message', { content: 'belated' }));
    await indexed(project);
    expect(await names(project, { search: 'inner' })).toEqual([]);
    expect(await names(project, { search: 'outer' })).toEqual(['root']);
    expect(await names(project, { search: 'belated' })).toEqual(['step 1']);
    expect(await values(project, 'field: NAME')).toEqual(['older', 'root', 'step 1']);

    await api.act('deleteTrace', (await traceOf(project, id, 'id')).id);
    expect(await names(project, { search: 'outer' })).toEqual([]);
    expect(await values(project, 'field: SESSION')).toEqual([]);
    await expect.poll(() => values(project, 'field: USER'), PATIENCE).toEqual(['ada']);
    await api.act('deleteProject', project.id);
  });

  // The embedded database has one connection, so nothing there waits for a lock.
  test.runIf(process.env.DATABASE_URL)(
    'is indexed without getting in the way of a deletion',
    async ({ project, server: { db } }) => {
      const traceIds = Object.values(
        await sendNamed(project, { a: said('kettle'), b: said('kettle'), c: said('kettle') }),
      );
      await indexed(project);
      const [first, second, third] = await db.trace.findMany({
        where: { traceId: { in: traceIds } },
        orderBy: { id: 'asc' },
      });
      await db.$transaction(async (tx) => {
        await tx.$executeRaw`delete from trace where id = ${second.id}`;
        await addToBacklog(db, first.projectId, [first.id, second.id, third.id]);
        // By now the job has come to the second trace, with a lock on the first.
        await sleep(4_000);
        await tx.$executeRaw`delete from trace where id = ${first.id}`;
      });
      await indexed(project);
      expect(await names(project, { search: 'kettle' })).toEqual([third.name]);
    },
  );

  test('lists the models of a released trace before its calls have been read', async ({ project, server: { db } }) => {
    const { a: traceId } = await sendNamed(project, { a: call('small') });
    await indexed(project);
    const { id, projectId } = await db.trace.findFirstOrThrow({ where: { traceId } });
    await db.$executeRaw`update trace set models = '{}', model_usage = null where id = ${id}`;
    await addToBacklog(db, projectId, [id]);
    await indexed(project);
    expect(await values(project, 'field: MODEL')).toEqual(['small']);
  });

  test('pages through common, rare and once-common words alike', async ({ project }) => {
    const wordsAt = (at) =>
      ['every', at % 97 === 0 && 'rare', at < 600 && 'early', at % 2 === 0 && 'even'].filter(Boolean);
    const spans = range(1300).map((at) =>
      span(
        newTraceId(),
        1,
        0,
        { ...said(wordsAt(at).join(' ')), 'session.id': `s${at >> 2}` },
        { name: `${at}`, at: at >> 1, ms: at + 1 },
      ),
    );
    await send(project, ...spans);
    await indexed(project);
    const all = await names(project, {}, { first: 1000 });
    for (const search of ['every', 'rare', 'early', 'early even']) {
      const expected = all.filter((name) => search.split(' ').every((word) => wordsAt(Number(name)).includes(word)));
      expect(await names(project, { search }, { first: search === 'rare' ? 5 : 250 })).toEqual(expected);
      const slowest = await names(project, { search }, { first: 700, orderBy: { field: 'DURATION' } });
      expect(slowest).toEqual(expected.toSorted((a, b) => b - a));
      const sessions = await readAll(project, 'sessions', 'sessionId', { filter: { search }, first: 120 });
      expect(sessions).toEqual([...new Set(expected.map((name) => `s${name >> 2}`))]);
    }
    const [{ count }] = (
      await ask(project, '', 'traceStatistics(per: DAY, filter: { search: "rare" }) { count }')
    ).filter((day) => day.count);
    expect(count).toBe(14);
  });

  test('in a subscription sees the words of a trace at once, but in a live rule only its name', async ({
    project,
    api,
  }) => {
    await api.mutate('setLiveRule', { projectId: project.id, name: 'released', filter: { search: 'kettle' } });
    const feed = api.subscribe(
      `subscription { traceReceived(projectId: "${project.id}", filter: { search: "KETTLE" }) { name traceId } }`,
    );
    let event;
    void feed.next().then(({ value }) => {
      event = value;
    });
    while (!event)
      await sendNamed(project, { parcel: said('Where is it?', 'Here.'), wanted: said('My kettle', 'Oh.') });
    await feed.return();
    expect(event.name).toBe('wanted');
    await expect
      .poll(() => traceOf(project, event.traceId, 'liveNote'), PATIENCE)
      .toEqual({ liveNote: "It matches no live rule's filter." });
  });
});

async function traffic(project) {
  const metadata = (fields) => ({ metadata: JSON.stringify(fields) });
  const turn = (session) => ({ 'session.id': session, 'user.id': 'Émile' });
  const ids = await sendNamed(project, {
    a: {
      ...call('small', 0.25),
      ...turn('s1'),
      ...said('My kettle leaks', 'Which one?'),
      ms: 300,
      ...metadata({ plan: 'pro', seats: 3, flags: ['x', 'y'] }),
    },
    b: {
      ...call('large', 2),
      ...turn('s2'),
      ...said('=1+1', 'Two'),
      ms: 100,
      ...metadata({ plan: 'Plus' }),
      'tag.tags': ['beta'],
    },
    c: { ...call('house'), ...turn('s1'), ...said('The blue one', 'Sorry.'), ms: 200, status: { code: 2 } },
    d: { ...call('small', 0.25), 'user.id': 'emma', ms: 200 },
  });
  const scores = [
    { traceId: ids.a, name: 'helpful', value: 0.9 },
    { traceId: ids.a, name: 'helpful', value: 0.1, author: 'second' },
    { traceId: ids.b, name: 'helpful', value: -1 },
    { traceId: ids.c, name: 'helpful', value: 0.8, passed: false },
    { traceId: ids.d, name: 'Tone', value: 'curt' },
    { sessionId: 's1', name: 'resolved', value: false },
  ];
  await project.api.mutate('recordScores', { projectId: project.id, scores });
  return ids;
}

describe('traces', () => {
  test('are filtered by model and metadata, whose values can be listed', async ({ project }) => {
    await traffic(project);
    expect(await names(project, { model: 'small' })).toEqual(['d', 'a']);
    for (const metadata of [{ plan: 'pro' }, { seats: 3 }, { seats: '3', flags: ['y'] }])
      expect(await names(project, { metadata })).toEqual(['a']);
    expect(await names(project, { metadata: { plan: null } })).toEqual(['d', 'c']);
    await expect(names(project, { metadata: 'pro' })).rejects.toThrow('metadata must be a JSON object');

    await indexed(project);
    expect(await values(project, 'field: MODEL')).toEqual(['house', 'large', 'small']);
    expect(await values(project, 'field: USER, prefix: "EM"')).toEqual(['Émile', 'emma']);
    expect(await values(project, 'field: USER, prefix: "%"')).toEqual([]);
    expect(await values(project, 'field: SESSION, first: 1')).toEqual(['s1']);
    expect(await values(project, 'field: TAG')).toEqual(['beta']);
    expect(await values(project, 'field: METADATA_KEY')).toEqual(['flags', 'plan', 'seats']);
    expect(await values(project, 'field: METADATA, key: "plan", prefix: "p"')).toEqual(['Plus', 'pro']);
    expect(await values(project, 'field: SCORE_NAME')).toEqual(['helpful', 'resolved', 'Tone']);
    await expect(values(project, 'field: METADATA')).rejects.toThrow('key names a field of the metadata');
  });

  test('are sorted with unknown figures last, and a cursor serves only its own order', async ({ project }) => {
    await traffic(project);
    const sorted = async (orderBy) => (await names(project, {}, { orderBy, first: 1 })).join('');
    expect(await sorted({ field: 'START_TIME', direction: 'ASC' })).toBe('abcd');
    expect(await sorted({ field: 'DURATION' })).toMatch(/^a(cd|dc)b$/);
    expect(await sorted({ field: 'COST' })).toMatch(/^b(ad|da)c$/);
    expect(await sorted({ field: 'COST', direction: 'ASC' })).toMatch(/^(ad|da)bc$/);
    expect(await sorted({ field: 'SCORE', score: 'helpful' })).toBe('cabd');
    expect(await sorted({ field: 'SCORE', score: 'helpful', direction: 'ASC' })).toBe('bacd');
    await expect(sorted({ field: 'SCORE' })).rejects.toThrow('orderBy.score names the score');

    const { pageInfo } = await listPage(project, 'traces', 'name', {
      first: 1,
      orderBy: { field: 'SCORE', score: 'helpful' },
    });
    await expect(
      listPage(project, 'traces', 'name', { after: pageInfo.endCursor, orderBy: { field: 'SCORE', score: 'Tone' } }),
    ).rejects.toThrow('not a cursor of this list');
  });

  test("are exported by the list's filter and order", async ({ project, api }) => {
    const ids = await traffic(project);
    await indexed(project);
    const view = 'filter: { search: "émile", from: "2020-01-01T00:00:00Z" }, orderBy: { field: COST }';
    const file = async (format) =>
      api.download(await ask(project, '', `exportTraces(format: ${format}, ${view}) { url }`));
    expect(await (await file('JSON')).json()).toMatchObject([
      { trace_id: ids.b, input: '=1+1', models: ['large'], cost_usd: 2, 'helpful.score': -1, tags: ['beta'] },
      { trace_id: ids.a, output: 'Which one?', metadata: { seats: 3 }, 'helpful.score': 0.5, 'helpful.passed': null },
      { trace_id: ids.c, status: 'ERROR', cost_usd: null, unpriced_calls: 1, 'helpful.passed': false },
    ]);
    expect(await (await file('CSV')).text()).toMatch(/^trace_id,name,.*,helpful.score,helpful.passed\r\n.*'=1\+1/);
  });
});

test('a session has its turns, totals, scores and transcript, and says what they lack', async ({ project, server }) => {
  const ids = await traffic(project);
  const fields = `traceCount errors userIds durationMs totalLatencyMs inputTokens costUsd unpricedCalls costIsPartial incomplete
    traces { totalCount nodes { name } } scores { name passed } turnScores { name count mean failed } transcript { content }`;
  const session = (id) => ask(project, '', `session(sessionId: "${id}") { ${fields} }`);
  expect(await session('s1')).toEqual({
    ...{ traceCount: 2, errors: 1, userIds: ['Émile'], durationMs: 2200, totalLatencyMs: 500, inputTokens: 20 },
    ...{ costUsd: 0.25, unpricedCalls: 1, costIsPartial: true, incomplete: false },
    traces: { totalCount: 2, nodes: [{ name: 'a' }, { name: 'c' }] },
    scores: [{ name: 'resolved', passed: false }],
    turnScores: [{ name: 'helpful', count: 3, mean: 0.65, failed: 1 }],
    transcript: ['My kettle leaks', 'Which one?', 'The blue one', 'Sorry.'].map((content) => ({ content })),
  });
  expect(await session('s2')).toMatchObject({ costIsPartial: false, scores: [] });
  expect(await session('none')).toBeNull();
  expect(await traceOf(project, ids.c, 'session { traceCount }')).toEqual({ session: { traceCount: 2 } });
  expect(await traceOf(project, ids.d, 'session { traceCount }')).toEqual({ session: null });
  expect(await readAll(project, 'sessions', 'sessionId', { first: 1 })).toEqual(['s1', 's2']);
  expect(await readAll(project, 'sessions', 'traceCount', { filter: { model: 'small' } })).toEqual([2]);
  const resolved = (passed) => ({ filter: { score: { name: 'resolved', passed } } });
  expect(await readAll(project, 'sessions', 'sessionId', resolved(false))).toEqual(['s1']);
  expect(await readAll(project, 'sessions', 'sessionId', resolved(true))).toEqual([]);

  await server.db.trace.updateMany({ where: { traceId: ids.b }, data: { sessionIncomplete: true } });
  expect(await session('s2')).toMatchObject({ incomplete: true, costIsPartial: true });
});

test('the command line searches and exports traces, and shows a session', async ({ project }) => {
  const ids = await traffic(project);
  await indexed(project);
  const evalgraph = commandFor(project);
  const [found, exported, sessions, session] = await Promise.all([
    evalgraph('traces kettle --where model=small --where metadata.plan=pro'),
    evalgraph('traces --sort score.helpful --ascending --format json'),
    evalgraph('sessions blue'),
    evalgraph('session s1'),
  ]);
  expect([found, exported, sessions, session].map(({ stderr }) => stderr)).toEqual(['', '', '', '']);
  expect(found.stdout.match(/[\da-f]{32}/g)).toEqual([ids.a]);
  expect(found.stdout).toContain('My kettle leaks');
  expect(exported.json().map(({ name }) => name)).toEqual(['b', 'a', 'c', 'd']);
  expect(sessions.stdout).toMatch(/s1 +Émile +2 +1 +at least \$0\.25/);
  expect(session.stdout).toMatch(/My kettle leaks.*Sorry\..*resolved +session +0\.000 +failed/s);
});
