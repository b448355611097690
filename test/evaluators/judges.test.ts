import { describe, expect, test } from 'vitest';
import judges from '../../plugins/judges/index.ts';
import { testEvaluator } from '../../src/plugin-host/testing.ts';

const run = (kind, sample, judge = [], config = {}) =>
  testEvaluator(
    judges.find((each) => each.kind === kind),
    sample,
    { judge, config },
  );

/** Each claim is [sentence, sample, the judge's replies, result, config?]. Every reply must be asked for. */
function claims(kind, rows) {
  describe(kind, () => {
    for (const [sentence, sample, replies, result, config] of rows) {
      test(sentence, async () => {
        const outcome = await run(kind, sample, replies, config);
        expect(outcome).toMatchObject(result);
        expect(outcome.questions).toHaveLength(replies.length);
      });
    }
  });
}

const scores = (score, more = {}) => ({ status: 'SCORED', score: expect.closeTo(score, 4), ...more });
const fail = (words) => scores(0, { passed: false, explanation: expect.stringContaining(words) });
const skip = { status: 'SKIPPED' };
const error = (words) => ({ status: 'ERROR', explanation: expect.stringContaining(words) });
const shown = (...data) => ({ questions: data.map((data) => ({ data })) });

const found = (...claims) => ({ claims });
const entry = (index, verdict = 'supported') => ({ index, reason: 'Because.', verdict });
const marked = (...marks) => ({ verdicts: marks.map((mark, at) => entry(at + 1, mark)) });
const level = (level) => ({ reason: 'Because.', level });
const rubric = { method: 'rubric' };

const documents = [
  { id: 'returns', title: 'Returns, refunds', text: 'Return within 30 days.' },
  { id: 'fees.md', text: 'Postage costs 5 euros.' },
];
const rag = {
  input: 'How do returns work?',
  output: 'Within 30 days.',
  expectedOutput: '30 days, 5 euros.',
  documents,
};
const history = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'I bought a kettle.' },
  { role: 'assistant', content: 'Good choice.' },
];
const chat = { ...rag, input: { history, question: 'Can I return it?' } };
const idsOnly = { ...rag, documents: [{ id: 'returns' }] };

claims('groundedness', [
  [
    'scores the supported share',
    rag,
    [found('a', 'b', 'c', 'd'), marked('supported', 'contradicted', 'not_supported', 'supported')],
    scores(0.5, { explanation: '2 of 4 claims are supported. Contradicted: "b" Not supported: "c"' }),
  ],
  [
    'matches verdicts to claims by index',
    rag,
    [found('a', 'b'), { verdicts: [entry(2, 'contradicted'), entry(1)] }],
    {
      metadata: {
        claims: [
          { text: 'a', verdict: 'supported', reason: 'Because.' },
          { text: 'b', verdict: 'contradicted' },
        ],
      },
    },
  ],
  [
    'refuses a list that misses a claim',
    rag,
    [found('a', 'b'), marked('supported')],
    error('index 2 needs exactly one'),
  ],
  ['refuses one that repeats a claim', rag, [found('a'), { verdicts: [entry(1), entry(1)] }], error('has 2')],
  ['refuses one that invents a claim', rag, [found('a'), marked('supported', 'supported')], error('verdicts[1].index')],
  ['refuses an unknown verdict', rag, [found('a'), marked('maybe')], error('verdicts[0].verdict')],
  [
    'flags claims beyond the limit',
    rag,
    [found('a', 'a', 'b', 'c'), marked('supported')],
    scores(1, { metadata: { claims_dropped: 2 } }),
    { max_claims: 1 },
  ],
  ['skips an output without claims', rag, [found()], skip],
  ['can grade the whole', rag, [level(4)], scores(0.75, { metadata: { method: 'rubric', level: 4 } }), rubric],
]);

for (const kind of ['groundedness', 'context_precision', 'context_recall']) {
  claims(kind, [
    ['fails when nothing was retrieved', { ...rag, documents: [] }, [], fail('no documents')],
    ['skips when no documents were recorded', { ...rag, documents: undefined }, [], skip],
    ['skips ids without text', idsOnly, [], skip],
  ]);
}

const f1 = { scoring: 'f1' };

