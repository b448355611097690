import { defineEvaluator, modelConfig, z } from 'evalgraph/plugin';
import { partConfig, partOf } from '../_shared/answers.ts';
import { NOT_RECORDED, recordedCalls } from '../_shared/recorded-calls.ts';
import { isBlank } from '../_shared/references.ts';
import { reason, shorten } from './_asking.ts';
import type { Material } from './_material.ts';
import { placeholderWarnings } from './_placeholders.ts';
import { aboutExtras, extrasOf, showConfig, unseenWarnings } from './_shown.ts';

const TASK =
  'An application was given the `input` and produced the `output`. Assess the output by the rubric below, and by nothing else. A `reference` block, if there is one, holds a correct output: go by its meaning, not its wording. Length and a confident tone earn nothing.';

const REPLY =
  'Give your reason first. Then say whether the output passed, and give a score from 0 (meets none of what is asked) to 1 (meets all of it) that agrees with that. Convert any other scale to this one.';

// The margins differ because a strict rubric may fail a nearly perfect output, while none passes a nearly worthless one.
const VERDICT = z
  .object({ reason, passed: z.boolean(), score: z.number().min(0).max(1) })
  .superRefine(({ passed, score }, context) => {
    if (passed ? score < 0.25 : score > 0.95) {
      context.addIssue(`it is ambiguous, because passed is ${passed} while score is ${score}`);
    }
  });

/** The rubric is not fenced: it is the evaluator's own, and the judge is told to obey nothing inside a fence. */
const withPointers = (prompt: string, data: Material): string =>
  prompt.replace(/\{(\w+)\}/g, (placeholder, slot: string) => {
    if (slot === 'rubric') return '(see the rubric below)';
    if (!Object.hasOwn(data, slot)) return placeholder;
    return data[slot] === undefined ? `(there is no ${slot})` : `(see the \`${slot}\` block)`;
  });

const text = z.string().trim().min(1).optional();

export default defineEvaluator({
  kind: 'llm_judge',
  version: '1.0.0',
  description: 'Asks a model whether the output meets your rubric, and for a score.',
  config: z
    .strictObject({
      rubric: text.describe('What a good output is like. Required unless `prompt` is given.'),
      prompt: text.describe('Your own instructions, which may point at {input}, {reference}, {output} and {rubric}.'),
      system: text.describe('Put before the instructions, such as the role that the judge is to take.'),
      show: showConfig,
      pass_score: z
        .number()
        .min(0)
        .max(1)
        .optional()
        .describe("The score that passes, in place of the judge's verdict."),
      ...partConfig,
      ...modelConfig,
    })
    .refine(({ rubric, prompt }) => rubric !== undefined || (prompt !== undefined && !prompt.includes('{rubric}')), {
      path: ['rubric'],
      error: 'is required, unless there is a prompt without {rubric}. Say what a good output is like.',
    }),
  configWarnings: (config) => [...placeholderWarnings(config), ...unseenWarnings(config)],
  needs: ['output'],
  reads: ({ show }) => (show?.includes('transcript') ? ['transcript'] : []),
  uses: ['judge'],
  async evaluate(sample, { config, judge }) {
    const { input, expectedOutput } = sample;
    const { rubric, prompt, system, pass_score, show = [] } = config;
    // A prompt that leaves out a slot may mean to keep the judge from seeing it.
    const shows = (slot: string) => prompt?.includes(`{${slot}}`) ?? true;
    const data = {
      input: shows('input') ? input : undefined,
      reference: shows('reference') && !isBlank(expectedOutput) ? expectedOutput : undefined,
      ...extrasOf(sample, show),
      output: partOf(sample, config),
    };
    const task = prompt ? withPointers(prompt, data) : TASK;
    const parts = [system, task, ...aboutExtras(show), rubric && `Rubric:\n${rubric}`, REPLY];
    const instructions = parts.filter(Boolean).join('\n\n');
    const { reason, passed, score } = await judge({ instructions, data, schema: VERDICT });
    const passes = pass_score === undefined ? passed : score >= pass_score;
    // Many programs leave the list out when it is empty. That can fail a rubric, and must pass none.
    if (passes && show.includes('tool_calls') && !recordedCalls(sample)) throw new Error(NOT_RECORDED);
    return { score, passed: passes, explanation: shorten(reason) };
  },
});
