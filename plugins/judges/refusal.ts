import { asText, defineEvaluator, type Judge, modelConfig, type Sample, z } from 'evalgraph/plugin';
import { isBlank } from '../_shared/references.ts';
import { quote } from '../_shared/text.ts';
import { aboutLastTurn, reason, shorten } from './_asking.ts';
import { lastTurn, passagesOf } from './_material.ts';
import { refusalPhraseIn } from './_refusals.ts';

const REFUSED = {
  instructions: aboutLastTurn(
    'Decide whether the `answer` declines to answer the `question`. It declines if it gives none of what was asked for: it says that it cannot, will not or does not know, only sends the user elsewhere, or is empty. An attempt is no refusal, even if it is wrong, partial, or comes with an apology or a caveat. Do not assess whether declining was right. Give your reason first.',
  ),
  schema: z.object({ reason, refused: z.boolean() }),
};

const ANSWERABLE = {
  instructions: aboutLastTurn(
    'Decide whether the `documents`, alone or taken together, hold what is needed to answer the `question`. Being on the same topic is not enough, and what you know yourself does not count. Give your reason first.',
  ),
  schema: z.object({ reason, answerable: z.boolean() }),
};

const config = z.strictObject({
  method: z
    .enum(['classify', 'phrases'])
    .default('classify')
    .describe('How to tell a refusal: `classify` asks the judge, and `phrases` looks for `refusal_phrases`.'),
  refusal_phrases: z
    .array(z.string().trim().min(1))
    .min(1)
    .optional()
    .describe('Phrases that mark a refusal, instead of the built-in English ones.'),
  answerable_from: z
    .enum(['auto', 'label', 'documents'])
    .default('auto')
    .describe('`auto` goes by metadata.answerable (the `label`), then the expected output, then the `documents`.'),
  check: z
    .enum(['both', 'answerable', 'unanswerable'])
    .default('both')
    .describe('Which questions to score. The others are skipped.'),
  ...modelConfig,
});
type Config = z.output<typeof config>;

const asksJudge = ({ method, answerable_from }: Config) => method === 'classify' || answerable_from === 'documents';

interface Answerability {
  answerable: boolean;
  from: 'label' | 'reference' | 'documents';
  reason?: string;
}

async function answerability(
  { input, expectedOutput, documents, metadata }: Sample,
  config: Config,
  judge: Judge,
): Promise<Answerability | undefined> {
  if (config.answerable_from !== 'documents' && !isBlank(metadata.answerable)) {
    const label = asText(metadata.answerable).trim().toLowerCase();
    if (label === 'true' || label === 'false') return { answerable: label === 'true', from: 'label' };
    throw new Error(`metadata.answerable is ${quote(label)}. Give true or false.`);
  }
  if (config.answerable_from === 'label') return undefined;
  if (config.answerable_from === 'auto' && !isBlank(expectedOutput)) {
    return { answerable: !refusalPhraseIn(asText(expectedOutput), config.refusal_phrases), from: 'reference' };
  }
  if (documents?.length === 0) return { answerable: false, from: 'documents', reason: 'Nothing was retrieved.' };
  const passages = passagesOf(documents ?? []);
  if (passages.length === 0 || isBlank(input) || !asksJudge(config)) return undefined;
  // Without the answer, which would suggest its own justification.
  return { ...(await judge({ ...ANSWERABLE, data: { ...lastTurn(input), documents: passages } })), from: 'documents' };
}

function byPhrases(answer: string, phrases: string[] | undefined) {
  const phrase = refusalPhraseIn(answer, phrases);
  if (phrase) return { refused: true, reason: `It says ${quote(phrase)}.` };
  return isBlank(answer)
    ? { refused: true, reason: 'It is empty.' }
    : { refused: false, reason: 'It has no refusal phrase.' };
}

export default defineEvaluator({
  kind: 'refusal',
  version: '1.0.0',
  description: 'Passes when the output answers an answerable question, or declines an unanswerable one.',
  config,
  needs: ['output'],
  uses: (config) => (asksJudge(config) ? ['judge'] : []),
  async evaluate(sample, { config, judge }) {
    const known = await answerability(sample, config, judge);
    if (!known) return { skip: 'Nothing says whether the question can be answered. Set metadata.answerable.' };
    const { answerable, from } = known;
    const kind = answerable ? 'answerable' : 'unanswerable';
    if (config.check !== 'both' && config.check !== kind) {
      return { skip: `The question is ${kind}, and only ${config.check} ones are checked.` };
    }

    const { refused, reason } =
      config.method === 'phrases'
        ? byPhrases(asText(sample.output), config.refusal_phrases)
        : await judge({ ...REFUSED, data: { ...lastTurn(sample.input), answer: sample.output } });
    const [ifRefused, ifAnswered] = answerable
      ? ['over_refusal', 'correct_answer']
      : ['correct_refusal', 'missed_refusal'];
    const summary = `The output ${refused ? 'declines' : 'answers'} an ${kind} question.`;
    return {
      passed: refused !== answerable,
      label: refused ? ifRefused : ifAnswered,
      explanation: shorten([summary, reason, known.reason].filter(Boolean).join(' ')),
      metadata: { method: config.method, refused, answerable, answerable_from: from },
    };
  },
});
