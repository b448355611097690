import { expect, test } from 'vitest';
import { splitReasoning } from '../../src/base/reasoning.ts';
import { subjectOf } from '../../src/evaluation/sample.ts';

const text = (words) => ({ type: 'text', text: words });
const call = { type: 'tool_use', name: 'look_up' };

test.each([
  ['<think>Oslo?</think>Bergen'],
  ['\n<think>\nOslo?\n</think>\n\nBergen'],
  ['<THINKING>Oslo?</THINKING> Bergen'],
  ['<reasoning>Oslo?</reasoning>Bergen'],
  ['<seed:think>Oslo?</seed:think>Bergen'],
  ['[THINK]Oslo?[/THINK]Bergen'],
  ['◁think▷Oslo?◁/think▷Bergen'],
  ['<|begin_of_thought|>Oslo?<|end_of_thought|>\n<|begin_of_solution|>\nBergen\n<|end_of_solution|>'],
  ['<|channel|>analysis<|message|>Oslo?<|end|><|start|>assistant<|channel|>final<|message|>Bergen<|return|>'],
  ['Oslo?</think>Bergen'],
  ['Oslo?\n</think>\n\nBergen'],
  ['Oslo? </think> Bergen'],
  ['Bergen\n<think>Oslo?</think>'],
  ['Bergen\n<think>Oslo?'],
  [[{ type: 'thinking', thinking: 'Oslo?', signature: 'x' }, { type: 'redacted_thinking', data: 'x' }, text('Bergen')]],
  [[{ type: 'reasoning', text: 'Oslo?' }, text('Ber'), text('gen')]],
  [[{ type: 'thinking', thinking: [text('Oslo?')] }, text('Bergen')]],
  [[{ thought: true, text: 'Oslo?' }, { text: 'Bergen' }]],
  [[{ reasoningContent: { reasoningText: { text: 'Oslo?' } } }, { text: 'Bergen' }]],
  [[text('<think>Oslo?</think>Bergen')]],
  [
    [
      { type: 'reasoning', summary: [{ type: 'summary_text', text: 'Oslo?' }] },
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Bergen' }] },
    ],
  ],
])('%j is the answer Bergen, with its reasoning beside it', (output) => {
  expect(subjectOf({ key: 'a' }, { output }).sample).toMatchObject({
    output: 'Bergen',
    reasoning: 'Oslo?',
    rawOutput: output,
  });
});

test.each([
  ['<think>Oslo? Or', '', 'Oslo? Or'],
  ['<think>\n\n</think>\n\nBergen', 'Bergen', undefined],
  ['<think>a</think>One.\n<think>b</think>Two.', 'One.\nTwo.', 'a\n\nb'],
  ['<think>End with `</think>`.</think>Bergen', 'Bergen', 'End with `</think>`.'],
  ['I am to use <think> tags.\n</think>\nBergen', 'Bergen', 'I am to use <think> tags.'],
  ['<think>a</think>\n\n    return 1\n', '    return 1\n', 'a'],
  ['<think>a</think>{"b": 1}', '{"b": 1}', 'a'],
  [[{ type: 'reasoning', text: 'a' }, call], [call], 'a'],
  [{ role: 'assistant', content: 'b', reasoning_content: 'a' }, { role: 'assistant', content: 'b' }, 'a'],
  [[{ role: 'assistant', content: '<think>a</think>b' }], [{ role: 'assistant', content: 'b' }], 'a'],
])('%j leaves %j', (output, answer, reasoning) => {
  const split = splitReasoning(output);
  expect([split.output, split.reasoning]).toEqual([answer, reasoning]);
});

test.each([
  ['Models write <think> before they reason.'],
  ['Wrap it as in <think>some thoughts</think> and then answer.'],
  ['Reasoning stands between <think> and </think>.'],
  ['<think> and </think> are the tags.'],
  ['<think> tags hold reasoning.'],
  ['The </think> tag ends it.'],
  ['It ends with </think>'],
  ['Split on `</think>` first, or on "</think>".'],
  ['Like this:\n```\n<think>\nthoughts\n</think>\n```\nSee?'],
  ['Bergen<|end|>'],
  ['{"template": "a.</think>B"}'],
  [{ reasoning: 'a field of the answer', label: 'spam' }],
  [[text('Bergen')]],
  [[]],
])('%j stays whole', (output) => {
  expect(splitReasoning(output)).toEqual({ output });
});

test('reasoning that was recorded apart from the answer reaches the sample', () => {
  expect(splitReasoning('Bergen', { reasoning: 'Oslo?' })).toEqual({ output: 'Bergen', reasoning: 'Oslo?' });
});

test.each(['<think>', '</think>', 'a <think>', '\n```', '<think>`</think>`', ' '])(
  'a million characters of %j are split',
  (unit) => {
    expect(splitReasoning(`<think>a</think>${unit.repeat(1_000_000 / unit.length)}`).reasoning).toMatch(/^a/);
  },
);
