// The format of an item's assertions, which is promptfoo's. Imports check it, and the `assertions` evaluator scores it.
import { z } from 'zod';
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import { quoted } from '../base/words.ts';
import type { Facility } from './models.ts';

const MAX_ASSERTIONS = 1_000;
const MAX_SET_DEPTH = 8;

const TEXT = 'needs text as its value';
const text = z.union([z.string(), z.number(), z.boolean()], TEXT).transform(String);
const phrase = text.refine((value) => value !== '', TEXT);
const LIST = 'needs a list of texts as its value, as in [Oslo, Bergen]';
const oneOrMore = z.union([phrase.transform((value) => [value]), z.array(phrase).min(1)], LIST);
const commaSeparated = z.string().transform((value) => value.split(',').flatMap((part) => part.trim() || []));
const phrases = z.union([commaSeparated, z.array(phrase)], LIST).refine((list) => list.length > 0, LIST);
const nothing = z.unknown().transform(() => undefined);
const jsonSchema = z.record(z.string(), z.json(), 'takes a JSON Schema as its value, or no value').optional();
const rubric = z.union(
  [phrase, z.array(z.json()).min(1), z.record(z.string(), z.json())],
  'needs a rubric as its value',
);

const pattern = phrase.superRefine((source, context) => {
  try {
    new RegExp(source);
  } catch (error) {
    context.addIssue(`has a value that does not compile: ${(error as SyntaxError).message}`);
  }
});

const count = z.union([z.int().min(0), z.string().regex(/^\d+$/).transform(Number)]);
const wordRange = z.union(
  [
    count.transform((exactly) => ({ min: exactly, max: exactly })),
    z
      .strictObject({ min: count.default(0), max: count.default(Infinity) })
      .refine(({ min, max }) => min <= max && (min > 0 || max < Infinity)),
  ],
  'needs a number of words as its value, or a range such as {min: 5, max: 50}',
);

interface AssertionType {
  value: z.ZodType;
  /** The default threshold. `required` where there is none that makes sense. */
  threshold?: number | 'required';
  uses?: Facility;
}

const TYPES = {
  equals: { value: z.json('needs a value').refine((value) => value !== undefined, 'needs a value') },
  contains: { value: phrase },
  icontains: { value: phrase },
  'contains-all': { value: phrases },
  'icontains-all': { value: phrases },
  'contains-any': { value: phrases },
  'icontains-any': { value: phrases },
  'starts-with': { value: phrase },
  regex: { value: pattern },
  'is-json': { value: jsonSchema },
  'contains-json': { value: jsonSchema },
  'is-refusal': { value: nothing },
  'word-count': { value: wordRange },
  levenshtein: { value: text, threshold: 5 },
  'rouge-n': { value: phrase, threshold: 0.75 },
  'rouge-l': { value: phrase, threshold: 0.75 },
  latency: { value: nothing, threshold: 'required' },
  cost: { value: nothing, threshold: 'required' },
  'finish-reason': { value: phrase },
  'tool-call-f1': { value: phrases, threshold: 1 },
  similar: { value: oneOrMore, threshold: 0.75, uses: 'embed' },
  'llm-rubric': { value: rubric, uses: 'judge' },
  'model-graded-closedqa': { value: phrase, uses: 'judge' },
  'g-eval': { value: oneOrMore, threshold: 0.7, uses: 'judge' },
  factuality: { value: phrase, uses: 'judge' },
  'answer-relevance': { value: nothing, threshold: 0.5, uses: 'judge' },
  'context-faithfulness': { value: nothing, threshold: 0.5, uses: 'judge' },
  'context-recall': { value: phrase, threshold: 0.5, uses: 'judge' },
  'context-relevance': { value: nothing, threshold: 0.5, uses: 'judge' },
  javascript: { value: phrase, uses: 'exec' },
  python: { value: phrase, uses: 'exec' },
} satisfies Record<string, AssertionType>;

const ALIASES = new Map([
  ['model-graded-factuality', 'factuality'],
  ['similar:cosine', 'similar'],
]);

export const ASSERTION_TYPES = [...Object.keys(TYPES), ...ALIASES.keys()];

/** What each type's `value` is once it has been checked. */
export type AssertionValues = { [Type in keyof typeof TYPES]: z.output<(typeof TYPES)[Type]['value']> };

interface Common {
  /** The type as it was written, without `not-`. */
  name: string;
  negated: boolean;
  weight: number;
  threshold?: number;
  metric?: string;
  /** The value as it was written. */
  written?: Json;
}

export type Check<Type extends keyof AssertionValues = keyof AssertionValues> = Common & {
  type: Type;
  value: AssertionValues[Type];
  uses?: Facility;
  /** JavaScript that turns the output into what is checked, applied in order. */
  transforms: string[];
  contextTransform?: string;
  /** Handed to a script as `context.config`. */
  config?: Json;
};

export type Assertion =
  | Check
  | (Common & { type: 'assert-set'; assertions: Assertion[] })
  /** `feature` names what has no counterpart here. */
  | (Common & { type: 'unsupported'; feature: string });

/** The message names the place in the list, as in "assert[2]: …". */
export class BadAssertion extends Error {}

const amount = (field: string) => z.number(`has a ${field} that is not a number`).min(0, `has a negative ${field}`);
const script = (field: string) => z.string(`has a ${field} that is not text`);
const FIELDS = z.object({
  weight: amount('weight').nullish(),
  threshold: amount('threshold').nullish(),
  metric: text.nullish(),
  transform: z.union([script('transform'), z.array(z.string())], 'has a transform that is not text').nullish(),
  contextTransform: script('contextTransform').nullish(),
});
const KEYS = [...Object.keys(FIELDS.shape), 'type', 'value', 'assert', 'config', 'rubricPrompt'];

