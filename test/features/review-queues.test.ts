import { describe, expect, onTestFinished } from 'vitest';
import { parseGlobalID } from '../../src/base/global-id.ts';
import { deleteTraces } from '../../src/features/traces/delete-traces.ts';
import { createTestDatabase } from '../support/database.ts';
import { signedIn } from '../support/people.ts';
import { Project, range, testWith } from '../support/project.ts';
import { Queue, sendQuestions } from '../support/queues.ts';
import { startTestServer } from '../support/server.ts';
import { newTraceId, send, span, spanIdOf } from '../support/traces.ts';

const test = testWith({ apiKey: 'the-operators-key' });

const PASS = { verdict: 'pass' };
const FAIL = { verdict: 'fail' };
const VERDICT = { name: 'verdict', type: 'LABEL', options: ['pass', 'fail'], passing: ['pass'] };
const questions = (count) => range(count).map((at) => `q${at}`);
const excerpts = (items) => items.map(({ excerpt }) => excerpt).sort();
const rowIdOf = (id) => Number(parseGlobalID(id).id);

async function queueOfTraces(project, count, settings = {}) {
  const traceIds = await sendQuestions(project, questions(count));
  const queue = await Queue.create(project, 'TRACE', settings);
  await queue.add({ traceIds });
  return Object.assign(queue, { traceIds, item: await queue.ids() });
}

const judge = ({ api, id: projectId }, subjects, value, name = 'helpful') =>
  api.mutate('recordScores', {
    projectId,
    scores: subjects.map((subject) => ({ name, value, explanation: 'So it seems.', ...subject })),
  });
const onTraces = (traceIds) => traceIds.map((traceId) => ({ traceId }));

const expireLeases = ({ db }, project) =>
  db.reviewLease.updateMany({ where: { projectId: rowIdOf(project.id) }, data: { expiresAt: new Date(0) } });

async function exported(queue, perReview = false) {
  const link = (await queue.read(`export(format: JSON, perReview: ${perReview}) { url }`)).export;
  return (await queue.api.download(link)).json();
}

/** Two experiments on `count` items, whose answers say which side they are. */
async function twoSides(project, count, candidate = () => ({})) {
  const dataset = await project.dataset(questions(count).map((key) => ({ key, input: key })));
  const outputs = (side, fields = () => ({})) =>
    questions(count).map((itemKey, at) => ({ itemKey, output: side, ...fields(at) }));
  const baselineId = await project.experiment(dataset, outputs('old'));
  return { baselineId, experimentId: await project.experiment(dataset, outputs('new', candidate)) };
}

