// The layouts are other tools'. The content is made up.
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { Problems } from '../../src/base/errors.ts';
import { readOutputs } from '../../src/features/experiments/files/read-outputs.ts';
import { collect, csv, items, lines, outputs } from './files.ts';

const completion = (content) => ({
  id: 'chatcmpl-1',
  model: 'm',
  choices: [{ message: { role: 'assistant', content, reasoning_content: 'Not Bergen.' }, finish_reason: 'stop' }],
  usage: { prompt_tokens: 12, completion_tokens: 2, prompt_tokens_details: { cached_tokens: 8 } },
});
const claude = { role: 'assistant', stop_reason: 'end_turn', content: [{ type: 'text', text: 'Oslo' }] };
const gemini = { candidates: [{ content: { parts: [{ text: 'Oslo' }] } }] };
const asked = [{ role: 'user', content: 'Norway?' }];

async function reportOf(name, content, options = {}) {
  const reading = readOutputs(new File([content], name), options, new Problems());
  await collect(reading.batches);
  return reading.report();
}

describe("a provider's response", () => {
  test('gives its answer, tokens and reasoning, and yields to the columns beside it', async () => {
    expect(await outputs('a.jsonl', lines({ id: 'a', response: completion('Oslo'), output_tokens: 5 }))).toEqual([
      {
        itemKey: 'a',
        output: 'Oslo',
        toolCalls: [],
        inputTokens: 12,
        outputTokens: 5,
        totalTokens: 14,
        metadata: { model: 'm', finish_reason: 'stop', reasoning: 'Not Bergen.', usage: { cache_read_tokens: 8 } },
      },
    ]);
  });

  test.each([
    JSON.stringify(completion('Oslo')),
    "{'choices': [{'message': {'content': 'Oslo', 'refusal': None}}]}",
    "ChatCompletion(id='c', choices=[Choice(message=ChatCompletionMessage(content='Oslo', audio=None))])",
  ])('is read from a cell: %s', async (response) => {
    expect(await outputs('a.csv', csv({ id: 'a', response }))).toMatchObject([{ output: 'Oslo' }]);
  });

  test('is not cut at its commas in a file of semicolons', async () => {
    const usage = 'Usage(cached=0, input_tokens=3, output_tokens=1, output_tokens_details=None)';
    const file = `id;response\na;"Message(role='assistant', content=[], stop_reason=None, usage=${usage})"`;
    expect(await outputs('a.csv', file)).toMatchObject([{ output: '', inputTokens: 3 }]);
  });

  test('is kept whole on request', async () => {
    const [row] = await outputs('a.jsonl', lines({ id: 'a', output: gemini }), { raw: true });
    expect(row).toEqual({ itemKey: 'a', output: gemini });
  });

  test("may be the row itself, whose id is then no item's", async () => {
    const [row] = await outputs('a.jsonl', lines(completion('Oslo')), { byPosition: true });
    expect([row.itemKey, row.output, row.inputTokens]).toEqual([undefined, 'Oslo', 12]);
  });
});

test.each(
  Object.entries({
    OpenAI: [
      { id: 'r2', custom_id: 'b', response: { status_code: 429, body: { error: { message: 'Busy' } } }, error: null },
      { id: 'r1', custom_id: 'a', response: { status_code: 200, body: completion('Oslo') }, error: null },
    ],
    'expired OpenAI': [
      { id: 'r2', custom_id: 'b', response: null, error: { code: 'batch_expired', message: 'Busy' } },
      { id: 'r1', custom_id: 'a', response: { status_code: 200, body: completion('Oslo') }, error: null },
    ],
    Anthropic: [
      { custom_id: 'b', result: { type: 'errored', error: { type: 'error', error: { message: 'Busy' } } } },
      { custom_id: 'a', result: { type: 'succeeded', message: claude } },
    ],
    Gemini: [
      { key: 'b', error: { code: 8, message: 'Busy' } },
      { key: 'a', response: gemini },
    ],
    Vertex: [
      { key: 'b', status: '{"code":8,"message":"Busy"}', processed_time: 't', request: {}, response: {} },
      { key: 'a', status: '', processed_time: 't', request: {}, response: gemini },
    ],
    Bedrock: [
      { recordId: 'b', modelInput: { messages: asked }, error: { errorCode: 429, errorMessage: 'Busy' } },
      { recordId: 'a', modelInput: { messages: asked }, modelOutput: claude },
    ],
  }),
)('%s batch results give answers and failures', async (_, rows) => {
  const read = await outputs('a.jsonl', lines(...rows));
  expect(read.map(({ itemKey, output, error }) => [itemKey, output, error])).toEqual([
    ['b', undefined, 'Busy'],
    ['a', 'Oslo', undefined],
  ]);
});

