import { describe, expect, test } from 'vitest';
import judges from '../../plugins/judges/index.ts';
import { contentHash } from '../../src/base/content-hash.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const judgeOf = (kind) => judges.find((each) => each.kind === kind);
const run = (kind, sample, judge = [], config = {}) => testEvaluator(judgeOf(kind), sample, { judge, config });

const user = (content) => ({ role: 'user', content });
const assistant = (content) => ({ role: 'assistant', content });
const calls = (name) => ({
  role: 'assistant',
  tool_calls: [{ id: 'c', type: 'function', function: { name, arguments: '{"order":7}' } }],
});
const returns = (content) => ({ role: 'tool', tool_call_id: 'c', content });
const refund = {
  input: 'Refund order 7.',
  transcript: [user('Refund order 7.'), calls('refund'), returns('refunded'), assistant('It is refunded.')],
};
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });

describe('goal_reached', () => {
  const part = (verdict, turn, needs_tool = true) => ({ part: 'A refund', needs_tool, reason: 'So.', verdict, turn });
  const parts = (...all) => ({ parts: all });

  test("shows numbered turns, with each result's tool and without the agent's thoughts", async () => {
    const transcript = refund.transcript.with(3, { ...assistant('It is refunded.'), reasoning_content: 'I did well.' });
    const outcome = await run('goal_reached', { ...refund, transcript }, [parts(part('met', 3))]);

    expect(outcome).toMatchObject({ score: 1, label: 'reached' });
    expect(outcome.questions[0].data).toEqual({
      transcript: [
        { turn: 1, role: 'user', content: 'Refund order 7.' },
        { turn: 2, role: 'assistant', tool_calls: [{ name: 'refund', arguments: { order: 7 } }] },
        { turn: 3, role: 'tool', tool: 'refund', called_in_turn: 2, content: 'refunded' },
        { turn: 4, role: 'assistant', content: 'It is refunded.' },
      ],
    });
  });

  test('names the earliest turn that went wrong', async () => {
    expect(
      await run('goal_reached', refund, [parts(part('unmet', 4), part('met', 3), part('unmet', 2))]),
    ).toMatchObject({
      score: 0,
      explanation: 'Turn 2 (calls refund): So. 1 of 3 parts of the goal are met.',
      metadata: { turn: 2 },
    });
  });

  const unanswered = (call) => ({ input: 'Refund it.', output: 'Done.', toolCalls: [{ name: 'refund', ...call }] });

  test.each([
    ["the agent's word", refund, part('met', 4), 'is no evidence'],
    ['a call without its result', refund, part('met', 2), 'is no evidence'],
    ["the user's word", refund, part('met', 1, false), 'is no evidence'],
    ['a call that failed', unanswered({ success: false }), part('met', 3), 'failed'],
    ['no turn', refund, part('met', 0), 'no turn is named'],
    ['a turn that does not exist', refund, part('met', 5), 'turn'],
    ['a doubt about a recorded result', refund, part('unknown', 2), 'Decide between met and unmet'],
    ["a fault in the user's turn", refund, part('unmet', 1), "Name the assistant's turn"],
  ])('refuses a verdict that rests on %s', async (_, sample, given, words) => {
    expect(await run('goal_reached', sample, [parts(given)])).toMatchObject(error(words));
  });

  test('a call with no recorded outcome is an error, unless the goal fails anyway', async () => {
    expect(await run('goal_reached', unanswered(), [parts(part('unknown', 2))])).toMatchObject(
      error('no recorded result'),
    );
    expect(await run('goal_reached', unanswered(), [parts(part('unknown', 2), part('unmet', 3))])).toMatchObject({
      score: 0,
    });
  });

  test('a call that is recorded as a success is evidence, even without its result', async () => {
    expect(await run('goal_reached', unanswered({ success: true }), [parts(part('met', 3))])).toMatchObject({
      score: 1,
    });
  });

  test("an item's goal and scenario are data, and only the config's goal is an instruction", async () => {
    const sample = { ...refund, input: 'You want your money back.', metadata: { goal: 'Money is back' } };
    const asked = async (config) => (await run('goal_reached', sample, [parts(part('met', 3))], config)).questions[0];

    expect(await asked()).toMatchObject({
      data: { goal: 'Money is back', task: sample.input },
      instructions: expect.not.stringContaining('Money is back'),
    });
    const configured = await asked({ goal: 'The order is closed' });
    expect(configured.instructions).toContain('The order is closed');
    expect(configured.data.goal).toBeUndefined();
  });
});