describe('filling', () => {
  test("a filter takes what the list shows, and a seed's larger sample holds its smaller one", async ({ project }) => {
    await sendQuestions(project, questions(30), (at) => ({ 'user.id': at < 20 ? 'a' : 'b' }));
    const [first, same, other] = await Promise.all(
      ['s', 's', 't'].map((seed, at) => Queue.create(project, 'TRACE', { name: `queue ${at}`, seed })),
    );
    const traces = { userId: 'a' };

    expect(await first.add({ traces, sample: 5 })).toEqual({ matched: 20, added: 5, alreadyThere: 0, leftOut: [] });
    await same.add({ traces, sample: 5 });
    await other.add({ traces, sample: 5 });
    expect(excerpts(await same.items())).toEqual(excerpts(await first.items()));
    expect(excerpts(await other.items())).not.toEqual(excerpts(await first.items()));

    expect(await first.add({ traces, sample: 8 })).toMatchObject({ added: 3, alreadyThere: 5 });
    await first.add({ traces });
    expect(excerpts(await first.items())).toEqual(questions(20).sort());
  });

  test("a span's item shows that span, beside the verdict on it and not on its trace", async ({ project }) => {
    const traceId = newTraceId();
    const step = { 'openinference.span.kind': 'LLM', 'input.value': 'Inner?', 'output.value': 'Inner.' };
    await send(
      project,
      span(traceId, 1, 0, { 'input.value': 'Outer?', 'output.value': 'Outer.' }),
      span(traceId, 2, 1, step),
    );
    await judge(project, [{ traceId, spanId: spanIdOf(2) }], false);
    await judge(project, [{ traceId }], true);
    const spans = await Queue.create(project, 'SPAN', { judge: 'helpful' });
    const traces = await Queue.create(project, 'TRACE', { name: 'traces', judge: 'helpful' });

    await spans.add({ spans: { kind: ['LLM'] } });
    await traces.add({ traces: {} });

    const selection = 'content { input output } outcomes { judge { verdict } }';
    expect([...(await spans.items(selection)), ...(await traces.items(selection))]).toMatchObject([
      { content: { input: 'Inner?', output: 'Inner.' }, outcomes: [{ judge: { verdict: 'fail' } }, { judge: null }] },
      { content: { input: 'Outer?', output: 'Outer.' }, outcomes: [{ judge: { verdict: 'pass' } }, { judge: null }] },
    ]);
    expect(await spans.add({ spanIds: [{ traceId, spanId: spanIdOf(2) }] })).toMatchObject({
      matched: 1,
      alreadyThere: 1,
    });
  });

  test("a session's item holds the whole conversation", async ({ project }) => {
    const [turn] = await sendQuestions(project, ['Hello?', 'And then?'], () => ({ 'session.id': 'chat' }));
    await judge(project, [{ sessionId: 'chat' }], false);
    await judge(project, [{ traceId: turn }], true);
    const queue = await Queue.create(project, 'SESSION', { judge: 'helpful' });

    expect(await queue.add({ traces: {} })).toMatchObject({ matched: 1, added: 1 });

    const [{ content, outcomes }] = await queue.items(
      'content { transcript { content } } outcomes { judge { verdict } }',
    );
    expect(content.transcript.map((message) => message.content)).toEqual([
      ...['Hello?', 'Answer to Hello?'],
      ...['And then?', 'Answer to And then?'],
    ]);
    expect(outcomes[0].judge.verdict).toBe('fail');
  });

  test("results and pairs come by the filters of an experiment's and a comparison's lists", async ({
    api,
    project,
  }) => {
    const { run } = await project.yesNo(6);
    const baselineId = await run(1);
    const experimentId = await run(3);
    const [{ id: runId }] = (await api.node(experimentId, 'runs { id }')).runs;
    const results = await Queue.create(project, 'RESULT', { judge: 'quality' });
    const pairs = await Queue.create(project, 'PAIR', { name: 'pairs' });

    await results.add({ runId, results: { passed: false } });
    await results.add({ experimentId, outputs: { itemKey: 'c5' } });
    await pairs.add({ experimentId, baselineId, compared: { metric: 'quality', change: 'WORSE' } });

    const items = await results.items(
      'source { itemKey } content { output expectedOutput } outcomes { judge { verdict } }',
    );
    expect(
      items.map(({ source, content, outcomes }) => [source.itemKey, content.output, outcomes[0].judge.verdict]).sort(),
    ).toEqual([
      ['c0', 'no', 'fail'],
      ['c1', 'no', 'fail'],
      ['c2', 'no', 'fail'],
      ['c5', 'yes', 'pass'],
    ]);
    expect(excerpts(await pairs.items())).toEqual(['1', '2']);
  });

  test("a pair's sides come in the order of the seed, and a preference counts for the right one", async ({
    project,
  }) => {
    const sides = await twoSides(project, 21, (at) => (at === 20 ? { output: null, error: 'Timed out.' } : {}));
    const queue = await Queue.create(project, 'PAIR', { seed: 's' });
    const again = await Queue.create(project, 'PAIR', { seed: 's', name: 'again' });
    expect(await queue.add(sides)).toMatchObject({ matched: 20, added: 20 });
    await again.add(sides);

    const selection = 'content { output answerA answerB } source { candidateSide }';
    const items = await queue.items(selection);
    expect((await again.items(selection)).map(({ content }) => content)).toEqual(items.map(({ content }) => content));
    for (const { id, content, source } of items) {
      expect([content.output, content[`answer${source.candidateSide}`]]).toEqual([null, 'new']);
      await queue.review(id, { better: source.candidateSide });
    }

    const [{ counts, positions }] = (await queue.read('findings { counts { answer count } positions { count } }'))
      .findings;
    expect(counts[0]).toEqual({ answer: 'candidate', count: 20 });
    expect(Math.min(positions[0].count, positions[1].count)).toBeGreaterThan(4);
    expect(new Set((await exported(queue)).map((row) => row['better.answer']))).toEqual(new Set(['candidate']));
  });

  test('a side of a pair that only called tools shows its calls, and nothing tells which side it is', async ({
    project,
  }) => {
    const dataset = await project.dataset([{ key: 'a', input: 'Where is my order?' }]);
    const calling = (name) => project.experiment(dataset, [{ itemKey: 'a', output: '', toolCalls: [{ name }] }]);
    const queue = await Queue.create(project, 'PAIR');
    await queue.add({ baselineId: await calling('look_up'), experimentId: await calling('cancel') });

    const [{ content, source }] = await queue.items(
      'content { answerA answerB toolCalls { name } } source { candidateSide }',
    );
    const sides = [content.answerA, content.answerB];
    if (source.candidateSide === 'B') sides.reverse();
    expect(sides).toEqual([[{ name: 'cancel' }], [{ name: 'look_up' }]]);
    expect(content.toolCalls).toEqual([]);
  });

  test('what cannot be reviewed is counted, and what is not there is refused', async ({ api, project }) => {
    const [good] = await sendQuestions(project, ['Fine?']);
    const [large] = await sendQuestions(project, ['x'.repeat(1_100_000)]);
    const blank = newTraceId();
    await send(project, span(blank, 1));
    const other = await Project.create(api);
    const [foreign] = await sendQuestions(other, ['Secret?']);
    const queue = await Queue.create(project, 'TRACE');
    const results = await Queue.create(project, 'RESULT', { name: 'results' });

    await expect(queue.add({ traceIds: [good, foreign] })).rejects.toThrow(`has no trace "${foreign}"`);
    await expect(queue.add({ sessionIds: ['chat'] })).rejects.toThrow('holds traces, so it takes no sessionIds');
    await expect(queue.add({})).rejects.toThrow('Choose them with traces');
    const { experimentId } = await twoSides(other, 1);
    await expect(results.add({ experimentId })).rejects.toMatchObject({ code: 'NOT_FOUND' });

    const { added, leftOut } = await queue.add({ traceIds: [good, large, blank] });
    expect([added, leftOut.map(({ reason }) => reason).sort()]).toEqual([
      1,
      [expect.stringContaining('more than 2 MiB'), expect.stringContaining('recorded no input')],
    ]);
  });

  test('items, verdicts and reviews outlast their traces and experiments', async ({ server, api, project }) => {
    const traceIds = await sendQuestions(project, ['Kept?']);
    await judge(project, onTraces(traceIds), true);
    const traces = await Queue.create(project, 'TRACE', { judge: 'helpful' });
    await traces.add({ traceIds });
    const sides = await twoSides(project, 1);
    const pairs = await Queue.create(project, 'PAIR', { name: 'pairs' });
    await pairs.add(sides);
    await pairs.review(await pairs.take(), { better: 'tie' });

    const where = { projectId: rowIdOf(project.id) };
    await deleteTraces(
      server.db,
      (await server.db.trace.findMany({ where })).map(({ id }) => id),
    );
    await server.db.score.deleteMany({ where });
    await api.act('deleteExperiment', sides.experimentId);
    await traces.review(await traces.take(), PASS);

    expect(await traces.items('content { output } source { trace { id } }')).toMatchObject([
      { content: { output: 'Answer to Kept?' }, source: { trace: null } },
    ]);
    expect((await traces.read('findings { judge { compared rate } }')).findings).toEqual([
      { judge: { compared: 1, rate: 1 } },
    ]);
    expect(await pairs.items('status source { experiment { id } }')).toMatchObject([
      { status: 'REVIEWED', source: { experiment: null } },
    ]);
    expect(await exported(pairs)).toMatchObject([{ output: 'new', baseline_output: 'old', 'better.answer': 'tie' }]);
    await api.act('deleteProject', project.id);
    expect(await server.db.reviewQueueItem.count({ where })).toBe(0);
  });
});