test("a batch's requests are a dataset, and name the results that have no id", async () => {
  const body = { messages: [{ role: 'system', content: 'Be brief.' }, ...asked] };
  const request = { contents: [{ parts: [{ text: 'Norway?' }] }] };

  expect(await items('a.jsonl', lines({ custom_id: 'a', method: 'POST', body, expected: 'Oslo' }))).toEqual([
    { key: 'a', input: 'Norway?', expectedOutput: 'Oslo' },
  ]);
  expect(await outputs('a.jsonl', lines({ request, response: gemini }))).toMatchObject([{ input: 'Norway?' }]);
});

test("the column mapping names the tool's own columns, and wins", async () => {
  const row = { id: 'r1', custom_id: 'a', response: { status_code: 200, body: completion('Oslo') } };
  const columns = { itemKey: 'id', output: 'response.body.choices[0].finish_reason' };

  expect(await outputs('a.jsonl', lines(row), { columns })).toEqual([{ itemKey: 'r1', output: 'stop' }]);
});

describe('Inspect', () => {
  const answer = {
    role: 'assistant',
    content: [
      { type: 'reasoning', reasoning: 'attachment://f0' },
      { type: 'text', text: 'Oslo' },
    ],
  };
  const sample = (id, epoch, fields = {}) => ({
    id,
    epoch,
    input: [{ id: `random-${epoch}`, ...asked[0] }],
    target: ['Oslo'],
    messages: [
      { role: 'assistant', content: '', tool_calls: [{ id: 'c', function: 'atlas', arguments: { land: 'NO' } }] },
      { role: 'tool', tool_call_id: 'c', content: '', error: { message: 'No such page' } },
      answer,
    ],
    output: { model: 'm', choices: [{ message: answer, stop_reason: 'stop' }] },
    model_usage: { 'lab/m': { input_tokens: 5, input_tokens_cache_read: 10 }, 'lab/judge': { input_tokens: 900 } },
    scores: { match: { value: 'C' } },
    working_time: 1.234,
    attachments: { f0: 'Not Bergen.' },
    ...fields,
  });
  const failed = { output: { choices: [] }, error: { message: 'Down', traceback: '…' } };
  const samples = [sample(2, 1), sample(10, 1, failed), sample(2, 2)];
  const header = { version: 2, status: 'success', eval: { task: 'capitals' } };
  const log = JSON.stringify({ ...header, samples });
  const archive = zipSync(
    Object.fromEntries([
      ...samples
        .toReversed()
        .map((one) => [`samples/${one.id}_epoch_${one.epoch}.json`, Buffer.from(JSON.stringify(one))]),
      ['header.json', Buffer.from(JSON.stringify(header))],
    ]),
  );

  test.each([
    ['log.json', log],
    ['log.eval', archive],
  ])('%s gives an item for each sample and a trial for each epoch', async (name, content) => {
    expect(await items(name, content)).toEqual(
      ['2', '10'].map((key) => ({ key, input: 'Norway?', expectedOutput: 'Oslo' })),
    );
    expect(await outputs(name, content)).toMatchObject([
      {
        itemKey: '2',
        trial: 1,
        output: 'Oslo',
        toolCalls: [{ name: 'atlas', arguments: { land: 'NO' }, result: 'No such page', success: false }],
        latencyMs: 1234,
        inputTokens: 15,
        metadata: { reasoning: 'Not Bergen.', scores: { match: 'C' } },
      },
      { itemKey: '10', error: 'Down' },
      { itemKey: '2', trial: 2 },
    ]);
  });

  test('a log that did not finish gets a warning, and one that is cut short an error', async () => {
    const report = await reportOf('log.json', JSON.stringify({ ...header, status: 'cancelled', samples }));

    expect(report).toMatchObject({ recognizedAs: 'an Inspect log', warnings: [expect.stringContaining('cancelled')] });
    await expect(items('log.eval', archive.subarray(0, 300))).rejects.toThrow(/cannot be read as an Inspect log/);
  });
});

describe('Ragas', () => {
  test('document ids go with their passages', async () => {
    const file = csv({
      user_input: 'Norway?',
      retrieved_contexts: String.raw`['Page 1.\nOslo', "It's north."]`,
      retrieved_context_ids: "['d1', 2]",
      reference_context_ids: "['d1']",
      response: 'Oslo',
    });

    expect((await outputs('a.csv', file))[0].documents).toEqual([
      { id: 'd1', text: 'Page 1.\nOslo' },
      { id: '2', text: "It's north." },
    ]);
    expect((await items('a.csv', file))[0].metadata.expected_doc_ids).toEqual(['d1']);
  });

  test("in its old layout, the application's answer is not the expected one", async () => {
    const file = csv({ question: 'Peru?', contexts: "['a'\n 'b']", answer: 'Cusco', ground_truths: "['Lima']" });

    expect(await items('a.csv', file)).toMatchObject([{ expectedOutput: 'Lima' }]);
    expect(await outputs('a.csv', file)).toMatchObject([
      { output: 'Cusco', documents: [{ text: 'a' }, { text: 'b' }] },
    ]);
  });

  test("a conversation's output is its last answer", async () => {
    const user_input = [
      { type: 'human', content: 'Norway?' },
      { type: 'ai', content: '', tool_calls: [{ name: 'atlas', args: {} }] },
      { type: 'ai', content: 'Oslo' },
      { type: 'human', content: 'Thanks.' },
    ];
    expect(await outputs('a.jsonl', lines({ user_input }))).toMatchObject([
      { output: 'Oslo', toolCalls: [{ name: 'atlas' }] },
    ]);
  });
});