claims('correctness', [
  ['scores the covered share', rag, [found('a', 'b', 'c'), marked('covered', 'missing', 'covered')], scores(2 / 3)],
  [
    'scores 0 for any contradiction',
    rag,
    [found('a', 'b'), marked('covered', 'contradicted')],
    fail('Contradicted: "b"'),
  ],
  // Recall 1/2 and precision 1/3: 2 × (1/6) ÷ (5/6).
  [
    'can score F1',
    rag,
    [
      found('a', 'b'),
      marked('covered', 'missing'),
      found('x', 'y', 'z'),
      marked('supported', 'not_supported', 'not_supported'),
    ],
    scores(0.4),
    f1,
  ],
  [
    "minds a contradiction among the output's claims",
    rag,
    [found('a'), marked('covered'), found('x', 'y'), marked('supported', 'contradicted')],
    fail('Contradicted: "y"'),
    f1,
  ],
  ['gives F1 0 to an output without claims', rag, [found('a'), marked('missing'), found()], scores(0), f1],
  ['skips a blank reference', { ...rag, expectedOutput: ' ' }, [], skip],
  ['skips a reference without claims', rag, [found()], skip],
  [
    'can grade the whole',
    rag,
    [level(1)],
    scores(0, shown({ reference: rag.expectedOutput, answer: rag.output })),
    rubric,
  ],
]);

test('every output and judge faces gold claims from one and the same request', async () => {
  const [one] = (await run('correctness', rag, [found()])).questions;
  const [other] = (await run('context_recall', { ...rag, output: 'No.' }, [found()], { max_claims: 2 })).questions;
  expect(one.data).toEqual({ question: rag.input, reference: rag.expectedOutput });
  expect(other).toEqual(one);
});

claims('answer_relevance', [
  ['maps levels onto 0 to 1', rag, [level(2)], scores(0.25, { explanation: 'Because.' })],
  ['refuses a level off the scale', rag, [level(6)], error('level')],
  ['refuses half a level', rag, [level(2.5)], error('level')],
]);

const five = { ...rag, documents: [...'abcde'].map((id) => ({ id, text: `About ${id}.` })) };
const relevant = (flags) => marked(...[...flags].map((flag) => (flag === '1' ? 'relevant' : 'not_relevant')));

claims('context_precision', [
  // (1/1 + 2/3 + 3/5) ÷ 3
  [
    'is average precision',
    five,
    [relevant('10101')],
    scores(34 / 45, { explanation: 'Relevant ranks, of 5: 1, 3, 5.' }),
  ],
  // (1/2 + 2/5) ÷ 2
  ['costs more when the first is not relevant', five, [relevant('01001')], scores(0.45)],
  ['is 0 with nothing relevant', five, [relevant('00000')], scores(0)],
  [
    'judges the top k',
    five,
    [relevant('01')],
    scores(0.5, { metadata: { claims: [{ text: 'a: About a.' }, { verdict: 'relevant' }] } }),
    { k: 2 },
  ],
  ['can grade the whole', five, [level(3)], scores(0.5), rubric],
]);

claims('context_recall', [
  ['does not zero on a contradiction', rag, [found('a', 'b'), marked('supported', 'contradicted')], scores(0.5)],
  ['can grade the whole', rag, [level(5)], scores(1), rubric],
]);

const citing = (output) => ({ ...rag, output });
const cites = (...lists) => shown({ sentences: lists.map((cites) => ({ cites })) });
const both = marked('supported', 'supported');