describe('the form', () => {
  test('a question or an answer that makes no sense is refused by its place', async ({ project }) => {
    const create = (...asked) => Queue.create(project, 'TRACE', { questions: asked });
    await expect(create(VERDICT, VERDICT)).rejects.toThrow('questions[1]: an earlier question is named "verdict"');
    await expect(create({ ...VERDICT, passing: ['good'] })).rejects.toThrow('"good", which is not among its options');
    await expect(create({ name: 'tone', type: 'SCALE', judge: 'tone' })).rejects.toThrow('say which answers pass');
    await expect(create({ name: 'tone', type: 'SCALE', min: 5, max: 1 })).rejects.toThrow('goes from 5 to 1');
    await expect(create({ name: 'side', type: 'PREFERENCE' })).rejects.toThrow('only a queue of pairs');

    const asked = [VERDICT, { name: 'tone', type: 'SCALE', min: 0 }, { name: 'constructor', type: 'TEXT' }];
    const queue = await queueOfTraces(project, 1, { questions: asked });
    await expect(queue.review(queue.item.q0, { verdikt: 'pass', tone: 6 })).rejects.toThrow(
      /no question "verdikt".*\nanswers.verdict: it needs an answer.\nanswers.tone: it is 6/,
    );
    expect((await queue.review(queue.item.q0, { tone: 0, ...PASS })).answers).toEqual({ ...PASS, tone: 0 });
  });

  test('once there are reviews, it can grow but not lose an answer', async ({ project }) => {
    const queue = await queueOfTraces(project, 1);
    await queue.update({ questions: [VERDICT] });
    await queue.review(queue.item.q0, FAIL);

    const changed = (...asked) => queue.update({ questions: asked });
    await expect(changed({ ...VERDICT, options: ['pass', 'bad'] })).rejects.toThrow(
      'the option "fail" of "verdict" must stay',
    );
    await expect(changed({ ...VERDICT, name: 'other' })).rejects.toThrow('cannot be removed');
    await expect(changed(VERDICT, { name: 'tone', type: 'SCALE' })).rejects.toThrow('cannot be required');
    await judge(project, onTraces(queue.traceIds), true);
    await changed(
      { ...VERDICT, options: ['pass', 'fail', 'unclear'], judge: 'helpful' },
      { name: 'why', type: 'TEXT' },
    );

    expect((await queue.read('findings { judge { compared rate } }')).findings).toEqual([
      { judge: { compared: 1, rate: 0 } },
    ]);
  });
});