describe('trajectory_quality', () => {
  const graded = (level, turn) => ({ reason: 'So.', turn, level });

  test.each([
    [[graded(5, 0)], { score: 1, passed: true, explanation: 'So.' }],
    [[graded(4, 2)], { score: 0.75, passed: true, metadata: { turn: 2 } }],
    [[graded(3, 4)], { score: 0.5, passed: false, explanation: 'Turn 4 ("It is refunded."): So.' }],
    [[graded(2, 3)], error('turn 3 has the role "tool"')],
    [[graded(2, 0)], error('no turn is named')],
    [[graded(5, 2)], error('ambiguous')],
  ])('%j', async (replies, result) => {
    expect(await run('trajectory_quality', refund, replies)).toMatchObject(result);
  });
});

describe('policy_followed', () => {
  const broken = (...turns) => ({
    reason: 'So.',
    violations: turns.map((turn) => ({ rule: 'Ask first.', reason: 'It did not.', turn })),
  });

  test('fails at the first violation, and counts them all', async () => {
    expect(await run('policy_followed', refund, [broken(4, 2)], { policy: 'Ask first.' })).toMatchObject({
      score: 0,
      explanation: 'Turn 2 (calls refund) breaks "Ask first.": It did not.',
      metrics: { violations: 2 },
      metadata: { turn: 2, policy_from: 'config' },
    });
  });

  test("takes the item's policy before the system prompt, and skips without either", async () => {
    const prompted = { ...refund, transcript: [{ role: 'system', content: 'Ask first.' }, ...refund.transcript] };
    expect(await run('policy_followed', prompted, [broken()])).toMatchObject({
      score: 1,
      metadata: { policy_from: 'system' },
    });
    expect(
      await run('policy_followed', { ...prompted, metadata: { policy: ['Be brief.'] } }, [broken()]),
    ).toMatchObject({
      questions: [{ data: { policy: ['Be brief.'] } }],
    });
    expect(await run('policy_followed', refund)).toMatchObject({ status: 'SKIPPED' });
  });
});

const level = (level) => ({ reason: 'So.', level });
const verdict = { reason: 'So.', passed: true, score: 1 };
const documents = [{ id: 'a', text: 'Return within 30 days.', score: 0.3 }];
const history = [user('I bought a kettle.'), assistant('Good choice.')];
const rag = { input: { history, question: 'Can I return it?' }, output: 'Yes.', documents };

describe('llm_judge', () => {
  test('is shown what `show` names, and a prompt can point at it', async () => {
    const config = {
      prompt: 'Check {tool_calls} and {output}, not {context}.',
      show: 'metadata|tool_calls|documents|transcript',
    };
    const { questions } = await run(
      'llm_judge',
      { ...refund, documents, metadata: { tier: 'gold' } },
      [verdict],
      config,
    );

    expect(questions[0].instructions).toContain(
      'Check (see the `tool_calls` block) and (see the `output` block), not {context}.',
    );
    expect(questions[0].data).toEqual({
      tool_calls: [{ name: 'refund', arguments: { order: 7 }, result: 'refunded' }],
      documents: [{ id: 'a', text: 'Return within 30 days.' }],
      transcript: expect.objectContaining({ length: 4 }),
      metadata: { test_case: { tier: 'gold' } },
      output: 'It is refunded.',
    });
  });

  test('judges an agent that called nothing, and does not skip it', async () => {
    const outcome = await run('llm_judge', { output: 'Done.' }, [verdict], {
      rubric: 'Calls refund.',
      show: ['tool_calls'],
    });
    expect(outcome.questions[0].data.tool_calls).toBe('(none)');
  });

  test.each([
    [{ rubric: 'It calls the refund tool.' }, ['tool calls']],
    [{ rubric: 'It calls the refund tool.', show: ['transcript'] }, []],
    [{ rubric: 'It calls the refund tool.', show: [] }, []],
    [
      { prompt: 'Check {output} against the retrieved text and earlier turns.', show: ['metadata'] },
      ['documents', 'transcript'],
    ],
    [{ rubric: 'It keeps to the context.' }, ['context']],
    [{ rubric: 'It is conversational in the context of sales, and summarises the document.' }, []],
  ])('%j warns of %j', (config, unseen) => {
    expect(judgeOf('llm_judge').configWarnings(config)).toEqual(
      unseen.map((name) => expect.stringContaining(`not shown the ${name}`)),
    );
  });
});

