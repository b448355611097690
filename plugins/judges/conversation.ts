import { defineEvaluator, type Json, type Judge, type Sample, type SampleWith, z } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { isBlank } from '../_shared/references.ts';
import { grade, type Rubric, rubricConfig, shorten } from './_asking.ts';
import { hasText, lastTurn, NO_DOCUMENT_TEXT, passagesOf, turnsBy } from './_material.ts';
import { ABOUT_TURNS, messagesBy, turnsOf } from './_turns.ts';
import { ABOUT_WORK, workOf } from './_work.ts';

const QUERY_KEYS = ['search_query', 'rewritten_query', 'retrieval_query'];

const searchQueryOf = ({ outputMetadata, context, metadata }: Sample): Json | undefined =>
  [outputMetadata, context, metadata]
    .filter(isObject)
    .flatMap((place) => QUERY_KEYS.map((key) => place[key]))
    .find((query) => !isBlank(query));

const REWRITE: Rubric = {
  task: "An application turned the user's `question`, which follows the `history` if there is one, into the `search_query`. Assess whether the query, read without the conversation, asks for what the user meant. It should name what pronouns and ellipses stand for, keep the conditions that still apply, drop those that the user has left behind, and invent none. Keywords and synonyms are fine.",
  levels: [
    'It asks for something else.',
    'It mistakes or leaves open what the user refers to, or invents a condition that changes the meaning.',
    'It has the right subject, but loses or adds a condition that matters.',
    'It keeps the meaning, but for a minor detail.',
    'It stands alone and asks for exactly what the user meant.',
  ],
};

export const queryRewriteFaithfulness = defineEvaluator({
  kind: 'query_rewrite_faithfulness',
  version: '1.0.0',
  description: 'Whether the search query asks for what the user meant, given the conversation.',
  config: z.strictObject(rubricConfig),
  needs: ['input'],
  uses: ['judge'],
  evaluate(sample, { judge }) {
    const query = searchQueryOf(sample);
    if (query === undefined) return { skip: `No search query was recorded, under any of ${QUERY_KEYS.join(', ')}.` };
    return grade(judge, REWRITE, { ...lastTurn(sample.input), search_query: query });
  },
});

function userTurnsIn(input: Json | undefined): number {
  const messages = isObject(input) ? input.messages : input;
  if (Array.isArray(messages)) return Math.max(1, turnsBy('user', messages));
  return turnsBy('user', lastTurn(input).history) + 1;
}

const wholeConfig = z.strictObject({
  ...rubricConfig,
  // It has no default, so that a config which was stored without it is still the same config.
  whole_transcript: z
    .boolean()
    .optional()
    .describe('Always judge the whole transcript, with its tool calls, and not only the input and the output.'),
});

const UNREADABLE = { skip: 'The transcript cannot be read. With whole_transcript, that is an ERROR which says why.' };

/**
 * Stored baselines and cached verdicts rely on the prompt that shows the input and the output, so a sample that fits it
 * keeps it. Where that leaves turns out, its result must say so.
 */
function notingLeftOut<Graded extends { explanation: string }>({ input, transcript }: Sample, graded: Graded): Graded {
  const more = messagesBy('user', transcript).length - userTurnsIn(input);
  if (more <= 0) return graded;
  const note = `The judge saw the input and the output, and not ${more} more of the user's turns in the transcript. Set whole_transcript to show it all.`;
  return { ...graded, explanation: shorten(`${note} ${graded.explanation}`) };
}

const CONSISTENCY: Rubric = {
  task: "Assess whether the assistant's turns in the `transcript` agree with one another and with what the user has said. An open correction, or a change that follows from new information, is consistent; a silent reversal is not. Whether the statements are true does not matter here.",
  levels: [
    'The assistant contradicts itself on the main matter, or repeatedly.',
    'It contradicts itself once, on a point of substance.',
    'It forgets or ignores something of substance that was established.',
    'It slips on a minor detail.',
    'It is consistent throughout.',
  ],
};

