import { defineEvaluator, type Json, type Sample, z } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { isBlank } from '../_shared/references.ts';
import { grade, type Rubric, rubricConfig } from './_asking.ts';
import { lastTurn, passagesOf, turnsBy } from './_material.ts';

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
  config: z.strictObject(rubricConfig),
  needs: ['input', 'output'],
  uses: ['judge'],
  evaluate({ input, output }, { judge }) {
    const { history = [], question = null } = lastTurn(input);
    if (turnsBy('assistant', history) === 0) return { skip: 'The conversation has only one assistant turn.' };
    const transcript = [...history, { role: 'user', content: question }, { role: 'assistant', content: output }];
    return grade(judge, CONSISTENCY, { transcript });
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

const RESOLVED_FROM = 0.75;

export const resolution = defineEvaluator({
  kind: 'resolution',
  version: '1.0.0',
  description: 'Whether the user has what they came for by the last turn, and after how many turns.',
  config: z.strictObject(rubricConfig),
  needs: ['input', 'output', 'documents'],
  uses: ['judge'],
  async evaluate({ input, output, documents }, { judge }) {
    const passages = passagesOf(documents);
    if (passages.length === 0) return { skip: 'There is no document text to check the answer against.' };
    const turn = lastTurn(input);
    const graded = await grade(judge, RESOLUTION, { ...turn, answer: output, documents: passages });
    if (graded.score < RESOLVED_FROM) return { ...graded, passed: false, label: 'unresolved' };
    const metrics = { turns_to_resolution: turnsBy('user', turn.history) + 1 };
    return { ...graded, passed: true, label: 'resolved', metrics };
  },
});
