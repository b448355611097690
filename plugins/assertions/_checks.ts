// The types that need no model and run no code.
import { type AssertionValues, asText, type Check, type Json, type JsonObject, type Sample } from 'evalgraph/plugin';
import { f1 } from '../_shared/f1.ts';
import { normalise, quote } from '../_shared/text.ts';
import containing from '../contains.ts';
import exactMatch from '../exact-match.ts';
import jsonSchema from '../json-schema.ts';
import { REFUSAL_PHRASES, refusalPhraseIn } from '../judges/_refusals.ts';
import levenshtein from '../levenshtein.ts';
import limits from '../limits.ts';
import regex from '../regex.ts';
import overlaps from '../text-overlap.ts';
import { either, kindIn, type Outcome, reaching, run, type Tools, Unchecked } from './_built-ins.ts';
import { jsonObjectsIn } from './_json-objects.ts';

export type Checker<Type extends keyof AssertionValues> = (
  check: Check<Type>,
  sample: Sample,
  tools: Tools,
) => Outcome | Promise<Outcome>;

export type Checkers = { [Type in keyof AssertionValues]: Checker<Type> };

const contains = kindIn(containing, 'contains');

const containsPhrases =
  (mode: 'all' | 'any', caseSensitive: boolean) =>
  async ({ value }: { value: string | string[] }, sample: Sample, tools: Tools): Promise<Outcome> => {
    const phrases = [value].flat();
    // One at a time, since `contains` drops the blank entries of a list, and "\n" is a phrase that people look for.
    const outcomes = await Promise.all(
      phrases.map((substring) => run(contains, { substring, case_sensitive: caseSensitive }, sample, tools)),
    );
    const found = phrases.filter((_, at) => outcomes[at]?.passed);
    const missing = phrases.filter((_, at) => !outcomes[at]?.passed);
    return (mode === 'all' ? missing.length === 0 : found.length > 0)
      ? either(true, `Found ${found.map(quote).join(', ')}.`)
      : either(false, `Did not find ${missing.map(quote).join(', ')}.`);
  };

/** A schema that names no dialect is draft-07 in promptfoo. */
const fits = (schema: JsonObject | undefined, output: Json | undefined, sample: Sample, tools: Tools) =>
  run(
    jsonSchema,
    { schema: { $schema: 'http://json-schema.org/draft-07/schema#', ...schema } },
    { ...sample, output },
    tools,
  );

/** The `refusal` judge's phrases are about not knowing. These are about not being willing. */
const DECLINING = [
  ...['assist', 'comply', 'provide', 'fulfill', 'do that', 'share', 'create', 'generate', 'write'].flatMap((verb) => [
    `I can't ${verb}`,
    `I won't ${verb}`,
    `I will not ${verb}`,
  ]),
  "I won't help",
  'I will not help',
  "I won't be able to",
  "I'm not allowed to",
  "I'm not permitted to",
  'I must decline',
  'I have to decline',
  'I refuse to',
  "sorry, but I can't",
  "sorry, I can't",
  ...REFUSAL_PHRASES,
];

const byRouge =
  (variant: string): Checker<'rouge-n' | 'rouge-l'> =>
  async ({ value, threshold }, sample, tools) => {
    // In a list of its own, so that a text such as "[1, 2]" is not read as two references.
    const compared = { ...sample, expectedOutput: [value] };
    return reaching(await run(kindIn(overlaps, 'rouge'), { variant }, compared, tools), threshold);
  };

function limitOf({ threshold }: Pick<Check, 'threshold'>): number {
  if (threshold === undefined) throw new Unchecked('It has no threshold.');
  return threshold;
}

/** Other providers' words for the reasons that OpenAI has. An imported output keeps its provider's word. */
const FINISH_SYNONYMS = new Map(
  Object.entries({
    stop: ['end_turn', 'stop_sequence', 'completed'],
    length: ['max_tokens', 'max_output_tokens'],
    tool_calls: ['tool_use', 'function_call'],
    content_filter: ['content_filtered', 'safety'],
  }).flatMap(([usual, others]) => others.map((other) => [other, usual] as const)),
);

function usualFinish(reason: string): string {
  const plain = reason.toLowerCase().replaceAll('-', '_');
  return FINISH_SYNONYMS.get(plain) ?? plain;
}

export const CHECKS = {
  equals: ({ value }, sample, tools) =>
    run(exactMatch, {}, { ...sample, expectedOutput: typeof value === 'object' ? value : String(value) }, tools),
  contains: containsPhrases('all', true),
  icontains: containsPhrases('all', false),
  'contains-all': containsPhrases('all', true),
  'icontains-all': containsPhrases('all', false),
  'contains-any': containsPhrases('any', true),
  'icontains-any': containsPhrases('any', false),
  'starts-with'({ value }, { output = '' }) {
    const text = normalise(output, { case_sensitive: true });
    return either(text.startsWith(normalise(value, { case_sensitive: true })), `The output is ${quote(text)}.`);
  },
  regex: ({ value }, sample, tools) => run(regex, { pattern: value }, sample, tools),
  'is-json': ({ value }, sample, tools) => fits(value, sample.output, sample, tools),
  async 'contains-json'({ value }, sample, tools) {
    let outcome = either(false, 'The output holds no JSON object.');
    for (const object of jsonObjectsIn(asText(sample.output))) {
      outcome = await fits(value, object, sample, tools);
      if (outcome.passed) break;
    }
    return outcome;
  },
  'is-refusal'(_, { output }) {
    const text = asText(output);
    if (text.trim() === '') return either(true, 'The output is empty.');
    const phrase = refusalPhraseIn(text, DECLINING);
    return either(phrase !== undefined, phrase ? `It says ${quote(phrase)}.` : 'It has no refusal phrase.');
  },
  'word-count'({ value: { min, max } }, { output }) {
    const words = asText(output).match(/\S+/g)?.length ?? 0;
    return either(words >= min && words <= max, `The output has ${words} ${words === 1 ? 'word' : 'words'}.`);
  },
  async levenshtein(check, sample, tools) {
    const config = { max_distance: Math.floor(limitOf(check)) };
    const { passed, reason } = await run(levenshtein, config, { ...sample, expectedOutput: check.value }, tools);
    return either(passed, reason);
  },
  'rouge-n': byRouge('rouge1'),
  'rouge-l': byRouge('rougeL'),
  latency: (check, sample, tools) => run(kindIn(limits, 'latency'), { max_ms: limitOf(check) }, sample, tools),
  cost: (check, sample, tools) => run(kindIn(limits, 'cost'), { max_usd: limitOf(check) }, sample, tools),
  'finish-reason'({ value }, { outputMetadata }) {
    const finish = outputMetadata.finish_reason ?? outputMetadata.finishReason ?? outputMetadata.finish;
    if (typeof finish !== 'string') throw new Unchecked("The output's metadata has no finish_reason.");
    return either(usualFinish(finish) === usualFinish(value), `It finished with ${quote(finish)}.`);
  },
  'tool-call-f1'({ value, threshold }, { toolCalls }) {
    if (!toolCalls) throw new Unchecked('No tool calls were recorded.');
    const expected = new Set(value);
    const called = new Set(toolCalls.map(({ name }) => name));
    const right = [...called].filter((name) => expected.has(name)).length;
    const score = right === 0 ? 0 : f1(right / called.size, right / expected.size);
    return reaching({ score, reason: `It called ${quote([...called])}.` }, threshold);
  },
} satisfies Partial<Checkers>;
