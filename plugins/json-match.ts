import { asText, defineEvaluator, type Json, z } from 'evalgraph/plugin';
import { answerOf, comparingConfig, expectedOf, noAnswer } from './_shared/answers.ts';
import { extractJson, isObject, parseJson } from './_shared/json.ts';
import { isBlank, NO_EXPECTED_OUTPUT } from './_shared/references.ts';
import { cut, expectedButGot, LOOSELY, normalise, quote } from './_shared/text.ts';

const deeplyEqual = (a: Json, b: Json) => typeof a === typeof b && asText(a) === asText(b);

function fieldMatches(expected: Json, got: Json | undefined): boolean {
  if (typeof expected === 'string' && typeof got === 'string') {
    return normalise(expected, LOOSELY) === normalise(got, LOOSELY);
  }
  if (typeof expected === 'number' && typeof got === 'number') {
    return Number.isFinite(got) && Math.abs(expected - got) <= 1e-9 * Math.max(Math.abs(expected), Math.abs(got));
  }
  return got !== undefined && deeplyEqual(expected, got);
}

function inNfc(value: Json): Json {
  if (typeof value === 'string') return value.normalize();
  if (Array.isArray(value)) return value.map(inNfc);
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, entry]) => [key.normalize(), inNfc(entry)]));
}

function without(keys: string[], value: Json): Json {
  if (keys.length === 0 || !isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).filter(([key]) => !keys.includes(key)));
}

export default defineEvaluator({
  kind: 'json_match',
  version: '1.1.0',
  description: "The share of the expected JSON's top-level keys that the JSON in the output gets right.",
  config: z.strictObject({
    mode: z
      .enum(['subset', 'exact'])
      .default('subset')
      .describe('`subset` scores each expected key and allows others; `exact` needs the whole value to be equal.'),
    ignore_keys: z.array(z.string()).default([]).describe('Top-level keys left out on both sides.'),
    threshold: z.number().min(0).max(1).default(1).describe('The lowest score that passes.'),
    ...comparingConfig,
  }),
  needs: ['output', 'expectedOutput'],
  evaluate(sample, { config }) {
    const expectedOutput = expectedOf(sample, config);
    if (isBlank(expectedOutput)) return NO_EXPECTED_OUTPUT;
    const reference = parseJson(expectedOutput);
    if (reference === undefined) {
      throw new Error(`The expected output ${quote(expectedOutput)} is not JSON. Write it as in {"city": "Oslo"}.`);
    }
    const expected = without(config.ignore_keys, inNfc(reference));
    const fields = config.mode === 'subset' && isObject(expected) ? Object.entries(expected) : undefined;
    if (fields?.length === 0) return { skip: 'The expected output has no keys to check.' };

    const output = answerOf(sample, config);
    if (output === undefined) return noAnswer(sample, config);
    const answer = extractJson(output);
    if (answer === undefined) return { passed: false, explanation: `Found no JSON in ${quote(output)}.` };
    const got = without(config.ignore_keys, inNfc(answer));
    if (!fields || !isObject(got)) {
      return (
        deeplyEqual(expected, got) || { passed: false, explanation: expectedButGot(asText(expected), asText(got)) }
      );
    }

    const faults = fields.flatMap(([key, value]) => {
      const field = Object.hasOwn(got, key) ? got[key] : undefined;
      if (fieldMatches(value, field)) return [];
      return `${cut(key)}: expected ${quote(value)}, got ${field === undefined ? 'nothing' : quote(field)}`;
    });
    if (faults.length === 0) return true;
    const score = (fields.length - faults.length) / fields.length;
    const more = faults.length > 3 ? `; and ${faults.length - 3} more` : '';
    return { score, passed: score >= config.threshold, explanation: `${faults.slice(0, 3).join('; ')}${more}.` };
  },
});
