import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { packagePath } from '../../src/base/package.ts';
import { runNode } from '../support/cli.ts';
import { firstEvent } from '../support/events.ts';
import { folderWith } from '../support/files.ts';
import { startModel } from '../support/model.ts';
import { CHANGE, Project, range, testWith } from '../support/project.ts';
import { newTraceId, send, span, spanIdOf, traceOf } from '../support/traces.ts';

const model = await startModel();
const config = `providers: [{id: lab, kind: openai_compatible, base_url: "${model.url}", retry: {attempts: 1}}]\njudge: {provider: lab, model: j}`;
const test = testWith({ configFile: join(folderWith({ 'c.yaml': config }), 'c.yaml') });
const verdict = (passed) => ({ reason: 'So it seems.', passed, score: Number(passed) });
const JUDGE = { name: 'polite', kind: 'llm_judge', config: { rubric: 'Is it polite?' } };
const STATE =
  'judgeStatus scoreWarning errorMessage whyNotScored unscored { name status } scores { id name passed judgeModel review { verdict } }';

async function live(project, entries = [JUDGE]) {
  const { api, id: projectId } = project;
  const metricsSetId = (await api.mutate('createMetricsSet', { projectId, name: 'live', entries })).id;
  const settled = async (id) => {
    await expect.poll(async () => (await api.node(id, 'judgeStatus')).judgeStatus).toMatch(/SCORED|ERROR/);
    return { id, ...(await api.node(id, STATE)) };
  };
  const submit = async (fields) =>
    (
      await api.mutate('submitLiveInteraction', {
        projectId,
        metricsSetId,
        question: 'Open today?',
        answer: 'No.',
        ...fields,
      })
    ).id;
  return { metricsSetId, settled, submit, scored: async (fields) => settled(await submit(fields)) };
}

test("a span's skip is found from its trace and its session, beside a turn that was scored", async ({
  api,
  project,
}) => {
  Object.assign(model, { reply: () => verdict(true), requests: [] });
  const { metricsSetId, settled } = await live(project);
  const traceId = newTraceId();
  const said = { 'input.value': 'Open?', 'output.value': 'No.', 'session.id': 'chat' };
  await send(project, span(traceId, 1, 0, said), span(traceId, 2, 1));
  const subjects = { traceIds: [traceId], spans: [{ traceId, spanId: spanIdOf(2) }] };
  const [whole, silent] = await api.mutate('scoreLive', { projectId: project.id, metricsSetId, ...subjects });
  for (const { id } of [whole, silent]) await settled(id);

  const found = await api.node(
    project.id,
    `trace(traceId: "${traceId}") { unscoredInteractions { id } } session(sessionId: "chat") { unscoredInteractions { id } }
    unscored: liveInteractions(filter: { unscored: true }) { nodes { id } }
    scored: liveInteractions(filter: { unscored: false }) { nodes { id } }`,
  );
  expect(found).toEqual({
    trace: { unscoredInteractions: [silent] },
    session: { unscoredInteractions: [silent] },
    unscored: { nodes: [silent] },
    scored: { nodes: [whole] },
  });
});