describe('leases', () => {
  async function workThrough(queues) {
    await Promise.all(
      queues.map(async (own) => {
        for (let id = await own.take(); id; id = await own.take()) await own.review(id, PASS);
      }),
    );
  }

  test('people at work together give each item exactly the reviews that it needs', async ({ project }) => {
    const queue = await queueOfTraces(project, 12, { reviewsPerItem: 2 });

    await workThrough(range(5).map((at) => queue.as(`r${at}`)));

    expect((await queue.items('reviewCount')).map(({ reviewCount }) => reviewCount)).toEqual(Array(12).fill(2));
  });

  test.runIf(process.env.DATABASE_URL)('and so do people at two servers', async () => {
    const database = await createTestDatabase();
    onTestFinished(database.drop);
    const servers = [
      await startTestServer({ database, worker: false }),
      await startTestServer({ database, worker: false }),
    ];
    onTestFinished(() => Promise.all(servers.map((server) => server.close())));
    const queue = await queueOfTraces(await Project.create(servers[0].api), 12);

    await workThrough(range(6).map((at) => new Queue(servers[at % 2].api, queue.id, `r${at}`)));

    expect((await queue.read('progress { open reviews }')).progress).toEqual({ open: 0, reviews: 12 });
  });

  test('a review that comes after its lease ran out is kept beside the other', async ({ server, project }) => {
    const queue = await queueOfTraces(project, 1);
    const slow = queue.as('slow');
    const quick = queue.as('quick');
    const renew = (own) => own.onItem('renewQueueItem', queue.item.q0, {}, '{ expiresAt }');
    const id = await slow.take();
    expect([await quick.take(), await renew(slow)]).toEqual([null, { expiresAt: expect.any(String) }]);

    await expireLeases(server, project);
    expect([await quick.take(), await renew(slow)]).toEqual([id, null]);
    await quick.review(id, PASS);
    await slow.review(id, FAIL);

    expect(await queue.items('status reviews { reviewer answers }')).toMatchObject([
      {
        status: 'DISPUTED',
        reviews: [
          { reviewer: 'quick', answers: PASS },
          { reviewer: 'slow', answers: FAIL },
        ],
      },
    ]);
  });

  test('a skipped item goes to others, and back to its skipper on request', async ({ project }) => {
    const queue = await queueOfTraces(project, 2);
    const own = queue.as('a');
    const skipped = await own.take();
    await own.onItem('releaseQueueItem', skipped, { skip: true });
    await own.review(await own.take(), PASS);

    expect(await own.take()).toBeNull();
    expect(await queue.read('ownProgress(reviewer: "a") { reviewed waiting skipped }')).toEqual({
      ownProgress: { reviewed: 1, waiting: 0, skipped: 1 },
    });
    expect(await queue.as('b').take()).toBe(skipped);
    await queue.as('b').onItem('releaseQueueItem', skipped);
    expect(await own.take({ includeSkipped: true })).toBe(skipped);
  });
});

