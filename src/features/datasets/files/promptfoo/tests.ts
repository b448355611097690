// Turns one promptfoo test into the columns of an item.
import { parse as parseYaml } from 'yaml';
import { messageOf } from '../../../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../../../base/json.ts';
import { fillTemplate, TemplateError } from '../../../../base/template.ts';
import { quoted } from '../../../../base/words.ts';
import { plainName, plainNames } from '../../../../formats/read/column-matcher.ts';
import { BadValue } from '../../../../formats/record.ts';
import { assertThresholdOf, BadAssertion, leavesOf, parseAssertions, runsCode } from '../../../../plugin/assertions.ts';
import { ITEM_COLUMNS } from '../item-columns.ts';

const MAX_COMBINATIONS = 10_000;
const INPUT_NAMES = plainNames(ITEM_COLUMNS.input);

export const isInputName = (name: string): boolean => INPUT_NAMES.has(plainName(name));

export function objectAt(owner: JsonObject, key: string): JsonObject {
  const value = owner[key] ?? {};
  if (isObject(value)) return value;
  const advice = typeof value === 'string' ? 'Other files are not read: put its content here' : 'Give names and values';
  throw new BadValue(`${key} is ${quoted(value)}. ${advice}.`);
}

export function listAt(owner: JsonObject, key: string): Json[] {
  const value = owner[key] ?? [];
  if (Array.isArray(value)) return value;
  throw new BadValue(`${key} is ${quoted(value)}. Give a list, with "- " before each entry.`);
}

/** Lays a test over its defaults. Their assertions come first, unless the test turns them off. */
export function withDefaults(defaults: JsonObject, test: JsonObject): JsonObject {
  const merged = (key: string): JsonObject => ({ ...objectAt(defaults, key), ...objectAt(test, key) });
  const inherited = objectAt(test, 'options').disableDefaultAsserts === true ? [] : listAt(defaults, 'assert');
  return {
    ...defaults,
    ...test,
    vars: merged('vars'),
    options: merged('options'),
    metadata: merged('metadata'),
    assert: [...inherited, ...listAt(test, 'assert')],
  };
}

/** A variable that is a list of texts makes one test for each of them. */
function combinationsOf(vars: JsonObject): JsonObject[] {
  let combinations: JsonObject[] = [vars];
  for (const [name, values] of Object.entries(vars)) {
    if (!Array.isArray(values) || typeof values[0] !== 'string') continue;
    if (combinations.length * values.length > MAX_COMBINATIONS) {
      const limit = MAX_COMBINATIONS.toLocaleString('en-US');
      throw new BadValue(
        `its lists in vars make over ${limit} tests. To keep them whole, set options.disableVarExpansion.`,
      );
    }
    combinations = combinations.flatMap((others) => values.map((value) => ({ ...others, [name]: value })));
  }
  return combinations;
}

export function filled(text: string, vars: JsonObject): string {
  try {
    if (text.includes('{%') && text.includes('%}'))
      throw new TemplateError('{% tags %} are not read. Write the text out.');
    return fillTemplate(text, [vars]);
  } catch (error) {
    throw error instanceof TemplateError ? new BadValue(`in ${quoted(text, 40)}, ${error.message}`) : error;
  }
}

/** A variable may be made of others. Any other braces in it are part of what the application is asked. */
function resolved(vars: JsonObject): JsonObject {
  const resolve = (value: Json): Json => {
    if (typeof value !== 'string' || !value.includes('{{')) return value;
    try {
      return fillTemplate(value, [vars]);
    } catch (error) {
      if (error instanceof TemplateError) return value;
      throw error;
    }
  };
  return Object.fromEntries(Object.entries(vars).map(([name, value]) => [name, resolve(value)]));
}

/** A schema may be written as JSON or YAML text. */
function schemaIn(text: string): Json {
  if (text.startsWith('file://')) return text;
  try {
    return parseYaml(text, { logLevel: 'error' });
  } catch (error) {
    throw new BadValue(`the schema ${quoted(text, 40)} is neither JSON nor YAML: ${messageOf(error).split('\n')[0]}`);
  }
}