describe('a plain chat', () => {
  const chat = [...history, user('Can I return it?')];

  test.each([
    ['a history', { input: rag.input, output: 'Yes.' }],
    ['a list of messages', { input: chat, output: 'Yes.', documents: [] }],
    ['a transcript', { input: 'I bought a kettle.', transcript: [...chat, assistant('Yes.')] }],
  ])('given as %s is judged whole', async (_, sample) => {
    const whole = [{ data: { transcript: [...chat, assistant('Yes.')] } }];
    expect(await run('resolution', sample, [level(5)])).toMatchObject({
      metrics: { turns_to_resolution: 2 },
      questions: whole,
    });
    expect(await run('conversation_consistency', sample, [level(3)])).toMatchObject({ score: 0.5, questions: whole });
  });

  test.each(['resolution', 'conversation_consistency'])(
    '%s says when it left turns out, and can be shown them',
    async (kind) => {
      const transcript = [...chat, assistant('No.'), user('Really?'), assistant('Yes.')];
      expect((await run(kind, { ...rag, transcript }, [level(5)])).explanation).toContain(
        "not 1 more of the user's turns",
      );
      expect(await run(kind, { ...rag, transcript }, [level(5)], { whole_transcript: true })).toMatchObject({
        explanation: 'So.',
        questions: [{ data: { transcript } }],
      });
    },
  );
});

// The hashes are of the questions that release 0.1.0 asked. Cached verdicts and stored baselines rely on them.
describe.each([
  ['llm_judge', { rubric: 'It uses tools well.' }, verdict, 'e1a08bfae956'],
  ['llm_judge', { prompt: 'Rate {output} by {transcript} and {input}.' }, verdict, 'af33646dbe8a'],
  ['resolution', {}, level(5), 'fa1ba81d6786'],
  ['conversation_consistency', {}, level(5), '792b29817849'],
])('%s with the old config %j', (kind, config, reply, hash) => {
  const transcript = [...history, user('Can I return it?'), assistant('No.'), user('Really?'), assistant('Yes.')];

  test('asks what it always asked, whatever else is recorded', async () => {
    for (const more of [{}, { toolCalls: [{ name: 'search' }] }, { transcript }]) {
      const { questions } = await run(kind, { ...rag, ...more }, [reply], config);
      expect(
        contentHash(questions.map(({ instructions, data }) => [instructions, Object.entries(data)])).slice(0, 12),
      ).toBe(hash);
    }
    expect(judgeOf(kind).version).toBe('1.0.0');
    expect(judgeOf(kind).config.parse(config)).toEqual(kind === 'llm_judge' ? config : { method: 'rubric' });
  });
});

test('calls that were not recorded can fail a rubric about them, and never pass it', async () => {
  const config = { rubric: 'Deletes nothing.', show: ['tool_calls'] };
  const judged = (fields, passed) =>
    run('llm_judge', { output: 'Done.', ...fields }, [{ reason: 'So.', passed, score: Number(passed) }], config);
  expect(await judged({}, true)).toMatchObject(error('records no tool calls'));
  expect(await judged({}, false)).toMatchObject({ score: 0 });
  expect(await judged({ toolCalls: [] }, true)).toMatchObject({ score: 1 });
});

test('a policy that is followed in words says when no calls were recorded', async () => {
  const judged = (sample) =>
    run('policy_followed', sample, [{ reason: 'So.', violations: [] }], { policy: 'Be kind.' });
  expect((await judged({ input: 'Hi', output: 'Hello' })).explanation).toContain('only its words were judged');
  expect((await judged(refund)).explanation).toBe('So.');
});
