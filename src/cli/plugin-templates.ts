// What `evalgraph plugin new` writes. Plain JavaScript, so that the test runs on Node alone.
export interface Template {
  plugin: string;
  test: string;
}

const testHead = (file: string, tester: string): string => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${tester} } from 'evalgraph/plugin/testing';
import evaluator from './${file}';
`;

const codeTemplate = (kind: string, file: string): Template => ({
  plugin: `import { asText, defineEvaluator, z } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: '${kind}',
  version: '1.0.0', // Raise it when scores change.
  description: 'Passes when the answer has at most \`max\` words.',
  config: z.strictObject({ max: z.number().int().positive().default(100) }),
  needs: ['output'],
  evaluate({ output }, { config }) {
    const words = asText(output).match(/\\S+/g)?.length ?? 0;
    return { passed: words <= config.max, explanation: \`It has \${words} words.\`, metrics: { words } };
  },
});
`,
  test: `${testHead(file, 'testEvaluator')}
test('a short answer passes and a long one fails', async () => {
  const config = { max: 2 };
  assert.equal((await testEvaluator(evaluator, { output: 'Paris.' }, { config })).score, 1);
  assert.equal((await testEvaluator(evaluator, { output: 'It is Paris.' }, { config })).score, 0);
});
`,
});

const judgeTemplate = (kind: string, file: string): Template => ({
  plugin: `import { defineEvaluator, modelConfig, z } from 'evalgraph/plugin';

export default defineEvaluator({
  kind: '${kind}',
  version: '1.0.0', // Raise it when the prompt changes.
  description: 'Passes when a judge finds the answer courteous.',
  config: z.strictObject({ ...modelConfig }),
  needs: ['output'],
  uses: ['judge'],
  async evaluate({ input, output }, { judge }) {
    const { reason, courteous } = await judge({
      instructions: 'Decide whether the answer is courteous to the person who asked.',
      data: { question: input, answer: output },
      schema: z.object({ reason: z.string(), courteous: z.boolean() }),
    });
    return { passed: courteous, explanation: reason };
  },
});
`,
  test: `${testHead(file, 'testEvaluator')}
test("the judge's verdict becomes the score", async () => {
  const judge = [{ reason: 'It is curt.', courteous: false }];
  const result = await testEvaluator(evaluator, { output: 'Look it up.' }, { judge });
  assert.equal(result.score, 0);
  assert.equal(result.questions[0].data.answer, 'Look it up.');
});

test('a reply without a verdict is an error', async () => {
  const result = await testEvaluator(evaluator, { output: 'Hello.' }, { judge: ['I cannot say.'] });
  assert.equal(result.status, 'ERROR');
});
`,
});

const runTemplate = (kind: string, file: string): Template => ({
  plugin: `import { defineRunEvaluator } from 'evalgraph/plugin';

export default defineRunEvaluator({
  kind: '${kind}',
  version: '1.0.0',
  description: 'The share of outputs that pass every metric which applies to them.',
  evaluateRun(items) {
    const passes = (result) => result.status === 'SKIPPED' || result.passed;
    return items.filter(({ results }) => Object.values(results).every(passes)).length / items.length;
  },
});
`,
  test: `${testHead(file, 'testRunEvaluator')}
test('one failed metric fails its output', async () => {
  const item = (passed) => ({ results: { quality: { status: 'SCORED', passed, missing: false } } });
  assert.equal((await testRunEvaluator(evaluator, [item(true), item(false)])).value, 0.5);
});
`,
});

export const TEMPLATES = { CODE: codeTemplate, JUDGE: judgeTemplate, RUN: runTemplate };