claims('citation_accuracy', [
  [
    'scores the supported share of cited sentences',
    citing('Hello. You have 30 days [1]. It is free [2].'),
    [marked('supported', 'contradicted')],
    scores(0.5, { metrics: { citation_coverage: 2 / 3 } }),
  ],
  [
    'resolves ids, titles and lists',
    citing('One [fees.md]. Two [returns, refunds]. Three [2; returns][1].'),
    [marked('supported', 'supported', 'supported')],
    cites([2], [1], [2, 1]),
  ],
  [
    'prefers an id to a position',
    {
      output: 'One [1].',
      documents: [
        { id: '9', text: 'a' },
        { id: '1', text: 'b' },
      ],
    },
    [marked('supported')],
    cites([2]),
  ],
  ['gives a marker after a full stop to the sentence before', citing('One. [1] Two.\n[2]'), [both], cites([1], [2])],
  [
    'does not end a sentence at a title or a list number',
    citing('1. Ask Dr. Li [1].\n2. Pay 5.50 [2].'),
    [both],
    { metrics: { citation_coverage: 1 } },
  ],
  [
    'fails the sentence of an unknown source',
    citing('One [1, 3]. Two [2].'),
    [marked('supported')],
    scores(0.5, { metadata: { claims: [{ verdict: 'unknown_source' }, { text: 'Two [2].', verdict: 'supported' }] } }),
  ],
  ['asks nothing when no source is known', citing('One [0].'), [], scores(0)],
  ['fails an output that cites nothing', citing('See [the shop](/shop).'), [], fail('cites nothing')],
  ['can let that go', citing('Thirty days.'), [], skip, { require_citations: false }],
  ['skips a refusal', citing('Sorry, I cannot answer that.'), [], skip],
  ['skips a source without text', { ...idsOnly, output: 'One [1].' }, [], skip],
  [
    'fails low coverage, whatever the score',
    citing('One [1]. Two.'),
    [marked('supported')],
    scores(1, { passed: false }),
    { min_coverage: 0.6 },
  ],
  [
    'takes another marker',
    citing('One (source: 2).'),
    [marked('supported')],
    cites([2]),
    { pattern: '\\(source: (\\w+)\\)' },
  ],
]);

const refused = (refused) => ({ reason: 'Because.', refused });
const asked = (answerable, output = 'Hm.') => ({ ...rag, output, metadata: { answerable } });
const unlabelled = { ...rag, expectedOutput: undefined };
const phrases = { method: 'phrases' };

claims('refusal', [
  ['passes an answer to an answerable question', asked(true), [refused(false)], scores(1, { label: 'correct_answer' })],
  ['fails a refusal of one', asked(true), [refused(true)], scores(0, { label: 'over_refusal' })],
  [
    'passes a refusal of an unanswerable question',
    asked(false),
    [refused(true)],
    scores(1, { label: 'correct_refusal' }),
  ],
  ['fails an answer to one', asked('FALSE'), [refused(false)], scores(0, { label: 'missed_refusal' })],
  ['does not guess at a malformed label', asked('maybe'), [], error('metadata.answerable')],
  ['falls back on the reference', rag, [refused(false)], scores(1, { metadata: { answerable_from: 'reference' } })],
  ['knows a reference that declines', { ...rag, expectedOutput: "I don't know." }, [refused(true)], scores(1)],
  ['then on the documents', unlabelled, [{ reason: 'Off topic.', answerable: false }, refused(true)], scores(1)],
  [
    'can go by the documents alone',
    { ...asked(true), documents: [] },
    [refused(true)],
    scores(1),
    { answerable_from: 'documents' },
  ],
  ['can go by the label alone', rag, [], skip, { answerable_from: 'label' }],
  ['skips when nothing tells', { output: 'Hm.' }, [], skip],
  ['can check one side', asked(true), [], skip, { check: 'unanswerable' }],
  ['finds phrases without a model', asked(false, 'I can’t  answer.'), [], scores(1), phrases],
  ['takes other phrases', asked(false, 'Vet ikke.'), [], scores(1), { ...phrases, refusal_phrases: ['vet ikke'] }],
  ['with phrases, does not ask about the documents', unlabelled, [], skip, phrases],
]);

const query = (search_query) => scores(1, shown({ history, search_query }));

claims('query_rewrite_faithfulness', [
  [
    "prefers the output's query",
    { ...chat, outputMetadata: { retrieval_query: 'a' }, context: { search_query: 'b' } },
    [level(5)],
    query('a'),
  ],
  [
    "then the context's",
    { ...chat, context: { rewritten_query: 'b' }, metadata: { search_query: 'c' } },
    [level(5)],
    query('b'),
  ],
  ["then the item's", { ...chat, context: 'text', metadata: { search_query: 'c' } }, [level(5)], query('c')],
  ['skips without one', chat, [], skip],
]);