function parsed<Value>(schema: z.ZodType<Value>, value: unknown, place: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new BadAssertion(`${place} ${result.error.issues[0]?.message}.`);
}

const isReference = (value: unknown): boolean => typeof value === 'string' && /^(file:\/\/|package:)/.test(value);

function unsupportedIn(entry: JsonObject, name: string, type: AssertionType | undefined): string | undefined {
  if (!type) return `the type ${quoted(name)}`;
  if ([entry.value, entry.transform, entry.contextTransform].flat().some(isReference))
    return 'a file:// or package: reference';
  return type.uses === 'judge' && entry.rubricPrompt != null ? 'rubricPrompt' : undefined;
}

function parseOne(entry: Json, path: string, depth: number): Assertion {
  if (!isObject(entry) || typeof entry.type !== 'string')
    throw new BadAssertion(`${path} has no type. Write it as {"type": "contains", "value": "Oslo"}.`);
  const place = `${path}, ${entry.type},`;
  // A mistyped "threshold" would leave the default in force.
  for (const key of Object.keys(entry).filter((key) => !KEYS.includes(key) && key.length > 4)) {
    const meant = KEYS.find((known) => !(known in entry) && key.length <= known.length + 1 && didYouMean(key, [known]));
    if (meant) throw new BadAssertion(`${place} has the key ${quoted(key)}. Did you mean "${meant}"?`);
  }
  const { weight, threshold, metric, transform, contextTransform } = parsed(FIELDS, entry, place);
  const name = entry.type.replace(/^not-/, '');
  const common: Common = {
    name,
    negated: name !== entry.type,
    weight: weight ?? 1,
    threshold: threshold ?? undefined,
    metric: metric || undefined,
    written: entry.value ?? undefined,
  };
  if (name === 'assert-set') {
    if (depth >= MAX_SET_DEPTH) throw new BadAssertion(`${place} is nested more than ${MAX_SET_DEPTH} sets deep.`);
    const assertions = parseList(entry.assert ?? null, `${path}.assert`, depth + 1);
    if (assertions.length === 0) throw new BadAssertion(`${place} has no assertions.`);
    return { ...common, type: name, assertions };
  }

  const type = (ALIASES.get(name) ?? name) as keyof AssertionValues;
  const known: AssertionType | undefined = Object.hasOwn(TYPES, type) ? TYPES[type] : undefined;
  const feature = unsupportedIn(entry, name, known);
  if (!known || feature) return { ...common, type: 'unsupported', feature: feature ?? name };
  const usual = known.threshold === 'required' ? undefined : known.threshold;
  if (known.threshold === 'required' && threshold == null && weight !== 0)
    throw new BadAssertion(`${place} needs a threshold.`);
  return {
    ...common,
    type,
    value: parsed(known.value, common.written, place) as Check['value'],
    threshold: threshold ?? usual,
    uses: known.uses,
    transforms: [transform ?? []].flat(),
    contextTransform: contextTransform ?? undefined,
    config: entry.config,
  };
}

function parseList(list: Json, path: string, depth: number): Assertion[] {
  if (!Array.isArray(list))
    throw new BadAssertion(`${path} is not a list. Write it as [{"type": "contains", "value": "Oslo"}].`);
  if (list.length > MAX_ASSERTIONS) throw new BadAssertion(`${path} has over ${MAX_ASSERTIONS} assertions.`);
  return list.map((entry, at) => parseOne(entry, `${path}[${at}]`, depth));
}

/** A table's cell holds the list as JSON text. */
function fromCell(value: Json): Json {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

/** Checks a list such as an item's `metadata.assert`, and fills in the defaults. Throws `BadAssertion`. */
export const parseAssertions = (list: Json | undefined): Assertion[] =>
  list == null ? [] : parseList(fromCell(list), 'assert', 0);

/** The score that an item's assertions must reach together, if it has one. Throws `BadAssertion`. */
export function assertThresholdOf(metadata: JsonObject): number | undefined {
  const threshold = fromCell(metadata.assert_threshold ?? null);
  if (threshold === null) return undefined;
  if (typeof threshold === 'number' && threshold >= 0) return threshold;
  throw new BadAssertion(`assert_threshold is ${quoted(threshold)}. Give a number from 0 to 1.`);
}

/** Every assertion that is not a set, at any depth. */
export const leavesOf = (assertions: Assertion[]): Exclude<Assertion, { type: 'assert-set' }>[] =>
  assertions.flatMap((assertion) => (assertion.type === 'assert-set' ? leavesOf(assertion.assertions) : [assertion]));

export const runsCode = ({ uses, transforms, contextTransform }: Check): boolean =>
  uses === 'exec' || transforms.length > 0 || contextTransform !== undefined;

/** The models that assertions of these types ask. */
export function modelsAskedBy(types: string[], ignored: string[]): Facility[] {
  const names = types.map((type) => type.replace(/^not-/, '')).filter((name) => !ignored.includes(name));
  const entries: [string, AssertionType][] = Object.entries(TYPES);
  const asked = entries.filter(([type]) => names.some((name) => (ALIASES.get(name) ?? name) === type));
  return [...new Set(asked.flatMap(([, { uses }]) => (uses === 'judge' || uses === 'embed' ? [uses] : [])))];
}
