import { defineEvaluator, modelConfig, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
import { type Finding, reason, shorten } from './_asking.ts';
import { lacksResult, NOT_RECORDED, nameOfTurn, type Turn, turnNumber, turnsOf, whyNotAssistants } from './_turns.ts';
import { ABOUT_WORK, fromMetadata, workOf } from './_work.ts';

const TASK = 'Decide whether the assistant brought about what the conversation was for.';

const FROM_CONVERSATION =
  'The goal is stated in the `goal` block. Without one, it is what the user wanted in the end: leave out what they withdrew, and take an alternative that they freely chose in the place of what it replaced.';

const METHOD = `A \`reference\` block, if there is one, describes a correct outcome.

Divide the goal into the parts that must each come true, and give an entry for each:
- \`needs_tool\` is true if the part changes something outside the conversation, such as a booking, a payment or a file, or depends on facts that have to be looked up. It is false if words alone can meet it, or the documents hold the facts.
- The verdict \`met\` means that the part came true, with the right details, and was not undone later. If it needs a tool, \`turn\` is the tool's turn whose result shows that. Otherwise it is the assistant's turn that meets it.
- The verdict \`unmet\` means that it did not. That includes a part which was only promised, only claimed, declined, handed to somebody else or done with a wrong detail. \`turn\` is the assistant's turn in which it first went wrong, or else its last one.
- The verdict \`unknown\` is only for a part that depends on a call with the right arguments whose outcome is "${NOT_RECORDED}". \`turn\` is the turn of that call.

If the assistant changed something that nobody asked for, add an unmet entry for leaving it alone. Politeness, length and the number of steps do not matter here.`;

const partSchema = (turns: Turn[]) =>
  z.object({
    part: z.string().describe('One thing that must come true, in a sentence.'),
    needs_tool: z.boolean(),
    reason,
    verdict: z.enum(['met', 'unmet', 'unknown']),
    turn: turnNumber(turns),
  });

type Part = z.output<ReturnType<typeof partSchema>>;

/** The judge must point at evidence of the right kind, so that the assistant's word cannot make a pass. */
function faultOf({ needs_tool, verdict, turn: number }: Part, turns: Turn[]): string | undefined {
  if (verdict === 'unmet') return whyNotAssistants(turns, number);
  const turn = turns[number - 1];
  if (!turn) return 'no turn is named. Name the one that shows it';
  if (verdict === 'unknown')
    return lacksResult(turn)
      ? undefined
      : `turn ${number} has no call whose outcome is not recorded. Decide between met and unmet`;
  if (turn.failed) return `the call that turn ${number} answers failed, so it shows nothing to be met`;
  if (turn.role === 'tool' || (!needs_tool && turn.role === 'assistant')) return undefined;
  const evidence = needs_tool ? "the tool's result" : "the assistant's turn";
  return `turn ${number} has the role "${turn.role}", and is no evidence. Name ${evidence} that shows it, or change the verdict`;
}

const verdictSchema = (turns: Turn[]) =>
  z.object({
    parts: z
      .array(
        partSchema(turns).superRefine((part, context) => {
          const fault = faultOf(part, turns);
          if (fault) context.addIssue(fault);
        }),
      )
      .min(1),
  });

export default defineEvaluator({
  kind: 'goal_reached',
  version: '1.0.0',
  description: "Whether the user's goal was reached, going by what the tools returned and not by what the agent says.",
  config: z.strictObject({
    goal: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe("The goal of every conversation. Without it, the item's metadata.goal or else what the user asks for."),
    ...modelConfig,
  }),
  needs: ['transcript'],
  uses: ['judge'],
  betterWhen: { share_met: 'higher' },
  async evaluate(sample, { config, judge }) {
    const turns = turnsOf(sample);
    const goal = config.goal ? `The goal:\n${config.goal}` : FROM_CONVERSATION;
    const { parts } = await judge({
      instructions: [TASK, ABOUT_WORK, goal, METHOD].join('\n\n'),
      data: {
        goal: config.goal ? undefined : fromMetadata(sample, 'goal'),
        reference: isBlank(sample.expectedOutput) ? undefined : sample.expectedOutput,
        ...workOf(sample, turns),
      },
      schema: verdictSchema(turns),
    });

    const inOrder = parts.toSorted((a, b) => a.turn - b.turn);
    const unmet = inOrder.find(({ verdict }) => verdict === 'unmet');
    const unknown = inOrder.find(({ verdict }) => verdict === 'unknown');
    if (unknown && !unmet)
      throw new Error(
        `${nameOfTurn(turns, unknown.turn)} has no recorded result, so nothing shows whether the goal was reached. Record what tools return.`,
      );
    const met = parts.filter(({ verdict }) => verdict === 'met').length;
    const claims = parts.map(
      ({ part, verdict, reason, turn }): Finding => ({
        text: shorten(part),
        verdict,
        reason: shorten(`Turn ${turn}: ${reason}`),
      }),
    );
    const tally = `${met} of ${parts.length} parts of the goal are met.`;
    return {
      passed: !unmet,
      label: unmet ? 'not_reached' : 'reached',
      explanation: unmet ? shorten(`${nameOfTurn(turns, unmet.turn)}: ${unmet.reason} ${tally}`) : tally,
      metrics: { share_met: met / parts.length },
      metadata: { claims, ...(unmet && { turn: unmet.turn }) },
    };
  },
});
