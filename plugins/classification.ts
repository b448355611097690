import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { statedLetters } from './_shared/choices/chosen.ts';
import { isWord } from './_shared/choices/letters.ts';
import { cached } from './_shared/compiling.ts';
import { fold, identity, unwrap } from './_shared/labels.ts';
import { entriesOf, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { cut, quote } from './_shared/text.ts';
import { hasPhrase } from './_shared/words.ts';

/** Labels by their identity, longest first. */
const compileLabels = cached((json) => {
  const labels: Json[] = JSON.parse(json);
  const entries = labels.map(asText).map((label) => [identity(label), label] as const);
  return new Map(entries.sort(([a], [b]) => b.length - a.length));
});

const isLetter = (label: string): boolean => /^[a-z]$/.test(label);
const ABBREVIATION = /\b(?:[a-z]\.){2,6}/gi;
const A_OR_I = /(?<![\p{L}\p{N}])[ai](?![\p{L}\p{N}])/giu;
const NEARBY = 20;

/** Leaves out the letters that are English: the article, the pronoun and those of "e.g.". */
function withoutOneLetterWords(text: string): string {
  return text.replace(ABBREVIATION, ' ').replace(A_OR_I, (letter, at: number, whole: string) => {
    const isInSentence = /[\p{L},] $/u.test(whole.slice(Math.max(0, at - 2), at));
    if (letter === 'A' && isInSentence) return letter;
    return isWord(letter, whole.slice(at + 1, at + NEARBY)) ? ' ' : letter;
  });
}

const STATEMENT = /\b(?:answer|label|class|classification|category|sentiment|intent|verdict)[*"]{0,2}(?: is:?|:)/gi;
const CLAUSE_END = /[.,;!。]\s|[\n}]|,"| - | \(/;
const LONGEST_CLAUSE = 200;
const SECOND_THOUGHTS = /\b(?:wait|actually|correction)\b/i;
const NEGATION = /(?:\b(?:not|neither|nor|isnt|wasnt|rather than)(?: an?)? |不是)$/;

/** The label that is all of a clause after "Label:" or the like, or else all of the first line. */
function statedLabel(output: string, labels: string[]): string | undefined {
  const clauses = [...output.matchAll(STATEMENT)].map(({ index, 0: cue }) => {
    const start = index + cue.length;
    return (
      output
        .slice(start, start + LONGEST_CLAUSE)
        .replace(/^[\s*]+/, '')
        .split(CLAUSE_END, 1)[0] ?? ''
    );
  });
  const firstLine = output.trim().split('\n', 1)[0] ?? '';
  const candidates = SECOND_THOUGHTS.test(output) ? clauses : [firstLine, ...clauses];
  return candidates.map(identity).findLast((said) => labels.includes(said));
}

const ALTERNATIVE = /^["'”’*]{0,3}(?:,? or (?:maybe |perhaps )?| ?\/ ?)["'“‘*]{0,3}$/;
const LISTED = /^["'”’*]{0,3}, ["'“‘*]{0,3}$/;

/** Leaves out labels that are offered as a choice, as in "positive, neutral or negative". `labels` are longest first. */
function withoutChoices(text: string, labels: string[]): string {
  const escaped = labels.map((label) => label.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&'));
  const named = [...text.matchAll(new RegExp(`(?<![a-z\\d])(?:${escaped.join('|')})(?![a-z\\d])`, 'g'))];
  const kept: string[] = [];
  let end = text.length;
  let next: { index: number; end: number; offered: boolean } | undefined;
  for (const { index, 0: label } of named.reverse()) {
    const gap = next ? text.slice(index + label.length, next.index) : '';
    const offered = ALTERNATIVE.test(gap) || Boolean(next?.offered && LISTED.test(gap));
    if (offered && next) {
      if (!next.offered) kept.push(text.slice(next.end, end));
      end = index;
    }
    next = { index, end: index + label.length, offered };
  }
  return [text.slice(0, end), ...kept.reverse()].join(' ');
}

/** Whether the text names the label other than to deny it. */
function affirms(text: string, label: string): boolean {
  const isDenied = (at: number): boolean => NEGATION.test(text.slice(Math.max(0, at - NEARBY), at));
  return hasPhrase(
    text.replaceAll(label, (found: string, at: number) => (isDenied(at) ? ' ' : found)),
    label,
  );
}

function labelIn(output: string, known: Map<string, string>): string | undefined {
  const labels = [...known.keys()];
  const words = labels.filter((label) => !isLetter(label));
  const text = words.length > 0 ? withoutChoices(fold(output), words) : '';
  const word = statedLabel(output, words) ?? words.find((label) => affirms(text, label));
  const letters = labels.filter(isLetter);
  if (word !== undefined || letters.length === 0) return known.get(word ?? '');
  const [stated, another] = statedLetters(output, letters.join('').toUpperCase());
  if (stated && !another) return known.get(stated.toLowerCase());
  const rest = fold(withoutOneLetterWords(output));
  return known.get(letters.find((letter) => hasPhrase(rest, letter)) ?? '');
}

interface Prediction {
  predicted: string | null;
  accepted: string[];
}

function amongLabels(labels: Json[], output: string, answers: string[]): Prediction {
  const known = compileLabels(JSON.stringify(labels));
  const accepted = answers.map((answer) => {
    const label = known.get(identity(answer));
    if (label !== undefined) return label;
    throw new Error(
      `The expected output ${quote(answer)} is not among the labels ${quote(labels)}. Add it, or correct the item.`,
    );
  });
  return { predicted: labelIn(output, known) ?? null, accepted };
}

/** Searching an output for the expected label alone would pass one that names every label, so it must be the label. */
function asBareLabel(output: string, answers: string[]): Prediction {
  const said = identity(output);
  const predicted = answers.find((answer) => identity(answer) === said) ?? (cut(unwrap(output).trim()) || null);
  return { predicted, accepted: answers };
}

export default defineEvaluator({
  kind: 'classification',
  version: '1.2.0',
  description: 'Passes when the label that the output names is the expected one, and records both.',
  config: z.strictObject({
    labels: z
      .array(z.union([z.string().trim().min(1), z.number(), z.boolean()]))
      .min(2)
      .refine(
        (labels) => new Set(labels.map(asText).map(identity)).size === labels.length,
        'Two labels differ only in case, spacing or hyphens. Keep one of them.',
      )
      .optional()
      .describe(
        'Every possible label; the one that the output states, or else the longest in it, is its prediction. Without them the whole output is.',
      ),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  evaluate(sample, { config }) {
    const { labels } = config;
    const expectedOutput = expectedOf(sample, config);
    const entries = entriesOf(expectedOutput);
    if (entries.length === 0) return NO_EXPECTED_OUTPUT;
    if (entries.some((entry) => typeof entry === 'object')) {
      throw new Error(
        `The expected output ${quote(expectedOutput)} is not a label. Give one label, or a list of them.`,
      );
    }
    const output = answerOf(sample, config);
    const text = asText(output);
    const answers = entries.map(asText);
    const { predicted, accepted } = labels ? amongLabels(labels, text, answers) : asBareLabel(text, answers);

    const passed = predicted !== null && accepted.includes(predicted);
    const metadata = { predicted, expected: passed ? predicted : (accepted[0] ?? null) };
    if (output === undefined) return { ...noAnswer(sample, config), metadata };
    const got = predicted === null ? `no label in ${quote(output)}` : quote(predicted);
    return {
      passed,
      label: predicted ?? undefined,
      explanation: passed ? undefined : `Expected ${cut(accepted.map(quote).join(' or '))}, got ${got}.`,
      metadata,
    };
  },
});
