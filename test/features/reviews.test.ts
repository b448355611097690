import { describe, expect } from 'vitest';
import { signedIn } from '../support/people.ts';
import { range, testWith } from '../support/project.ts';
import { Queue } from '../support/queues.ts';
import { newTraceId, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const test = testWith({ apiKey: 'the-operators-key' });

const judge = { kind: 'tone', model: 'simulated', promptVersion: '1' };
const FORBIDDEN = { code: 'FORBIDDEN' };

/** One judge's scores, oldest first. */
async function judged(project, passes, fields = {}) {
  const ids = [];
  for (const value of passes) {
    const scores = [{ sessionId: newTraceId(), name: 'polite', value, judge, ...fields }];
    ids.push((await project.api.mutate('recordScores', { projectId: project.id, scores }))[0].id);
  }
  return ids;
}

const people = (server, project, roles) =>
  Promise.all(Object.entries(roles).map(([name, role]) => signedIn(server, project, role, { name })));

const review = async (api, scoreId, verdict, fields = {}) =>
  (await api.mutate('reviewScore', { scoreId, verdict, ...fields })).id;

async function outcome(api, scoreId) {
  const { review, resolution } = await api.node(scoreId, 'review { id verdict } resolution { status review { id } }');
  expect(resolution.review?.id).toBe(review?.id);
  return [resolution.status, review?.verdict];
}

async function keyWith({ api, id: projectId }, scope) {
  const key = { projectId, name: 'nightly', scopes: [scope] };
  return api.as((await api.mutate('createApiKey', key, '{ secret }')).secret);
}

describe('a score', () => {
  test("keeps every reviewer's review, and one rule says which counts", async ({ server, api, project }) => {
    const [a, b, c, editor] = await people(server, project, {
      a: 'REVIEWER',
      b: 'REVIEWER',
      c: 'REVIEWER',
      e: 'EDITOR',
    });
    const [id] = await judged(project, [true]);
    const matches = async (filter) =>
      (await api.node(project.id, `scores(filter: { ${filter} }) { totalCount }`)).scores.totalCount;
    expect(await outcome(api, id)).toEqual(['UNREVIEWED', undefined]);

    await review(a, id, 'AGREE', { comment: 'Kind enough.' });
    expect(await outcome(api, id)).toEqual(['SINGLE', 'AGREE']);
    await review(b, id, 'DISAGREE', { comment: 'Curt.' });
    expect(await outcome(api, id)).toEqual(['TIED', undefined]);
    const filters = ['tied: true', 'tied: false', 'agreed: true', 'agreed: false', 'reviewed: true'];
    expect(await Promise.all(filters.map(matches))).toEqual([1, 0, 0, 0, 1]);
    await review(c, id, 'DISAGREE');
    expect(await outcome(api, id)).toEqual(['MAJORITY', 'DISAGREE']);
    expect(await Promise.all(filters.map(matches))).toEqual([0, 1, 0, 1, 1]);

    await expect(review(a, id, 'AGREE', { settles: true })).rejects.toThrow('needs the editor role');
    const settlement = await review(editor, id, 'AGREE', { settles: true });
    await review(api, id, 'DISAGREE', { settles: true });
    expect(await outcome(api, id)).toEqual(['SETTLED', 'AGREE']);
    await editor.act('deleteReview', settlement);
    expect(await outcome(api, id)).toEqual(['SETTLED', 'DISAGREE']);
    expect((await api.node(id, 'resolution { votes { reviewer comment } }')).resolution.votes).toEqual([
      { reviewer: 'a', comment: 'Kind enough.' },
      { reviewer: 'b', comment: 'Curt.' },
      { reviewer: 'c', comment: null },
    ]);
  });

  test('that many review at once keeps them all, and one counts', async ({ api, project }) => {
    const [id] = await judged(project, [true]);

    await Promise.all(
      range(14).map((at) => review(api, id, at % 7 < 4 ? 'AGREE' : 'DISAGREE', { reviewer: `r${at % 7}` })),
    );

    expect((await api.node(id, 'reviews { id }')).reviews).toHaveLength(7);
    expect(await outcome(api, id)).toEqual(['MAJORITY', 'AGREE']);
  });

  test('on a span or a session leads to it', async ({ api, project }) => {
    const traceId = newTraceId();
    const root = { 'input.value': 'Whole?', 'output.value': 'Whole.', 'session.id': 'chat' };
    await send(project, span(traceId, 1, 0, root), span(traceId, 2, 1, { 'input.value': 'Part?' }));
    const [ofSpan] = await judged(project, [true], { traceId, spanId: spanIdOf(2), sessionId: null });
    const [ofSession] = await judged(project, [true], { sessionId: 'chat' });

    const fields = 'span { input } session { traceCount }';
    expect(await api.node(ofSpan, fields)).toEqual({ span: { input: 'Part?' }, session: null });
    expect(await api.node(ofSession, fields)).toEqual({ span: null, session: { traceCount: 1 } });
  });
});

describe('a review', () => {
  test("is a signed-in person's own, whatever name anybody sends", async ({ server, api, project }) => {
    const [a] = await people(server, project, { a: 'REVIEWER' });
    const [id] = await judged(project, [true]);

    const own = await review(a, id, 'AGREE', { reviewer: 'b' });
    expect(await review(a, id, 'AGREE', { reviewer: 'c', comment: 'Mine.' })).toBe(own);
    for (const reviewer of ['a', a.email, `user:${a.user.id}`]) await review(api, id, 'AGREE', { reviewer });

    const { reviews } = await a.node(id, 'reviews { reviewer signedIn mine comment }');
    expect(reviews[0]).toEqual({ reviewer: 'a', signedIn: true, mine: true, comment: 'Mine.' });
    expect(reviews.slice(1)).toMatchObject(range(3).map(() => ({ signedIn: false, mine: false })));
    const listed = async (who) =>
      (await who.node(project.id, 'myReviews(reviewer: "a") { nodes { id } }')).myReviews.nodes;
    expect(await listed(a)).toEqual([{ id: own }]);
    expect(await listed(api)).toEqual([{ id: expect.not.stringMatching(`^${own}$`) }]);
  });

  test('is changed or withdrawn only by its reviewer or an admin, who is logged', async ({ server, api, project }) => {
    const roles = { a: 'REVIEWER', b: 'REVIEWER', editor: 'EDITOR', admin: 'ADMIN' };
    const [a, b, editor, admin] = await people(server, project, roles);
    const writer = await keyWith(project, 'WRITE');
    const [scoreId] = await judged(project, [true]);
    const id = await review(a, scoreId, 'AGREE', { comment: 'Fine.' });
    const change = (who, fields) =>
      who.mutate('updateReview', { id, ...fields }, '{ verdict comment reviewer editedBy }');

    for (const other of [b, editor, writer, api]) {
      await expect(change(other, { verdict: 'DISAGREE', reviewer: 'a' })).rejects.toMatchObject(FORBIDDEN);
      expect(await other.node(id, 'changeable')).toEqual({ changeable: false });
    }
    for (const other of [b, editor, writer])
      await expect(other.act('deleteReview', id)).rejects.toMatchObject(FORBIDDEN);
    await expect(change(a, { verdict: null })).rejects.toThrow('Withdraw the review instead');

    const changed = { verdict: 'DISAGREE', comment: 'Fine.', reviewer: 'a', editedBy: null };
    expect(await change(a, { verdict: 'DISAGREE' })).toEqual(changed);
    expect(await outcome(api, scoreId)).toEqual(['SINGLE', 'DISAGREE']);
    expect(await change(admin, { comment: null })).toEqual({ ...changed, comment: null, editedBy: 'admin' });
    await admin.act('deleteReview', id);

    expect(await outcome(api, scoreId)).toEqual(['UNREVIEWED', undefined]);
    const { activity } = await api.node(project.id, 'activity { nodes { action subjectType subjectName actorName } }');
    expect(activity.nodes.filter(({ subjectType }) => subjectType === 'Review')).toMatchObject([
      { action: 'DELETED', subjectName: 'by a', actorName: admin.email },
      { action: 'CHANGED', subjectName: 'by a', actorName: admin.email },
    ]);
  });

  test('by a program is replaced and deleted as in the first release', async ({ server, api, project }) => {
    const [editor] = await people(server, project, { editor: 'EDITOR' });
    const writer = await keyWith(project, 'WRITE');
    const [scoreId] = await judged(project, [true]);

    const id = await review(writer, scoreId, 'AGREE');
    expect(await review(writer, scoreId, 'DISAGREE')).toBe(id);
    expect(await api.node(scoreId, 'review { verdict reviewer }')).toEqual({
      review: { verdict: 'DISAGREE', reviewer: 'nightly' },
    });
    await expect(editor.act('deleteReview', id)).rejects.toMatchObject(FORBIDDEN);
    await writer.act('deleteReview', await review(writer, scoreId, 'AGREE', { reviewer: 'somebody' }));
    expect(await outcome(api, scoreId)).toEqual(['SINGLE', 'DISAGREE']);
  });

  test("of a trace gives its reviewer one vote, apart from the spans'", async ({ api, project }) => {
    const traceId = newTraceId();
    await send(project, span(traceId, 1, 0));
    const { id } = await traceOf(project, traceId, 'id');
    const label = (reviewer, fields) => api.mutate('reviewTrace', { id, reviewer, ...fields });
    const fields = 'resolution { status review { label } }';

    for (const said of ['good', 'good', 'bad']) await label('a', { label: said });
    await label('a', { comment: 'A note is no vote.' });
    await label('b', { label: 'bad' });
    await label('c', { label: 'slow', spanId: spanIdOf(1) });

    expect(await api.node(id, `${fields} span(spanId: "${spanIdOf(1)}") { ${fields} }`)).toEqual({
      resolution: { status: 'AGREED', review: { label: 'bad' } },
      span: { resolution: { status: 'SINGLE', review: { label: 'slow' } } },
    });
    await expect(label('c', { comment: 'Hm.', settles: true })).rejects.toThrow('A settlement needs a label.');
  });
});

describe('calibration', () => {
  test('counts each score once, and shows how well people agree', async ({ api, project }) => {
    const ids = await judged(project, [true, true, false, false]);
    await judged(project, [true], { name: 'brief', judge: { ...judge, promptVersion: '2' } });
    const said = [
      ['AGREE', 'AGREE'],
      ['AGREE', 'DISAGREE'],
      ['AGREE', 'AGREE'],
      ['DISAGREE', 'DISAGREE', 'AGREE'],
    ];
    for (const [at, verdicts] of said.entries())
      for (const [who, verdict] of verdicts.entries())
        await review(api, ids[at], verdict, { reviewer: `r${who}`, correctedExplanation: at === 1 ? 'Rather…' : null });

    const { judgeCalibrations } = await api.node(
      project.id,
      `judgeCalibrations { metrics scoreCount tied explanationEdits people { subjects reviews alpha }
        agreement { reviewed truePositives trueNegatives falseNegatives } }`,
    );

    // People's passes are 11, 10, 00 and 110: 4 of 9 coincidences differ, where chance gives 40 of 72.
    expect(judgeCalibrations).toMatchObject([
      {
        ...{ metrics: ['polite'], scoreCount: 4, tied: 1, explanationEdits: 2 },
        agreement: { reviewed: 3, truePositives: 1, trueNegatives: 1, falseNegatives: 1 },
        people: { subjects: 4, reviews: 9, alpha: expect.closeTo(1 - 4 / 9 / (40 / 72), 12) },
      },
      { metrics: ['brief'], tied: 0, people: { subjects: 0, alpha: null } },
    ]);
  });

  test('by an audit stops at a tie, and is exact once all are reviewed', async ({ api, project }) => {
    await judged(
      project,
      range(13).map((at) => at < 7),
    );
    const audit = await api.mutate(
      'createAudit',
      { projectId: project.id, judge },
      '{ id metrics scores { nodes { id } } }',
    );
    const ids = audit.scores.nodes.map(({ id }) => id);
    const fields =
      'findings { tied correctedPassRate interval { low high } warnings agreement { reviewed } people { rate } }';
    const findings = async () => (await api.node(audit.id, fields)).findings;

    for (const id of ids) await review(api, id, 'AGREE', { reviewer: 'a' });
    await review(api, ids[12], 'DISAGREE', { reviewer: 'b' });
    const tied = await findings();
    expect(tied).toMatchObject({ tied: 1, agreement: { reviewed: 12 }, people: { rate: 0 } });
    expect(tied.warnings[0]).toContain('tied on 1 score');
    expect(tied.interval.high - tied.interval.low).toBeCloseTo(1 / 13, 12);

    await review(api, ids[12], 'AGREE', { settles: true });
    const exact = 7 / 13;
    expect(await findings()).toMatchObject({
      correctedPassRate: exact,
      interval: { low: exact, high: exact },
      warnings: [],
    });
    expect(audit.metrics).toEqual(['polite']);
  });
});

describe('the queue', () => {
  const turnOf =
    (project) =>
    (who, fields = {}) =>
      who.mutate(
        'takeReviewTurn',
        { projectId: project.id, ...fields },
        '{ key others score { id } result { item { key } } }',
      );

  test('gives people who ask at once different scores, and each the same one again', async ({ api, project }) => {
    const ids = await judged(project, [true, true, true]);
    const everyone = () => Promise.all(range(4).map((at) => turnOf(project)(api, { reviewer: `r${at}` })));

    const turns = await everyone();

    expect(turns.map(({ score }) => score?.id).sort()).toEqual([...ids, undefined].sort());
    expect(turns.map(({ others }) => others).sort()).toEqual([2, 2, 2, 3]);
    expect(await everyone()).toEqual(turns);
  });

  test('passes on what was skipped or left, and says when a turn is lost', async ({ server, project }) => {
    const [a, b, viewer] = await people(server, project, { a: 'REVIEWER', b: 'REVIEWER', v: 'VIEWER' });
    const [older, newer] = await judged(project, [true, false]);
    const turn = turnOf(project);

    const { key } = await turn(a);
    expect(await turn(a, { skip: [key] })).toMatchObject({ score: { id: older }, others: 0 });
    expect(await turn(b)).toMatchObject({ key, score: { id: newer } });
    expect(await turn(a, { keep: key })).toMatchObject({ key: null, others: 1 });

    await server.db.$executeRaw`update review_lease set expires_at = now() - interval '1 second'`;
    expect(await turn(a, { keep: key })).toMatchObject({ key });
    await review(b, newer, 'AGREE');
    expect(await turn(a, { filter: { passed: false } })).toMatchObject({ key: null, others: 0 });
    await expect(turn(viewer)).rejects.toThrow('needs the reviewer role');
  });

  test('asks others for a second opinion, and to break a tie', async ({ server, project }) => {
    const [a, b, c] = await people(server, project, { a: 'REVIEWER', b: 'EDITOR', c: 'REVIEWER' });
    const [id] = await judged(project, [true]);
    const gets = async (who, need) => (await turnOf(project)(who, { need })).score?.id === id;

    expect([await gets(b, 'SECOND'), await gets(c, 'TIE'), await gets(a, 'FIRST')]).toEqual([false, false, true]);
    await review(a, id, 'AGREE');
    expect([await gets(a, 'SECOND'), await gets(b, 'SECOND'), await gets(c, 'SECOND')]).toEqual([false, true, false]);
    await review(b, id, 'DISAGREE');
    expect([await gets(c, 'SECOND'), await gets(a, 'TIE'), await gets(b, 'TIE')]).toEqual([false, false, true]);
    await review(b, id, 'AGREE', { settles: true });
    expect(await gets(c, 'TIE')).toBe(false);
  });

  test("of a run's audit goes in the order of the draw", async ({ api, project }) => {
    const experimentId = await project.experiment(
      await project.dataset(range(3).map((at) => ({ key: `c${at}`, input: at }))),
      range(3).map((at) => ({ itemKey: `c${at}`, output: 'yes' })),
    );
    const results = range(3).map((at) => ({ itemKey: `c${at}`, passed: true }));
    const { id: runId } = await api.mutate('recordResults', { experimentId, name: 'own', results });
    const audit = await api.mutate(
      'createAudit',
      { projectId: project.id, runId },
      '{ id results { nodes { item { key } } } }',
    );
    const next = async (reviewer) => (await turnOf(project)(api, { auditId: audit.id, reviewer })).result;

    const taken = [await next('a'), await next('b')];
    await api.mutate('reviewResult', { runId, itemKey: taken[0].item.key, verdict: 'AGREE', reviewer: 'a' });

    expect([...taken, await next('a')]).toEqual(audit.results.nodes);
  });
});

describe('a metric that people score', () => {
  const POLICY = 'tone: {min: 0.5}';

  async function manual(project, count = 2) {
    const dataset = await project.dataset(range(count).map((at) => ({ key: `c${at}`, input: at })));
    const experimentId = await project.experiment(
      dataset,
      range(count).map((at) => ({ itemKey: `c${at}`, output: 'Hi' })),
    );
    const label = async (who, results, fields = {}) =>
      who.mutate(
        'recordResults',
        {
          experimentId,
          name: 'tone',
          source: 'HUMAN',
          results: Object.entries(results).map(([itemKey, score]) => ({ itemKey, score })),
          ...fields,
        },
        '{ id finishedAt summary { mean scored errors } people { subjects rate } }',
      );
    const { id } = await label(project.api, {}, { threshold: 0.5 });
    return { id, experimentId, label };
  }

  test("keeps a second person's label, and a tie passes no gate", async ({ server, api, project }) => {
    const [a, b, c] = await people(server, project, { a: 'REVIEWER', b: 'REVIEWER', c: 'REVIEWER' });
    const { id, experimentId, label } = await manual(project);
    const passes = async () => (await project.gate(experimentId, POLICY)).passed;
    await label(a, { c0: 1, c1: 1 });
    expect(await passes()).toBe(true);

    const tied = { id, summary: { mean: 0.75, scored: 1, errors: 1 }, people: { subjects: 2, rate: 0.5 } };
    expect(await label(b, { c0: 0, c1: 0.5 })).toMatchObject(tied);
    for (const [who, results] of [
      [a, { c0: 1, c1: 1 }],
      [b, { c0: 0, c1: 0.5 }],
    ])
      expect(await label(who, results)).toMatchObject(tied);
    expect(await passes()).toBe(false);
    const { c0 } = await project.results(id, 'explanation resolution { status } reviews { reviewer passed }');
    expect(c0).toEqual({
      explanation: expect.stringContaining('tied: 1 for fail, 1 for pass'),
      resolution: { status: 'TIED' },
      reviews: [
        { reviewer: 'a', passed: true },
        { reviewer: 'b', passed: false },
      ],
    });

    expect((await label(c, { c0: 1 })).summary).toEqual({ mean: 0.875, scored: 2, errors: 0 });
    expect(await passes()).toBe(true);
    await expect(label(c, { c0: 0 }, { settles: true })).rejects.toMatchObject(FORBIDDEN);
    expect((await label(api, { c0: 0 }, { settles: true })).summary.mean).toBe(0.375);
    expect(await passes()).toBe(false);
  });

  test('follows a label that is changed or withdrawn', async ({ server, project }) => {
    const [a] = await people(server, project, { a: 'REVIEWER' });
    const { id, label } = await manual(project, 1);
    await label(a, { c0: 0 });
    await label(a, { c0: 1 });
    const [own] = (await a.node(project.id, 'myReviews { nodes { id } }')).myReviews.nodes;
    const result = async () => (await project.results(id, 'score passed explanation')).c0;
    expect(await result()).toMatchObject({ score: 1 });

    await a.mutate('updateReview', { id: own.id, score: 0.25, comment: 'Curt.' });
    expect(await result()).toEqual({ score: 0.25, passed: false, explanation: 'Curt.' });
    await expect(a.mutate('updateReview', { id: own.id, score: 3 })).rejects.toThrow('from 0 to 1');
    await a.act('deleteReview', own.id);

    expect(await result()).toBeUndefined();
    expect(await a.node(id, 'summary { mean scored }')).toEqual({ summary: { mean: null, scored: 0 } });
  });

  test('leaves the run that a decision rests on as it was', async ({ api, project }) => {
    const { id, experimentId, label } = await manual(project, 1);
    await label(api, { c0: 1 }, { reviewer: 'a' });
    await api.mutate('recordReleaseDecision', { experimentId, policy: POLICY }, '{ __typename }');
    expect((await label(api, { c0: 1 }, { reviewer: 'b' })).id).toBe(id);

    await label(api, { c0: 0 }, { reviewer: 'c' });
    const successor = await label(api, { c0: 0 }, { reviewer: 'd' });

    expect(successor.id).not.toBe(id);
    expect(await project.results(id, 'score')).toEqual({ c0: { score: 1 } });
    expect((await project.results(successor.id, 'reviews { id }')).c0.reviews).toHaveLength(4);
    expect((await project.gate(experimentId, POLICY)).passed).toBe(false);
  });

  test('keeps its labels when more outputs arrive', async ({ api, project }) => {
    const dataset = await project.dataset(range(2).map((at) => ({ key: `c${at}`, input: at })));
    const experimentId = await project.experiment(dataset, [{ itemKey: 'c0', output: 'Hi' }]);
    const label = (reviewer, passed) =>
      api.mutate('recordResults', {
        experimentId,
        name: 'tone',
        source: 'HUMAN',
        reviewer,
        results: [{ itemKey: 'c0', passed }],
      });
    await label('a', true);
    await label('b', false);

    await project.record(experimentId, [{ itemKey: 'c1', output: 'Hi' }]);
    const { id } = await label('a', true);

    expect((await project.results(id, 'status resolution { status }')).c0).toEqual({
      status: 'ERROR',
      resolution: { status: 'TIED' },
    });
  });

  test.for([false, true])(
    'never counts a label that was withdrawn, or one of an output that has changed (decided: %s)',
    async (decided, { api, project }) => {
      const { id, experimentId, label } = await manual(project, 3);
      await label(api, { c0: 1, c1: 1, c2: 1 }, { reviewer: 'a' });
      await label(api, { c0: 0.5 }, { reviewer: 'b' });
      if (decided) await api.mutate('recordReleaseDecision', { experimentId, policy: POLICY }, '{ __typename }');
      await project.record(experimentId, [{ itemKey: 'c0', output: 'Hi', documents: [{ id: 'late' }] }]);

      const { c0, c1 } = await project.results(id, 'reviews { id }');
      for (const withdrawn of [c0.reviews[1], c1.reviews[0]]) await api.act('deleteReview', withdrawn.id);

      expect(await project.results((await label(api, {})).id, 'score')).toEqual({ c2: { score: 1 } });
    },
  );

  test("under by_eval_type takes labels for its manual items, which are no judge's verdicts", async ({
    server,
    project,
  }) => {
    const [a, b] = await people(server, project, { a: 'REVIEWER', b: 'REVIEWER' });
    const items = ['manual', 'exact_match'].map((key) => ({ key, input: key, evalType: key, expectedOutput: 'yes' }));
    const experimentId = await project.experiment(
      await project.dataset(items),
      items.map(({ key }) => ({ itemKey: key, output: 'no' })),
    );
    await project.score(experimentId, [await project.evaluator('typed', 'by_eval_type')]);
    const label = (who, itemKey, passed) =>
      who.mutate('recordResults', { experimentId, name: 'typed', source: 'HUMAN', results: [{ itemKey, passed }] });

    await label(a, 'manual', true);
    const queue = await Queue.create(project, 'RESULT', { judge: 'typed' });
    await queue.add({ experimentId });
    const { id } = await label(b, 'manual', false);

    await expect(label(a, 'exact_match', true)).rejects.toThrow('it takes no label');
    expect(await project.results(id, 'status passed')).toEqual({
      manual: { status: 'ERROR', passed: null },
      exact_match: { status: 'SCORED', passed: false },
    });
    const judged = (await queue.items('outcomes { judge { verdict } }')).filter(({ outcomes }) => outcomes[0].judge);
    expect(judged).toMatchObject([{ excerpt: 'exact_match' }]);
  });

  test('takes a result from before labels were kept as one vote', async ({ server, api, project }) => {
    const { id, label } = await manual(project, 1);
    await label(api, { c0: 1 });
    await server.db.review.deleteMany({ where: { project: { slug: project.slug } } });

    await expect(label(api, { c0: 0 })).rejects.toMatchObject({ code: 'CONFLICT' });
    await label(api, { c0: 0 }, { reviewer: 'b' });

    expect((await project.results(id, 'status reviews { reviewer score }')).c0).toEqual({
      status: 'ERROR',
      reviews: [
        { reviewer: null, score: 1 },
        { reviewer: 'b', score: 0 },
      ],
    });
  });

  test('refuses a program that names nobody and contradicts itself, and stores none of that batch', async ({
    api,
    project,
  }) => {
    const { id, label } = await manual(project);
    await label(api, { c0: 1 });

    await expect(label(api, { c1: 1, c0: 0 })).rejects.toThrow('results[1]: the run already has another result');

    expect(await project.results(id, 'score')).toEqual({ c0: { score: 1 } });
  });

  test('is all that a reviewer may record', async ({ server, project }) => {
    const [a] = await people(server, project, { a: 'REVIEWER' });
    const { label } = await manual(project, 1);
    await label(project.api, { c0: 1 }, { name: 'another', forComparison: true });

    for (const fields of [{ name: 'another' }, { newRun: true }, { source: 'CLIENT' }, { forComparison: true }])
      await expect(label(a, { c0: 1 }, fields)).rejects.toThrow('needs the editor role');
  });
});
