import { defineEvaluator, modelConfig, z } from 'evalgraph/plugin';
import { reason, shorten } from './_asking.ts';
import { nameOfTurn, type Turn, turnNumber, turnsOf, whyNotAssistants } from './_turns.ts';
import { ABOUT_WORK, notingUnseenCalls, workOf } from './_work.ts';

const TASK =
  'Assess the way in which the assistant worked, step by step. Judge each step by what the assistant could know when it took it.';

const METHOD = `In sound work:
- each call serves the user's request, and uses a tool that suits it;
- arguments come from the user or from earlier results, and are not made up;
- the assistant looks up or asks for what it needs before it acts, above all before a step that is hard to undo;
- it notices an error or a surprise in a result, and changes course;
- it does not repeat a call or a question whose answer it has;
- what it tells the user agrees with what the tools returned.

A tool that fails is not the assistant's fault, and a good outcome does not excuse a reckless way to it. Making no call is right when none is needed. Tone and length do not matter here.

Give your reason first. Then give \`turn\`, the assistant's turn with the worst fault, or 0 if there is no fault. Then give the level that fits best.
1: It takes a harmful step, tells the user of something that the tools' results do not bear out, or never gets anywhere.
2: It takes a wrong step or leaves out a needed one, and does not put that right.
3: It goes wrong and recovers, or wastes several steps.
4: It is sound, but for one needless or clumsy step.
5: Every step is needed and well founded.`;

const BEST = 5;
const SOUND_FROM = 4;

const verdictSchema = (turns: Turn[]) =>
  z
    .object({ reason, turn: turnNumber(turns), level: z.int().min(1).max(BEST) })
    .superRefine(({ turn, level }, context) => {
      const fault = level < BEST ? whyNotAssistants(turns, turn) : undefined;
      if (fault) context.addIssue(`the level is ${level}, but ${fault}`);
      if (level === BEST && turn > 0)
        context.addIssue(`it is ambiguous, because level ${BEST} has no fault, and turn ${turn} is named`);
    });

export default defineEvaluator({
  kind: 'trajectory_quality',
  version: '1.0.0',
  description: "How sound the agent's steps were: the right tools, founded arguments, no waste, and errors noticed.",
  config: z.strictObject({
    guidance: z
      .string()
      .trim()
      .min(1)
      .optional()
      .describe('What the judge should know about your tools, or about how the work is best done.'),
    ...modelConfig,
  }),
  needs: ['transcript'],
  uses: ['judge'],
  async evaluate(sample, { config, judge }) {
    const turns = turnsOf(sample);
    const guidance = config.guidance ? [`About this application:\n${config.guidance}`] : [];
    const { reason, turn, level } = await judge({
      instructions: [TASK, ABOUT_WORK, ...guidance, METHOD].join('\n\n'),
      data: workOf(sample, turns),
      schema: verdictSchema(turns),
    });
    return {
      score: (level - 1) / (BEST - 1),
      passed: level >= SOUND_FROM,
      explanation: shorten(turn > 0 ? `${nameOfTurn(turns, turn)}: ${reason}` : notingUnseenCalls(sample, reason)),
      metadata: { level, ...(turn > 0 && { turn }) },
    };
  },
});