describe('an interaction', () => {
  test('is scored by the evaluators that need no reference, once however often it is sent', async ({
    api,
    project,
  }) => {
    Object.assign(model, { reply: () => verdict(true), requests: [] });
    const { scored, submit } = await live(project, [JUDGE, { kind: 'correctness' }]);
    await api.mutate('recordScores', {
      projectId: project.id,
      scores: [{ name: 'thumbs', value: 'up', interactionExternalId: 'turn-1' }],
    });
    const first = await scored({ externalId: 'turn-1' });
    expect(first).toMatchObject({
      ...{
        judgeStatus: 'SCORED',
        scoreWarning: null,
        whyNotScored: null,
        unscored: [{ name: 'correctness', status: 'SKIPPED' }],
      },
      scores: [{ name: 'polite', passed: true, judgeModel: 'lab/j' }, { name: 'thumbs' }],
    });
    expect([
      await submit({ externalId: 'turn-1', answer: 'Other.' }),
      await api.node(first.id, 'answer judgeStatus'),
      model.requests.length,
    ]).toEqual([first.id, { answer: 'No.', judgeStatus: 'SCORED' }, 1]);
  });

  test("says why it has no score, and a judge's failure is never one", async ({ project }) => {
    model.reply = () => ({ status: 400 });
    expect(await (await live(project)).scored()).toMatchObject({
      judgeStatus: 'ERROR',
      scores: [],
      whyNotScored: expect.stringContaining('HTTP 400'),
    });
    const other = await Project.create(project.api);
    expect(await (await live(other, [JUDGE, { kind: 'regex', config: { pattern: 'No' } }])).scored()).toMatchObject({
      judgeStatus: 'SCORED',
      scoreWarning: expect.stringContaining('polite: '),
      scores: [{ name: 'regex' }],
    });
    expect(await (await live(other, [{ kind: 'exact_match' }])).scored()).toMatchObject({
      scoreWarning: expect.stringContaining('No evaluator'),
      whyNotScored: expect.stringContaining('expected output'),
    });
  });

  test('waits out an outage, and subscribers hear when it is scored', async ({ api, project }) => {
    Object.assign(model, {
      reply: ({ name }, nth) => (name === 'late' && nth === 1 ? { status: 503 } : verdict(true)),
      requests: [],
    });
    const { submit } = await live(project);
    const feed = api.subscribe(
      `subscription { liveInteractionUpdated(projectId: "${project.id}", filter: {status: [SCORED, ERROR]}) { id judgeStatus } }`,
    );
    let update = await firstEvent(feed, submit);
    const id = await submit({ question: 'CASE-late' });
    for await (update of feed) if (update.id === id) break;
    expect([update, model.named('late').length]).toEqual([{ id, judgeStatus: 'SCORED' }, 2]);
  });

  test('batches are all or none', async ({ api, project }) => {
    const interactions = [
      { question: 'Q', answer: 'A' },
      { question: 'Q', answer: ' ' },
    ];
    await expect(api.mutate('submitLiveInteractions', { projectSlug: project.slug, interactions })).rejects.toThrow(
      'interactions[1]: answer is empty',
    );
    expect(await api.node(project.id, 'liveInteractions { totalCount }')).toEqual({
      liveInteractions: { totalCount: 0 },
    });
  });

  test('that is rescored leaves its review with the score that was judged', async ({ api, project }) => {
    model.reply = () => verdict(true);
    const { scored, settled } = await live(project);
    const { id, scores } = await scored();
    await api.mutate('reviewScore', {
      scoreId: scores[0].id,
      verdict: 'DISAGREE',
      correctedExplanation: 'It is curt.',
    });
    model.reply = () => verdict(false);
    await api.mutate('rescoreLiveInteractions', { ids: [id], bypassCache: true });
    expect((await settled(id)).scores).toMatchObject([{ passed: false, review: null }]);
    expect(await api.node(scores[0].id, 'superseded passed review { verdict }')).toEqual({
      superseded: true,
      passed: true,
      review: { verdict: 'DISAGREE' },
    });
    expect(
      (
        await api.node(
          project.id,
          'judgeCalibrations { kind scoreCount explanationEdits agreement { reviewed falsePositives } }',
        )
      ).judgeCalibrations,
    ).toEqual([
      { kind: 'llm_judge', scoreCount: 1, explanationEdits: 1, agreement: { reviewed: 1, falsePositives: 1 } },
    ]);
  });
});