describe('disagreements', () => {
  test('a tie waits for an editor, whose settlement counts while the votes stay', async ({ server, api, project }) => {
    const queue = await queueOfTraces(project, 1, { reviewsPerItem: 2 });
    const [a, b, editor, viewer] = await Promise.all(
      ['REVIEWER', 'REVIEWER', 'EDITOR', 'VIEWER'].map(async (role) => queue.as(await signedIn(server, project, role))),
    );
    const id = queue.item.q0;
    const state = async () => (await queue.items('status reviewCount outcomes { status answer }'))[0];
    await a.review(id, FAIL);
    await a.review(id, PASS);
    expect(await state()).toMatchObject({ status: 'OPEN', reviewCount: 1 });
    await b.review(id, FAIL);
    expect(await state()).toMatchObject({ status: 'DISPUTED', outcomes: [{ status: 'TIED', answer: null }, {}] });

    for (const refused of [viewer.take(), viewer.review(id, PASS), a.settle(id, PASS), a.add({ traces: {} })].map(
      (one) => one.catch(({ code }) => code),
    ))
      expect(await refused).toBe('FORBIDDEN');
    await expect(editor.settle(id, { note: 'Hmm.' })).rejects.toThrow('answers.verdict: it needs an answer');
    await editor.settle(id, FAIL);

    expect(await state()).toMatchObject({ status: 'SETTLED', reviewCount: 2, outcomes: [{ answer: 'fail' }, {}] });
    await expect(editor.api.act('deleteReviewQueue', queue.id)).rejects.toThrow('a queue with 3 reviews');
    await expect(editor.api.act('deleteReviewQueueItem', id)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await api.act('deleteReviewQueue', queue.id);
    const { activity } = await api.node(project.id, 'activity(first: 2) { nodes { action subjectName } }');
    expect(activity.nodes).toEqual([
      { action: 'DELETED', subjectName: 'queue' },
      { action: 'RECORDED', subjectName: 'the settlement of an item in queue' },
    ]);
  });

  test('a withdrawn review, or a higher number of reviewers, opens an item again', async ({ api, project }) => {
    const queue = await queueOfTraces(project, 1);
    const { id } = await queue.review(queue.item.q0, PASS);
    expect(await queue.as('b').take()).toBeNull();

    await api.act('deleteReview', id);
    await queue.as('b').review(await queue.as('b').take(), PASS);
    await queue.update({ reviewsPerItem: 2 });

    expect([await queue.as('b').take(), await queue.as('c').take()]).toEqual([null, queue.item.q0]);
  });

  test('agreement counts finished items, and holds the judge to the resolved answer', async ({ project }) => {
    const asked = [
      { ...VERDICT, judge: 'helpful' },
      { name: 'tone', type: 'SCALE', required: false },
    ];
    const queue = await queueOfTraces(project, 7, { reviewsPerItem: 2, questions: asked });
    // These scores come after the items were added, and the last but one has none.
    await judge(project, onTraces(queue.traceIds.slice(0, 3)), true);
    await judge(project, onTraces([queue.traceIds[3], queue.traceIds[4], queue.traceIds[6]]), false);
    const votes = ['pass pass', 'pass pass', 'fail fail', 'fail fail', 'pass fail', 'pass pass', 'pass'];
    for (const [at, both] of votes.entries())
      for (const [nth, verdict] of both.split(' ').entries())
        await queue.as(`r${nth}`).review(queue.item[`q${at}`], { verdict, ...(at === 0 && { tone: 4 + nth }) });

    const { findings, progress } = await queue.read(`progress { open disputed reviewsNeeded } findings {
      resolved tied mean people { subjects rate alpha } reviewers { name rate }
      judge { compared unjudged rate kappa cells { count } } }`);

    expect(progress).toEqual({ open: 1, disputed: 1, reviewsNeeded: 1 });
    expect(findings[0]).toMatchObject({
      resolved: 5,
      tied: 1,
      // Alpha is 1 − (n − 1) · disagreements / (passes · fails), with 7 passes and 5 fails.
      people: { subjects: 6, rate: expect.closeTo(5 / 6), alpha: expect.closeTo(1 - 11 / 35, 9) },
      reviewers: [
        { name: 'r0', rate: 5 / 6 },
        { name: 'r1', rate: 5 / 6 },
      ],
      judge: { compared: 4, unjudged: 1, rate: 0.75, kappa: 0.5, cells: [2, 0, 1, 1].map((count) => ({ count })) },
    });
    expect(findings[1]).toMatchObject({ tied: 1, mean: 4.5, judge: null });
  });

  test('answers that differ but both pass give a verdict, for the judge and for test cases', async ({
    api,
    project,
  }) => {
    const tone = { name: 'tone', type: 'SCALE', required: false, passFrom: 4, judge: 'helpful' };
    const queue = await queueOfTraces(project, 3, { reviewsPerItem: 2, questions: [tone] });
    await judge(project, onTraces(queue.traceIds), true);
    for (const [at, both] of ['45', '12', '34'].entries())
      for (const point of both) await queue.as(`r${point}`).review(queue.item[`q${at}`], { tone: Number(point) });
    const input = { queueId: queue.id };

    expect(
      (await queue.read('findings { people { rate } judge { compared tied rate people { rate } } }')).findings,
    ).toEqual([
      { people: { rate: 0 }, judge: { compared: 2, tied: 1, rate: 0.5, people: { rate: expect.closeTo(2 / 3) } } },
    ]);
    expect(await api.mutate('saveJudgeDataset', input, '{ itemCount }')).toEqual({ itemCount: 2 });
    const datasetId = await project.dataset();
    expect(await api.mutate('promoteQueueItems', { ...input, datasetId }, '{ change { created } }')).toEqual({
      change: { created: 1 },
    });
  });

  test("people's agreement on pairs is the same whichever side was shown first", async ({ project }) => {
    const sides = await twoSides(project, 6);
    const alphas = [];
    for (const seed of ['s', 't']) {
      const queue = await Queue.create(project, 'PAIR', { name: seed, seed, reviewsPerItem: 2 });
      await queue.add(sides);
      for (const { id, excerpt, content } of await queue.items('content { answerA }')) {
        const side = (answer) => ({ better: content.answerA === answer ? 'A' : 'B' });
        await queue.as('a').review(id, side('new'));
        await queue.as('b').review(id, side(excerpt === 'q0' ? 'old' : 'new'));
      }
      alphas.push((await queue.read('findings { people { alpha } }')).findings[0].people.alpha);
    }

    // With 11 votes for one side and 1 for the other, one disagreement is what chance gives.
    expect(alphas).toEqual([expect.closeTo(0, 9), expect.closeTo(0, 9)]);
  });
});

describe('a blind queue', () => {
  const TELLING =
    'status source { traceId } outcomes { answer judge { verdict } } reviews { answers } ownReview { answers }';
  const HIDDEN = { source: null, outcomes: null, reviews: null };

  test('hides an open item from all, and a finished one from all but editors', async ({ server, project }) => {
    const queue = await queueOfTraces(project, 1, { reviewsPerItem: 2, blind: true, judge: 'helpful' });
    await judge(project, onTraces(queue.traceIds), true);
    const [a, b, editor] = await Promise.all(
      ['REVIEWER', 'REVIEWER', 'EDITOR'].map(async (role) => queue.as(await signedIn(server, project, role))),
    );
    const answersSeenBy = async ({ api }) =>
      (await api.node(project.id, 'reviews { nodes { answers } }')).reviews.nodes.map(({ answers }) => answers);
    const { id } = await a.review(queue.item.q0, FAIL);
    // A comment would be outside the form, where everyone could read it.
    await expect(a.api.mutate('updateReview', { id, comment: 'It fails.' })).rejects.toThrow('reviewQueueItem');

    for (const other of [b, editor]) {
      expect(await other.items(TELLING)).toMatchObject([{ ...HIDDEN, status: 'OPEN', ownReview: null }]);
      expect(await answersSeenBy(other)).toEqual([null]);
    }
    expect((await editor.read('findings { resolved }')).findings).toEqual([{ resolved: 0 }]);
    expect(await exported(editor, true)).toEqual([]);

    await b.review(queue.item.q0, PASS);

    expect(await a.items(TELLING, '{status: REVIEWED}')).toMatchObject([
      { ...HIDDEN, status: 'REVIEWED', ownReview: { answers: FAIL } },
    ]);
    expect(await answersSeenBy(a)).toEqual([null, FAIL]);
    expect(await a.read('seed findings { resolved } progress { disputed settled }')).toEqual({
      seed: null,
      findings: null,
      progress: { disputed: null, settled: null },
    });
    await expect(a.items('', '{status: DISPUTED}')).rejects.toThrow('only an editor');
    await expect(a.items('', '{disagreed: false}')).rejects.toThrow('only an editor');
    await expect(exported(a)).rejects.toThrow('only an editor');
    expect(await editor.items(TELLING, '{disagreed: true}')).toMatchObject([
      {
        status: 'DISPUTED',
        reviews: [{ answers: FAIL }, { answers: PASS }],
        outcomes: [{ judge: { verdict: 'pass' } }, {}],
      },
    ]);

    await queue.update({ blind: false });
    expect(await answersSeenBy(a)).toEqual([PASS, FAIL]);
  });
});

describe('what reviews become', () => {
  test('test cases expect the correction, or else an answer that people passed', async ({ api, project }) => {
    const queue = await queueOfTraces(project, 5, { questions: [VERDICT, { name: 'fix', type: 'TEXT' }] });
    await queue.review(queue.item.q0, PASS);
    await queue.review(queue.item.q1, { ...FAIL, fix: 'The right answer.' });
    await queue.review(queue.item.q2, FAIL);
    await queue.as('a').review(queue.item.q3, PASS);
    await queue.as('b').review(queue.item.q3, FAIL);
    const datasetId = await project.dataset();
    const promote = (fields) =>
      api.mutate(
        'promoteQueueItems',
        { queueId: queue.id, datasetId, expectedFrom: 'fix', ...fields },
        '{ change { created unchanged } leftOut { example } }',
      );

    const { leftOut } = await promote();

    expect(leftOut.map(({ example }) => example).sort()).toEqual(['q2', 'q3', 'q4']);
    const { nodes } = (await api.node(datasetId, 'version { items { nodes { key input expectedOutput metadata } } }'))
      .version.items;
    expect(nodes.toSorted((a, b) => a.input.localeCompare(b.input))).toMatchObject([
      { key: `trace:${queue.traceIds[0]}`, input: 'q0', expectedOutput: 'Answer to q0', metadata: { review: PASS } },
      { input: 'q1', expectedOutput: 'The right answer.', metadata: { review: FAIL } },
    ]);
    expect((await promote({ withoutExpected: true })).change).toEqual({ created: 1, unchanged: 2 });
    await expect(promote({ itemIds: [queue.item.q3] })).rejects.toThrow('Its reviewers disagree');
    await expect(promote({ datasetId: await (await Project.create(api)).dataset() })).rejects.toMatchObject({
      code: 'NOT_FOUND',
    });
    const { activity } = await api.node(project.id, 'activity(first: 1) { nodes { action after } }');
    expect(activity.nodes).toMatchObject([{ action: 'PROMOTED', after: { items: 1, from: 'the review queue queue' } }]);

    const [key, input] = [`trace:${queue.traceIds[0]}`, 'q0'];
    await project.upsert(datasetId, [{ key, input, expectedOutput: 'Edited.', tags: ['kept'] }]);
    const again = { queueId: queue.id, datasetId, withoutExpected: true };
    const { existingCount, existing } = await api.mutate(
      'promoteQueueItems',
      again,
      '{ existingCount existing { key tags } }',
    );
    expect([existingCount, existing]).toEqual([3, expect.arrayContaining([{ key, tags: ['kept'] }])]);
    const after = (await api.node(datasetId, 'version { items { nodes { expectedOutput tags } } }')).version.items;
    expect(after.nodes).toContainEqual({ expectedOutput: 'Edited.', tags: ['kept'] });
    expect(after.nodes).toContainEqual({ expectedOutput: 'The right answer.', tags: [] });
  });

  test('a correction whose writer was outvoted or overruled is not expected', async ({ api, project }) => {
    const queue = await queueOfTraces(project, 2, { questions: [VERDICT, { name: 'fix', type: 'TEXT' }] });
    for (const id of Object.values(queue.item)) await queue.as('a').review(id, { ...FAIL, fix: 'A mistake.' });
    for (const name of ['b', 'c']) await queue.as(name).review(queue.item.q0, PASS);
    await queue.settle(queue.item.q1, PASS);
    const datasetId = await project.dataset();

    await api.mutate('promoteQueueItems', { queueId: queue.id, datasetId, expectedFrom: 'fix' }, '{ __typename }');

    const { nodes } = (await api.node(datasetId, 'version { items { nodes { expectedOutput } } }')).version.items;
    expect(nodes.map(({ expectedOutput }) => expectedOutput).sort()).toEqual(['Answer to q0', 'Answer to q1']);
  });

  test("a pair's test case expects the answer that people preferred", async ({ api, project }) => {
    const queue = await Queue.create(project, 'PAIR');
    await queue.add(await twoSides(project, 2));
    for (const { id, excerpt, content } of await queue.items('content { answerA }'))
      await queue.review(id, { better: (content.answerA === 'old') === (excerpt === 'q0') ? 'A' : 'B' });
    const datasetId = await project.dataset();

    await api.mutate('promoteQueueItems', { queueId: queue.id, datasetId }, '{ change { created } }');

    const { nodes } = (await api.node(datasetId, 'version { items { nodes { input expectedOutput } } }')).version.items;
    expect(nodes.map(Object.values).sort()).toEqual([
      ['q0', 'old'],
      ['q1', 'new'],
    ]);
  });

  test('a file has a row for each item, or for each review', async ({ project }) => {
    const queue = await queueOfTraces(project, 1, { reviewsPerItem: 2, judge: 'helpful' });
    await judge(project, onTraces(queue.traceIds), false);
    await queue.as('a').review(queue.item.q0, { ...PASS, note: 'Short.' });
    await queue.as('b').review(queue.item.q0, { ...PASS, note: 'Kind.' });

    expect(await exported(queue)).toMatchObject([
      {
        ...{ status: 'reviewed', trace_id: queue.traceIds[0], input: 'q0', output: 'Answer to q0', reviews: 2 },
        ...{ 'verdict.answer': 'pass', 'verdict.resolution': 'agreed', 'verdict.judge': 'fail' },
        'note.answer': 'Short.\n\nKind.',
      },
    ]);
    expect(await exported(queue, true)).toMatchObject([
      { reviewer: 'a', settles: false, 'note.answer': 'Short.' },
      { reviewer: 'b', settles: false, 'note.answer': 'Kind.' },
    ]);
  });
});