/** The assertion as it is stored: with its variables filled in and the test's options applied. */
function standalone(entry: Json, vars: JsonObject, options: JsonObject): Json {
  if (!isObject(entry)) return entry;
  // A grader's settings may hold a key, and only the operator chooses judges.
  const { provider: _, ...assertion } = entry;
  const fill = (value: Json): Json => (typeof value === 'string' ? filled(value, vars) : value);
  if (assertion.metric !== undefined) assertion.metric = fill(assertion.metric);
  if (Array.isArray(entry.assert))
    return { ...assertion, assert: entry.assert.map((inner) => standalone(inner, vars, options)) };

  const { type, value } = entry;
  if (value !== undefined) assertion.value = Array.isArray(value) ? value.map(fill) : fill(value);
  if (/^(not-)?(is|contains)-json$/.test(String(type)) && typeof assertion.value === 'string')
    assertion.value = schemaIn(assertion.value);
  const transform = options.transform ?? options.postprocess;
  if (transform != null) assertion.transform = entry.transform == null ? transform : [transform, entry.transform];
  if (options.rubricPrompt != null) assertion.rubricPrompt ??= options.rubricPrompt;
  return assertion;
}

/** The `assert` and `assert_threshold` of a test, and its `vars` if its code may read them. */
export function assertionFields(test: JsonObject, vars: JsonObject): JsonObject {
  const options = objectAt(test, 'options');
  const assert = listAt(test, 'assert').map((entry) => standalone(entry, vars, options));
  if (assert.length === 0) return {};
  // It decides whether the test passes, so the item must not be scored as if it were absent.
  if (test.assertScoringFunction != null) assert.push({ type: 'assertScoringFunction' });
  const fields = { assert, ...(test.threshold != null && { assert_threshold: test.threshold }) };
  try {
    assertThresholdOf(fields);
    const hasCode = leavesOf(parseAssertions(assert)).some((leaf) => leaf.type !== 'unsupported' && runsCode(leaf));
    return hasCode ? { ...fields, vars } : fields;
  } catch (error) {
    throw error instanceof BadAssertion ? new BadValue(error.message) : error;
  }
}

/** One variable is the input as it is, and several are an object. `context` is the item's context. */
export function inputFields(vars: JsonObject, description: Json | undefined): JsonObject {
  const { context, ...others } = vars;
  const [only, ...more] = Object.values(others);
  const input = more.length > 0 ? others : (only ?? context ?? description ?? {});
  return { input, ...(context !== undefined && { context }) };
}

/** These are read into the item's fields, or say how promptfoo is to call the application. */
const PROMPTFOO_KEYS = 'vars assert threshold options metadata assertScoringFunction provider providers prompts'.split(
  ' ',
);

/** The keys that become columns as they are, such as `id` and `description`. */
function otherFields(test: JsonObject): JsonObject {
  const others = Object.entries(test).filter(([key]) => !PROMPTFOO_KEYS.includes(key) && !isInputName(key));
  for (const [key] of others) {
    // Under another name they would be metadata, and the item could pass without them.
    const meant =
      /^(asserts?|assertions?|thresh?old|tresh?h?old)$/i.test(key) && (/^a/i.test(key) ? 'assert' : 'threshold');
    if (meant) throw new BadValue(`a test has no key ${quoted(key)}. Did you mean "${meant}"?`);
  }
  return Object.fromEntries(others.filter(([, value]) => value !== null));
}

/** The items of a test from a YAML or JSON file, each as its columns. */
export function itemsOfTest(test: JsonObject): JsonObject[] {
  const given = objectAt(test, 'vars');
  const combinations = objectAt(test, 'options').disableVarExpansion === true ? [given] : combinationsOf(given);
  const own = otherFields(test);
  return combinations.map(resolved).map((vars, at) => ({
    ...own,
    ...(own.id !== undefined && combinations.length > 1 && { id: `${own.id}-${at + 1}` }),
    ...(Object.keys(vars).length === 0 && test.input != null
      ? { input: test.input }
      : inputFields(vars, test.description)),
    metadata: objectAt(test, 'metadata'),
    ...assertionFields(test, vars),
  }));
}