describe('a rule', () => {
  const chat = (id, environment = 'production') =>
    span(id, 1, 0, {
      'deployment.environment': environment,
      'gen_ai.input.messages': JSON.stringify(
        ['Hi', 'Hello', 'Open?'].map((content, at) => ({ role: at % 2 ? 'assistant' : 'user', content })),
      ),
      'output.value': 'No.',
    });

  test('takes a stable sample of the traces that match, and each of the others says why it was left', async ({
    api,
    project,
  }) => {
    const ids = range(60).map((at) => (at + 1).toString(16).padStart(32, '0'));
    const takenAt = async (samplingRate) => {
      const own = await Project.create(api);
      const { metricsSetId } = await live(own, [{ kind: 'regex', config: { pattern: 'No' } }]);
      await api.mutate('setLiveRule', {
        projectId: own.id,
        name: 'some',
        filter: { environment: 'production' },
        samplingRate,
        metricsSetId,
      });
      await send(own, ...ids.map((id) => chat(id)), chat(newTraceId(), 'staging'), span(newTraceId(), 2, 1));
      const reasons = async () => (await api.node(own.id, 'traces { nodes { traceId whyNotScored } }')).traces.nodes;
      await expect
        .poll(
          async () => [...new Set((await reasons()).map(({ whyNotScored }) => whyNotScored?.slice(0, 18)))].sort(),
          { timeout: 20_000 },
        )
        .toEqual(['It matches no live', 'It matches the rul', 'Its root span has ', undefined]);
      return (await reasons()).flatMap(({ traceId, whyNotScored }) => (whyNotScored ? [] : traceId));
    };
    const [few, more] = [await takenAt(0.2), await takenAt(0.6)];
    expect(few.length).toBeLessThan(more.length);
    expect(more).toEqual(expect.arrayContaining(few));
    await send(project, chat(ids[0]));
    expect((await traceOf(project, ids[0], 'whyNotScored')).whyNotScored).toContain('No live rule');
  });

  test('reads the conversation, and documents that come after the root', async ({ api, project }) => {
    await api.mutate('setLiveRule', {
      projectId: project.id,
      name: 'all',
      metricsSetId: (await live(project, [{ kind: 'exact_match' }])).metricsSetId,
    });
    const id = newTraceId();
    const interaction = () =>
      expect.poll(
        async () =>
          (await traceOf(project, id, 'liveInteraction { question answer history { content } documents { id } }'))
            .liveInteraction,
        { timeout: 10_000 },
      );
    await send(project, chat(id));
    await interaction().toEqual({
      question: 'Open?',
      answer: 'No.',
      history: [{ content: 'Hi' }, { content: 'Hello' }],
      documents: null,
    });
    await send(project, span(id, 2, 1, { 'retrieval.documents.0.document.id': 'hours' }));
    await interaction().toMatchObject({ documents: [{ id: 'hours' }] });
  });
});

test('an audit corrects a lenient judge from its own reviews alone', async ({ api, project }) => {
  // The judge passes 80 of 100, and people 50.
  const judge = { kind: 'tone', model: 'm', promptVersion: '1' };
  const scores = await api.mutate('recordScores', {
    projectId: project.id,
    scores: range(100).map((at) => ({ name: 'tone', value: at < 80, traceId: newTraceId(), judge })),
  });
  const review = (id) => {
    const at = scores.findIndex((score) => score.id === id);
    return api.mutate('reviewScore', { scoreId: id, verdict: at >= 50 && at < 80 ? 'DISAGREE' : 'AGREE' });
  };
  const { id } = await api.mutate('createAudit', { projectId: project.id, judge, size: 60 });
  const read = () =>
    api.node(
      id,
      'scores(reviewed: false) { nodes { id } } findings { judgePassRate correctedPassRate interval { low high } warnings agreement { reviewed } }',
    );
  const queue = (await read()).scores.nodes.map((score) => score.id);
  for (const score of scores) if (!queue.includes(score.id)) await review(score.id);
  expect((await read()).findings).toMatchObject({
    judgePassRate: 0.8,
    correctedPassRate: null,
    agreement: { reviewed: 0 },
  });

  await review(queue[1]);
  expect((await read()).findings.correctedPassRate).toBeNull();
  await review(queue[0]);
  expect((await read()).findings.warnings).toEqual([expect.stringContaining('Only 2 labels')]);
  for (const scoreId of queue) await review(scoreId);
  const { findings } = await read();
  expect(findings).toMatchObject({ warnings: [], agreement: { reviewed: 60 } });
  expect(findings.interval.high).toBeLessThan(0.8);
  expect(Math.abs(findings.correctedPassRate - 0.5)).toBeLessThan(0.2);
  expect((await api.node(project.id, 'judgeCalibrations { agreement { rate kappa } }')).judgeCalibrations).toEqual([
    { agreement: { rate: 0.7, kappa: expect.closeTo(0.4) } },
  ]);
});

test("a verdict on an experiment's judged result counts for that judge", async ({ api, project }) => {
  model.reply = () => verdict(false);
  const { polite } = await project.score(await (await project.yesNo(1)).run(0), [
    await project.evaluator('polite', 'llm_judge', JUDGE.config),
  ]);
  for (const said of ['AGREE', 'DISAGREE'])
    await api.mutate('reviewResult', { runId: polite.id, itemKey: 'c0', verdict: said, reviewer: 'a reviewer' });
  expect((await project.results(polite.id, 'reviews { verdict }')).c0.reviews).toHaveLength(2);
  expect(
    (await api.node(project.id, 'judgeCalibrations { agreement { reviewed falseNegatives } }')).judgeCalibrations,
  ).toEqual([{ agreement: { reviewed: 1, falseNegatives: 1 } }]);
});