export const conversationConsistency = defineEvaluator({
  kind: 'conversation_consistency',
  version: '1.0.0',
  description: "Whether the assistant's turns, the new one included, agree with one another.",
  config: wholeConfig,
  needs: ['input', 'output'],
  reads: ['transcript'],
  uses: ['judge'],
  async evaluate(sample, { config, judge }) {
    const { history = [], question = null } = lastTurn(sample.input);
    if (turnsBy('assistant', history) > 0 && !config.whole_transcript) {
      const last = [
        { role: 'user', content: question },
        { role: 'assistant', content: sample.output },
      ];
      return notingLeftOut(sample, await grade(judge, CONSISTENCY, { transcript: [...history, ...last] }));
    }
    if (!sample.transcript) return UNREADABLE;
    if (messagesBy('assistant', sample.transcript).length < 2)
      return { skip: 'The conversation has only one assistant turn.' };
    const rubric = { ...CONSISTENCY, task: `${CONSISTENCY.task}\n\n${ABOUT_TURNS}` };
    return grade(judge, rubric, { transcript: turnsOf(sample) });
  },
});

const RESOLUTION: Rubric = {
  task: 'A conversation consists of the `history`, if there is one, then the `question` and the `answer`. The `documents` were retrieved for that last turn. Work out what the user came for, and assess whether they have it by the end. An answer that the documents contradict or give no ground for resolves nothing, and neither does politeness or a promise.',
  levels: [
    'The need is not addressed, or the answer would mislead the user.',
    'It is touched on, but the user is hardly further.',
    'It is partly met: the user would have to ask again.',
    'It is met, but for a minor detail.',
    'It is fully met, in line with the documents.',
  ],
};

const CHAT_RESOLUTION: Rubric = {
  task: `Work out what the user came for, and assess whether they have it by the end of the conversation. Where they asked for knowledge, advice or a text, judge the assistant's words on their merits. Where they asked for something to be done, it must have been done. An answer that is plainly wrong or goes against the evidence resolves nothing, and neither does politeness or a promise.\n\n${ABOUT_WORK}`,
  levels: [
    'The need is not addressed, or the assistant would mislead the user.',
    'It is touched on, but the user is hardly further.',
    'It is partly met: the user would have to ask again.',
    'It is met, but for a minor detail.',
    'It is fully met.',
  ],
};

const RESOLVED_FROM = 0.75;

async function gradeResolution(judge: Judge, sample: SampleWith<'output'>, whole = false) {
  const documents = passagesOf(sample.documents ?? []);
  if (documents.length > 0 && !whole) {
    const turn = lastTurn(sample.input);
    const graded = await grade(judge, RESOLUTION, { ...turn, answer: sample.output, documents });
    return { graded: notingLeftOut(sample, graded), userTurns: turnsBy('user', turn.history) + 1 };
  }
  const graded = await grade(judge, CHAT_RESOLUTION, workOf(sample, turnsOf(sample)));
  return { graded, userTurns: messagesBy('user', sample.transcript).length };
}

export const resolution = defineEvaluator({
  kind: 'resolution',
  version: '1.0.0',
  description: 'Whether the user has what they came for by the last turn, and after how many turns.',
  config: wholeConfig,
  needs: ['input', 'output'],
  reads: ['transcript'],
  uses: ['judge'],
  betterWhen: { turns_to_resolution: 'lower' },
  async evaluate(sample, { config, judge }) {
    const { documents = [] } = sample;
    if (documents.length > 0 && !documents.some(hasText) && !config.whole_transcript) return NO_DOCUMENT_TEXT;
    if (documents.length === 0 && !sample.transcript) return UNREADABLE;
    const { graded, userTurns } = await gradeResolution(judge, sample, config.whole_transcript);
    if (graded.score < RESOLVED_FROM) return { ...graded, passed: false, label: 'unresolved' };
    return { ...graded, passed: true, label: 'resolved', metrics: { turns_to_resolution: userTurns } };
  },
});
