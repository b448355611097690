import { describe, expect, test } from 'vitest';
import llmJudge from '../../plugins/judges/llm-judge.ts';
import { fillTemplate } from '../../src/base/template.ts';
import { fillFor } from '../../src/runner/arena/cases.ts';

describe('a template', () => {
  const variables = { name: 'Ada', user: { tier: 'gold', tags: ['a', 'b'] }, größe: 3, none: null, slot: '{{name}}' };

  test.each([
    ['{{name}} and {{ name }}', 'Ada and Ada'],
    ['{{user.tier}}', 'gold'],
    ['{{user.tags[1]}}{{user.tags.0}}', 'ba'],
    ['{{user.tags}}', '["a","b"]'],
    ['{{größe}}{{none}}', '3'],
    ['{{ name | upper }} {{name|dump}}', 'ADA "Ada"'],
    ['{{slot}}', '{{name}}'],
    ['{{ "{{" }}name}}', '{{name}}'],
    ['{{"a": {"b": 1}}} {"to":{{name|dump}}}', '{{"a": {"b": 1}}} {"to":"Ada"}'],
  ])('%s gives %s', (template, filled) => expect(fillTemplate(template, [variables])).toBe(filled));

  test.each([
    ['{{nmae}}', '{{nmae}} has no value. Did you mean "name"?'],
    ['{{user.plan}}', '{{user.plan}} has no value. user has: tier, tags.'],
    ['{{user.tags[2]}}', 'has no value'],
    ['{{name.length}}', 'has no value'],
    ['{{constructor}}', 'has no value'],
    ['{{ name | title }}', 'is not a variable'],
    ['{{ size + 1 }}', 'is not a variable'],
  ])('%s is an error', (template, words) => expect(() => fillTemplate(template, [variables])).toThrow(words));

  test("in an arena reads a case's input, context and metadata", () => {
    const input = { question: 'Why?', user: { tier: 'gold' } };
    const testCase = { key: 'q1', input, context: null, metadata: { language: 'fr' } };
    const template = '{{input}} {{user.tier}} {{input.user.tier}} {{language}} {{metadata.language}}{{context}}';
    expect(fillFor(testCase, template)).toBe('Why? gold gold fr fr');
    expect(() => fillFor(testCase, '{{qestion}}')).toThrow('the case "q1": {{qestion}} has no value. Did you mean');
  });
});

describe("a judge's placeholders", () => {
  test('one that nothing fills is named, with what the judge then lacks', () => {
    expect(llmJudge.configWarnings({ prompt: 'Does {output} answer {question} as {{ expected }} does?' })).toEqual([
      expect.stringMatching(/\{question\}, \{\{ expected \}\} in the prompt.*not shown the input or the reference/),
    ]);
    expect(llmJudge.configWarnings({ rubric: 'It names {city}.' })).toEqual([
      expect.stringContaining('{city} in the rubric'),
    ]);
  });

  test('known ones, JSON and LaTeX get no warning', () => {
    const prompt =
      'Compare {output} with {reference} for {{input}}. Reply {"ok": true}; \\boxed{x} or \\frac{a}{b} is fine.';
    expect(llmJudge.configWarnings({ prompt })).toEqual([]);
  });
});