describe('promotion', () => {
  const itemsOf = async (api, id) =>
    (
      await api.node(
        id,
        'version { items { nodes { key input expectedOutput metadata sourceTraceId sourceSpanId sourceLiveInteraction { id } sourceDataset { id } } } }',
      )
    ).version.items.nodes;

  test('keeps the contract, is all or none, and never assumes that the answer was right', async ({ api, project }) => {
    const liveInteractionId = await (await live(project, [{ kind: 'exact_match' }])).submit({
      documents: [{ id: 'wrong-doc' }],
      history: [{ role: 'user', content: 'Hi' }],
    });
    const datasetId = await project.dataset([], { taskType: 'RAG_CHAT' });
    const promote = (promotion, fields) =>
      api.mutate(
        'promoteLiveInteractions',
        { datasetId, promotions: [{ liveInteractionId, ...promotion }], ...fields },
        CHANGE,
      );
    const gold = { expectedOutput: 'Yes.', expectedDocIds: ['hours'] };
    await expect(promote({})).rejects.toThrow('say what is expected');
    await expect(promote({ expectedOutput: 'Yes.' })).rejects.toThrow('promotions[0]: expected_doc_ids is empty');
    await expect(promote(gold, { expectedVersion: 2 })).rejects.toMatchObject({ code: 'CONFLICT' });
    expect([(await promote(gold, { dryRun: true })).created, await itemsOf(api, datasetId)]).toEqual([1, []]);

    await promote(gold);
    expect(await itemsOf(api, datasetId)).toMatchObject([
      {
        input: { history: [{ role: 'user', content: 'Hi' }], question: 'Open today?' },
        expectedOutput: 'Yes.',
        metadata: { expected_doc_ids: ['hours'], retrieved_doc_ids_at_promotion: ['wrong-doc'] },
        sourceLiveInteraction: { id: liveInteractionId },
      },
    ]);
    await project.experiment(datasetId);
    expect([await promote(gold), await promote({ ...gold, expectedOutput: undefined, useAnswer: true })]).toMatchObject(
      [
        { unchanged: 1, forked: false },
        { updated: 1, forked: true },
      ],
    );
  });

  test('shows what a trace has become, and a second time erases nothing', async ({ api, project }) => {
    const [traceId, datasetId] = [newTraceId(), await project.dataset()];
    await send(project, span(traceId, 1, 0, { 'input.value': 'I am Ann', 'output.value': 'No' }), span(traceId, 2, 1));
    const promote = (promotion) =>
      api.mutate('promoteTraces', { datasetId, promotions: [{ traceId, ...promotion }] }, '{ unchanged warnings }');
    const made = async (more = '') =>
      (
        await api.node(
          project.id,
          `promotionSource(traceId: "${traceId}" ${more}) { items { input expectedOutput tags weight metadata dataset { id } } }`,
        )
      ).promotionSource.items;
    expect(await made()).toEqual([]);
    await promote({ expectedOutput: 'Yes' });
    const edited = { input: 'I am X', expectedOutput: 'Yes', tags: ['hard'], weight: 3, metadata: { topic: 'names' } };
    await project.upsert(datasetId, [{ key: `trace:${traceId}`, ...edited }]);

    expect(await promote({ expectedOutput: null, tags: [] })).toEqual({ unchanged: 1, warnings: [] });
    expect([await made(), await made(`spanId: "${spanIdOf(2)}"`)]).toEqual([
      [{ ...edited, dataset: { id: datasetId } }],
      [],
    ]);
    expect((await promote({ useAnswer: true, tags: ['new'] })).warnings).toEqual([
      'expectedOutput was replaced in 1 item promoted before.',
    ]);
    expect(await made()).toMatchObject([{ expectedOutput: 'No', tags: ['hard', 'new'] }]);
  });

  test("gives a chat's third turn the two before it, from its session or its model call", async ({ api, project }) => {
    const ids = range(5).map(newTraceId);
    const turn = (at, more) =>
      span(ids[at], 1, 0, { 'input.value': `Q${at}`, 'output.value': `A${at}`, ...more }, { at: at * 1000 });
    const history = range(2).flatMap((at) => [
      { role: 'user', content: `Q${at}` },
      { role: 'assistant', content: `A${at}` },
    ]);
    const messages = [{ role: 'system', content: 'Be brief.' }, ...history, { role: 'user', content: 'Q4' }];
    const call = {
      'openinference.span.kind': 'LLM',
      'input.value': JSON.stringify({ messages }),
      'input.mime_type': 'application/json',
      'llm.output_messages.0.message.role': 'assistant',
      'llm.output_messages.0.message.content': 'A4',
    };
    await send(
      project,
      ...range(4).map((at) => turn(at, { 'session.id': 'chat' })),
      turn(4),
      span(ids[4], 2, 1, call, { at: 4010, ms: 50 }),
    );
    async function promoted(options, taskType) {
      const datasetId = await project.dataset([], { taskType });
      const promotions = [0, 2, 4].map((at) => ({ traceId: ids[at], useAnswer: true, expectedDocIds: ['d'] }));
      const { warnings } = await api.mutate('promoteTraces', { datasetId, promotions, ...options }, '{ warnings }');
      return { warnings, inputs: (await itemsOf(api, datasetId)).map(({ input }) => input) };
    }

    const later = ['Q2', 'Q4'].map((question) => ({ history, question }));
    expect(await promoted({ withHistory: true }, 'GENERIC')).toEqual({ warnings: [], inputs: ['Q0', ...later] });
    expect((await promoted({}, 'RAG_CHAT')).inputs).toEqual([{ history: [], question: 'Q0' }, ...later]);
    expect(await promoted({}, 'GENERIC')).toEqual({
      warnings: [expect.stringContaining('was left out of 2 items')],
      inputs: ['Q0', 'Q2', 'Q4'],
    });
  });

  test('goes from traces and spans to staging, and on to golden with its links', async ({ api, project }) => {
    const [traceId, staging, golden] = [newTraceId(), await project.dataset(), await project.dataset()];
    await send(
      project,
      span(traceId, 1, 0, { 'input.value': 'Outer' }),
      span(traceId, 2, 1, { 'input.value': 'Inner', 'output.value': 'Fine' }),
    );
    await api.mutate(
      'promoteTraces',
      {
        datasetId: staging,
        promotions: [
          { traceId, expectedOutput: 'A' },
          { traceId, spanId: spanIdOf(2), useAnswer: true, tags: ['ready'] },
        ],
      },
      CHANGE,
    );
    await expect(
      api.mutate(
        'promoteTraces',
        { datasetId: staging, promotions: [{ traceId, key: `span:${traceId}:${spanIdOf(2)}`, expectedOutput: 'A' }] },
        CHANGE,
      ),
    ).rejects.toThrow('came from elsewhere');
    const onward = () =>
      api.mutate('promoteDatasetItems', { datasetId: golden, sourceDatasetId: staging, tags: ['ready'] }, CHANGE);
    expect([await onward(), await onward()]).toMatchObject([{ created: 1 }, { unchanged: 1 }]);
    await api.act('deleteTrace', (await traceOf(project, traceId, 'id')).id);
    expect(await itemsOf(api, golden)).toMatchObject([
      {
        input: 'Inner',
        expectedOutput: 'Fine',
        sourceTraceId: traceId,
        sourceSpanId: spanIdOf(2),
        sourceDataset: { id: staging },
      },
    ]);
  });

  test('the nightly example promotes reviewed failures once, and leaves archived ones archived', async ({
    api,
    project,
  }) => {
    model.reply = () => verdict(false);
    const [{ scored }, datasetId] = [await live(project), await project.dataset([], { name: 'staging' })];
    await scored({ answer: 'Unreviewed.' });
    await api.mutate('reviewScore', {
      scoreId: (await scored()).scores[0].id,
      verdict: 'AGREE',
      comment: 'Sorry, not today.',
    });
    const night = async () =>
      (
        await runNode([packagePath('examples/promote-nightly.js'), project.slug, 'staging'], {
          env: { EVALGRAPH_URL: api.url },
        })
      ).stdout;
    expect(await night()).toBe('1 new, 0 already there; version 1\n');
    const [{ key, expectedOutput }] = await itemsOf(api, datasetId);
    await api.mutate('archiveDatasetItems', { datasetId, keys: [key] }, CHANGE);
    expect([expectedOutput, await night(), await itemsOf(api, datasetId)]).toEqual([
      'Sorry, not today.',
      '0 new, 1 already there; version 1\n',
      [],
    ]);
  });
});
