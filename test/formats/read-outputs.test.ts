import { expect, test } from 'vitest';
import { items, outputs } from './files.ts';

const oneCell = async (column: string, cell: string) =>
  (await outputs('o.csv', `id,output,${column}\na,x,"${cell}"`))[0];

test.each([
  ['latency_ms', '0', { latencyMs: 0 }],
  ['Latency (ms)', '812.345', { latencyMs: 812.345 }],
  ['latency_ms', '812,5', { latencyMs: 812.5 }],
  ['latency_ms', '1,234.5', { latencyMs: 1234.5 }],
  ['latency_ms', '1.234,5', { latencyMs: 1234.5 }],
  ['latency_ms', '1 234', { latencyMs: 1234 }],
  ['latency_ms', 'N/A', {}],
  ['latency', '1.1 s', { latencyMs: 1100 }],
  ['Latency (s)', '2', { latencyMs: 2000 }],
  ['cost', '$0.002', { costUsd: 0.002 }],
  ['cost_usd', '0,002 USD', { costUsd: 0.002 }],
  ['cost_usd', '2E-05', { costUsd: 0.00002 }],
  ['prompt_tokens', '1,234', { inputTokens: 1234 }],
  ['tokens', '12.0', { totalTokens: 12 }],
  ['repeat', '2', { trial: 2 }],
  ['error', 'None', {}],
  ['retrieved_doc_ids', 'd1|007', { documents: [{ id: 'd1' }, { id: '007' }] }],
  ['retrieved_doc_ids', '[1, 2]', { documents: [{ id: '1' }, { id: '2' }] }],
  ['retrieved_doc_ids', '', { documents: [] }],
  ['retrieved_contexts', 'a | b', { documents: [{ text: 'a | b' }] }],
  ['tool_calls', 'search|fetch', { toolCalls: [{ name: 'search' }, { name: 'fetch' }] }],
  ['model', 'small', { metadata: { model: 'small' } }],
])('%s of "%s" is %j', async (column, cell, fields) => {
  expect(await oneCell(column, cell)).toEqual({ itemKey: 'a', output: 'x', ...fields });
});

test.each([
  ['latency_ms', '1,234', /could mean 1234 or 1.234/],
  ['latency_ms', '-5', /latency_ms is "-5"/],
  ['latency', '1.2', /with its unit.*latency_ms or latency_s/],
  ['cost', '0,02 €', /US dollars/],
  ['total_tokens', '1.5', /whole number/],
  ['trial', '0', /trials count from 1/],
  ['tool_calls', '[{}]', /names no tool/],
])('%s of "%s" is refused', async (column, cell, message) => {
  await expect(oneCell(column, cell)).rejects.toThrow(message);
});

test('in a file with decimal commas, 1,234 is a fraction and 1.234 is ambiguous', async () => {
  const csv = (latency: string) => `id;output;cost;latency_ms\na;x;0,02;${latency}`;
  expect(await outputs('o.csv', csv('1,234'))).toMatchObject([{ latencyMs: 1.234 }]);
  await expect(outputs('o.csv', csv('1.234'))).rejects.toThrow('could mean');
});

test('an empty cell is the empty answer, unless the row has an error', async () => {
  expect(await outputs('o.csv', 'id,response,documents,error\na,,,\nb,,,timed out')).toEqual([
    { itemKey: 'a', output: '', documents: [] },
    { itemKey: 'b', error: 'timed out' },
  ]);
});

test('one file serves as both dataset and outputs', async () => {
  const csv = 'question,ground_truth,answer\nq,gold,guess';
  expect(await outputs('o.csv', csv)).toEqual([{ input: 'q', output: 'guess' }]);
  expect(await items('o.csv', csv)).toMatchObject([{ input: 'q', expectedOutput: 'gold' }]);
});

test("providers' shapes of usage, documents, tool calls and errors are understood", async () => {
  const line = {
    id: 7,
    completion: { total: 0 },
    usage: { prompt_tokens: 3, completion_tokens: 0, total_tokens: 3, cached_tokens: 1 },
    documents: [{ doc_id: 4, page_content: 'text', score: 0, url: 'u' }],
    tool_calls: [{ function: { name: 'search', arguments: '{"q":1}' } }, { name: 'fetch', error: 'refused' }],
    error: { message: 'cut short' },
  };
  expect(await outputs('o.jsonl', JSON.stringify(line))).toEqual([
    {
      itemKey: '7',
      output: { total: 0 },
      inputTokens: 3,
      outputTokens: 0,
      totalTokens: 3,
      documents: [{ id: '4', text: 'text', score: 0, metadata: { url: 'u' } }],
      toolCalls: [
        { name: 'search', arguments: { q: 1 } },
        { name: 'fetch', result: 'refused', success: false },
      ],
      error: 'cut short',
      metadata: { usage: { cached_tokens: 1 } },
    },
  ]);
});

test.each([
  ['o.csv', 'id,said\na,x', /no column holds the output.*"id", "said"/],
  ['o.csv', 'case,output\na,x', /no column names the item/],
  ['o.csv', 'id,output\n,x', /row 2: the row names no item/],
  ['o.jsonl', '{"id":"a","output":"x"}\n{"id":"b","ouptut":"y"}', /line 2: the row has no output/],
])('%s %j is refused', async (name, content, message) => {
  await expect(outputs(name, content)).rejects.toThrow(message);
});