test("a response that was paid for with the user's own key costs the gateway's fee and the maker's price", async () => {
  const usage = { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } };
  const output = { choices: [{ message: { content: 'Oslo' } }], usage };
  expect(await outputs('a.jsonl', lines({ id: 'a', output }))).toMatchObject([{ output: 'Oslo', costUsd: 5.25 }]);
});

test.each([
  [
    'Gemini',
    [
      { role: 'model', parts: [{ functionCall: { id: 'c', name: 'atlas', args: { land: 'NO' } } }] },
      { role: 'user', parts: [{ functionResponse: { id: 'c', name: 'atlas', response: 'Oslo' } }] },
      { role: 'model', parts: [{ text: 'Not Bergen.', thought: true }, { text: 'Os' }, { text: 'lo' }] },
    ],
  ],
  [
    'Anthropic',
    [
      { role: 'assistant', content: [{ type: 'tool_use', id: 'c', name: 'atlas', input: { land: 'NO' } }] },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: 'c', content: 'Oslo' }] },
      {
        role: 'assistant',
        content: [
          { type: 'thinking', thinking: 'Not Bergen.' },
          { type: 'text', text: 'Oslo' },
        ],
      },
    ],
  ],
])("an export that holds %s's messages gives the answer, the reasoning and the tool calls", async (_, messages) => {
  const run = { id: 'a', run_type: 'chain', inputs: { question: 'Norway?' }, outputs: { messages } };
  expect(await outputs('runs.jsonl', lines(run))).toMatchObject([
    {
      output: 'Oslo',
      metadata: { reasoning: 'Not Bergen.' },
      toolCalls: [{ name: 'atlas', arguments: { land: 'NO' }, result: 'Oslo', success: true }],
    },
  ]);
});

describe('DeepEval', () => {
  test("a test run gives the application's figures, and not the metrics'", async () => {
    const ran = { name: 'test_0', success: true, runDuration: 9, evaluationCost: 9 };
    const toolsCalled = [{ name: 'atlas', inputParameters: { land: 'NO' }, output: 'Oslo' }];
    const testRunData = {
      testCases: [
        { ...ran, input: 'Norway?', actualOutput: 'Oslo', completionTime: 0.5, tokenCost: 0.01, toolsCalled },
      ],
      conversationalTestCases: [{ ...ran, turns: [...asked, { role: 'assistant', content: 'Bergen' }] }],
    };

    expect(await outputs('a.json', JSON.stringify({ testRunData }))).toMatchObject([
      { output: 'Oslo', latencyMs: 500, costUsd: 0.01, toolCalls: [{ arguments: { land: 'NO' }, result: 'Oslo' }] },
      { input: 'Norway?', output: 'Bergen' },
    ]);
  });

  test('a saved dataset has bars between its passages', async () => {
    const file = csv({ input: 'q', actual_output: 'a', retrieval_context: 'One.|Two.', source_file: '' });
    expect((await outputs('a.csv', file))[0].documents).toEqual([{ text: 'One.' }, { text: 'Two.' }]);
  });
});

