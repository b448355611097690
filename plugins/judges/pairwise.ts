import { asText, defineEvaluator, type Json, type Judge, modelConfig, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
import { reason, shorten } from './_asking.ts';
import type { Material } from './_material.ts';

const DEFAULT_CRITERIA =
  'First, whether it does what the input asks, no less and nothing else. Then whether what it says is true. Then how clear and useful it is.';

const TASK =
  'Two applications were given the same `input`. Their replies are `answer_a` and `answer_b`. Decide which reply is better by the criteria below, and by nothing else. A `context` block, if there is one, holds material that both were given.';

const REFERENCE = 'The `reference` block holds a correct reply. Go by its meaning, not its wording.';

const REPLY =
  'The order of the two replies means nothing, and length, formatting and a confident tone earn nothing unless the criteria ask for them. Give your reason first: the difference between them that matters most. Then name the winner, or say "tie" if that difference would not matter to whoever wrote the input.';

const VERDICT = z.object({ reason, winner: z.enum(['a', 'b', 'tie']) });

/** How a verdict leans: 1 to the answer that was shown first, and -1 to the second. */
const LEAN = { a: 1, tie: 0, b: -1 };

async function ask(judge: Judge, instructions: string, shared: Material, first: Json, second: Json) {
  const data = { ...shared, answer_a: first, answer_b: second };
  const verdict = await judge({ instructions, data, schema: VERDICT });
  return { lean: LEAN[verdict.winner], reason: shorten(verdict.reason, 450) };
}

const preferred = (lead: number): string => (lead > 0 ? 'candidate' : lead < 0 ? 'baseline' : 'neither');

export default defineEvaluator({
  kind: 'pairwise',
  version: '1.0.0',
  description: "Asks a model, in both orders, whether the output or the baseline's is better. A disagreement is a tie.",
  config: z.strictObject({
    criteria: z.string().trim().min(1).default(DEFAULT_CRITERIA).describe('What makes one answer better than another.'),
    reference: z.boolean().default(false).describe('Shows the judge the expected output, where an item has one.'),
    last_answers: z
      .boolean()
      .default(false)
      .describe('Compares conversations with a simulated user by their last answers alone.'),
    ...modelConfig,
  }),
  needs: ['output', 'baselineOutput'],
  uses: ['judge'],
  async evaluate({ input, context, expectedOutput, output, baselineOutput, simulation }, { config, judge }) {
    // Two conversations that both end in "Anything else?" would tie, whatever was said and done before.
    if (simulation && !config.last_answers)
      throw new Error(
        'This is a conversation with a simulated user, and pairwise would see only its last answer. Score it with goal_reached or trajectory_quality, or set last_answers=true.',
      );
    const own = asText(output).trim();
    const other = asText(baselineOutput).trim();
    // Both sides may have only called tools, each in its own way.
    if (own === '' && other === '') return { skip: 'Neither side answered in text, and pairwise sees no tool calls.' };
    if (own === other) return { score: 0.5, explanation: 'The two answers are the same.' };

    const reference = config.reference && !isBlank(expectedOutput) ? expectedOutput : undefined;
    const parts = [TASK, reference !== undefined && REFERENCE, `Criteria:\n${config.criteria}`, REPLY];
    const instructions = parts.filter(Boolean).join('\n\n');
    const shared = { input, context, reference };
    const [ownFirst, ownSecond] = await Promise.all([
      ask(judge, instructions, shared, output, baselineOutput),
      ask(judge, instructions, shared, baselineOutput, output),
    ]);

    // Verdicts that agree on the answers lean opposite ways, so whatever is left over is owed to position.
    const positionLean = ownFirst.lean + ownSecond.lean;
    const lead = positionLean === 0 ? ownFirst.lean : 0;
    const extraLength = [...own].length - [...other].length;
    const disagreement = `A tie, since the verdict changed with the order, in favour of the answer shown ${positionLean > 0 ? 'first' : 'second'}. `;
    return {
      score: (lead + 1) / 2,
      explanation: `${positionLean === 0 ? '' : disagreement}With the candidate as A: ${ownFirst.reason} With the candidate as B: ${ownSecond.reason}`,
      metrics: {
        first_position_decided: Number(positionLean > 0),
        second_position_decided: Number(positionLean < 0),
        ...(lead !== 0 && extraLength !== 0 && { longer_won: Number(lead * extraLength > 0) }),
      },
      metadata: { candidate_first: preferred(ownFirst.lean), baseline_first: preferred(-ownSecond.lean) },
    };
  },
});