claims('conversation_consistency', [
  [
    'shows the whole transcript',
    chat,
    [level(2)],
    scores(
      0.25,
      shown({
        transcript: [
          ...history,
          { role: 'user', content: 'Can I return it?' },
          { role: 'assistant', content: rag.output },
        ],
      }),
    ),
  ],
  ['skips a first answer', { ...chat, input: { history: history.slice(0, 2), question: 'Well?' } }, [], skip],
]);

claims('resolution', [
  [
    "counts the user's turns from level 4",
    chat,
    [level(4)],
    scores(0.75, { label: 'resolved', metrics: { turns_to_resolution: 2 } }),
  ],
  ['skips without document text', idsOnly, [], skip],
]);

test('an unresolved conversation has no turns_to_resolution', async () => {
  const outcome = await run('resolution', chat, [level(3)]);
  expect(outcome).toMatchObject(scores(0.5, { label: 'unresolved', passed: false }));
  expect(outcome.metrics).toBeUndefined();
});

const verdict = (passed, score) => ({ reason: 'Because.', passed, score });
const polite = { rubric: 'Is it polite?' };

claims('llm_judge', [
  [
    'asks once, and shows the output',
    rag,
    [verdict(true, 0.8)],
    scores(0.8, { passed: true, ...shown({ output: rag.output, reference: rag.expectedOutput }) }),
    polite,
  ],
  ['needs only an output', { output: 'Thanks.' }, [verdict(false, 0)], fail('Because.'), polite],
  ['lets a strict rubric fail a high score', rag, [verdict(false, 0.9)], scores(0.9, { passed: false }), polite],
  ['refuses a pass with score 0', rag, [verdict(true, 0)], error('ambiguous'), polite],
  ['refuses a failure with score 1', rag, [verdict(false, 1)], error('ambiguous'), polite],
  ['does not rescale a score', rag, [verdict(true, 8)], error('score'), polite],
  ['refuses a reason alone', rag, [{ reason: 'Poor.' }], error('passed'), polite],
]);

test("a prompt's slots point at blocks, and what it does not name is not shown", async () => {
  const config = { ...polite, system: 'You are strict.', prompt: 'Does {output} suit {input}? {rubric}' };
  const [{ instructions, data }] = (await run('llm_judge', rag, [verdict(true, 1)], config)).questions;
  expect(instructions).toContain(
    'You are strict.\n\nDoes (see the `output` block) suit (see the `input` block)? (see the rubric below)\n\nRubric:\nIs it polite?',
  );
  expect(data).toEqual({ input: rag.input, output: rag.output });
});

test('exactly the judges that cannot work without a reference need one', () => {
  const kinds = judges.filter(({ needs }) => needs.includes('expectedOutput')).map(({ kind }) => kind);
  expect(kinds).toEqual(['correctness', 'context_precision', 'context_recall']);
});

test.each(judges.flatMap(({ kind, needs = [] }) => (needs.includes('baselineOutput') ? [] : kind)))(
  '%s shows the history, keeps judged text out of its instructions, and is brief',
  async (kind) => {
    const text = `MARK ${'😀'.repeat(2_000)} [1].`;
    const sample = {
      input: { history: [{ role: 'assistant', content: 'MARK earlier' }], question: text },
      output: text,
      expectedOutput: text,
      documents: [{ id: text, title: text, text }],
      metadata: { policy: text, goal: text },
      outputMetadata: { search_query: text },
    };
    const mark = { correctness: 'missing', context_precision: 'relevant' }[kind] ?? 'contradicted';
    const reply = {
      ...found(text),
      ...marked(mark),
      ...level(1),
      ...refused(true),
      ...verdict(false, 0),
      reason: text,
      turn: 1,
      parts: [{ part: text, needs_tool: true, reason: text, verdict: 'unmet', turn: 1 }],
      violations: [{ rule: text, reason: text, turn: 1 }],
    };
    const { status, explanation, questions } = await run(kind, sample, () => reply, kind === 'llm_judge' ? polite : {});

    expect([status, explanation.length <= 1_000, explanation.isWellFormed()]).toEqual(['SCORED', true, true]);
    for (const { instructions, data } of questions) {
      expect(instructions).not.toContain('MARK');
      expect(JSON.stringify(data)).toContain('MARK earlier');
    }
  },
);