describe('lm-evaluation-harness', () => {
  const generated = (filter, answer) => ({
    doc_id: 0,
    doc: { question: 'Two and two?' },
    target: '4',
    arguments: { gen_args_0: { arg_0: 'Q: Two and two?', arg_1: { until: ['Q:'] } } },
    resps: [['It is 4.']],
    filtered_resps: [answer],
    filter,
    exact_match: 0,
  });
  const filters = lines(generated('strict', '[invalid]'), generated('flexible', '4'));

  test('one filter is read, and the others are named', async () => {
    expect(await items('s.jsonl', filters)).toMatchObject([{ key: '0', input: 'Two and two?', expectedOutput: '4' }]);
    expect((await reportOf('s.jsonl', filters)).warnings).toEqual([expect.stringMatching(/"strict".*not "flexible"/)]);
    expect(await outputs('s.jsonl', filters, { sheet: 'flexible' })).toMatchObject([
      { output: '4', metadata: { unfiltered: 'It is 4.', scores: { exact_match: 0 } } },
    ]);
    await expect(outputs('s.jsonl', filters, { sheet: 'loose' })).rejects.toThrow(/no row can be read.*"strict"/s);
  });

  test.each([
    ['1', 1, '2'],
    ['2', 1, '2'],
    ['2', 0, '3'],
  ])('the likeliest choice is the output, and target %s with acc %i means %s', async (target, acc, expectedOutput) => {
    const file = lines({
      ...generated('none', ''),
      target,
      acc,
      arguments: Object.fromEntries(
        [' 1', ' 2', ' 3'].map((arg_1, at) => [`gen_args_${at}`, { arg_1, arg_0: 'Q' }]).reverse(),
      ),
      filtered_resps: ['-10.5', '-2.5', '-inf'].map((likelihood) => [likelihood, 'False']),
    });

    expect(await outputs('s.jsonl', file)).toMatchObject([{ output: '2' }]);
    expect(await items('s.jsonl', file)).toMatchObject([{ expectedOutput }]);
  });
});

describe('Langfuse', () => {
  test("a dataset's cells are JSON, and its archived items are left out", async () => {
    const item = { id: 'a', status: 'ACTIVE', input: '{"q":1}', expectedOutput: '"Oslo, Norway"', sourceTraceId: '' };
    expect(await items('a.csv', csv(item, { ...item, id: 'b', status: 'ARCHIVED' }))).toEqual([
      { key: 'a', input: { q: 1 }, expectedOutput: 'Oslo, Norway', metadata: { status: 'ACTIVE' } },
    ]);
  });

  test('a trace gives its answer, with its latency in seconds', async () => {
    const output = JSON.stringify({ role: 'assistant', content: 'Oslo' });
    const trace = {
      id: 't',
      timestamp: '',
      bookmarked: false,
      input: '"Norway?"',
      output,
      latency: 1.5,
      totalCost: 0.1,
    };

    expect(await outputs('a.json', JSON.stringify([trace]))).toMatchObject([
      { input: 'Norway?', output: 'Oslo', latencyMs: 1500, costUsd: 0.1, traceId: 't' },
    ]);
  });

  test('an observation at the level ERROR has failed', async () => {
    const times = { start_time: '2025-03-04 10:00:00.000', end_time: '2025-03-04 10:00:00.250' };
    const row = { id: 'o', trace_id: 't', type: 'GENERATION', input: 'q', output: null, ...times };

    expect(await outputs('a.jsonl', lines({ ...row, level: 'ERROR', status_message: 'Busy' }))).toMatchObject([
      { error: 'Busy', latencyMs: 250, traceId: 't', spanId: 'o' },
    ]);
  });
});

describe('LangSmith', () => {
  const item = { input: { question: 'Norway?' }, expectedOutput: 'Oslo' };

  test.each([
    ['a.jsonl', lines({ inputs: item.input, outputs: { answer: 'Oslo' } })],
    ['a.csv', csv({ input_question: 'Norway?', output_answer: 'Oslo' })],
  ])('in the dataset %s, the outputs are the expected ones', async (name, content) => {
    expect(await items(name, content)).toEqual([item]);
    await expect(outputs(name, content)).rejects.toThrow(/no column/);
  });

  const downloaded = {
    id: 'e1',
    inputs: '{"question": "Norway?"}',
    reference_outputs: '{"answer": "Oslo"}',
    outputs: '{"messages": [{"type": "human", "content": "Norway?"}, {"type": "ai", "content": "Oslo"}]}',
    error: '',
    latency: '1.234',
  };
  const fromPandas = {
    'inputs.question': 'Norway?',
    'outputs.answer': 'Oslo',
    'outputs.steps': '3',
    'reference.answer': 'Oslo',
    execution_time: '1.234',
    example_id: 'e1',
    id: 'run',
  };

  test.each([downloaded, fromPandas])("an experiment's repetitions are trials", async (row) => {
    expect(await items('a.csv', csv(row, row))).toEqual([{ key: 'e1', ...item }]);
    expect(await outputs('a.csv', csv(row, row))).toMatchObject(
      [1, 2].map((trial) => ({ itemKey: 'e1', trial, output: 'Oslo', latencyMs: 1234 })),
    );
  });

  test("a file of one's own with such names is read as before", async () => {
    const row = { inputs: { a: 1 }, outputs: { b: 2 } };

    expect(await items('a.jsonl', lines({ ...row, expected: 3 }))).toMatchObject([{ expectedOutput: 3 }]);
    expect(await items('a.jsonl', lines(row), { columns: { expectedOutput: 'outputs' } })).toEqual([
      { input: { a: 1 }, expectedOutput: { b: 2 } },
    ]);
  });
});
