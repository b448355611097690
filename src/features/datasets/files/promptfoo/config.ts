// Finds the tests in a whole promptfooconfig.yaml. Its prompts and providers are left behind.
import { isObject, type Json, type JsonObject } from '../../../../base/json.ts';
import { quoted } from '../../../../base/words.ts';
import { BadValue } from '../../../../formats/record.ts';
import { withColumnsRead } from './rows.ts';
import { listAt, objectAt, withDefaults } from './tests.ts';

type Path = (string | number)[];

const MAX_REFERENCE_DEPTH = 20;
const MAX_REFERENCED_VALUES = 100_000;
const MAX_SCENARIO_TESTS = 1_000_000;

/** A test, which is made only when it is read, so that its errors can be given its place. */
export interface ListedTest {
  path: Path;
  read(): JsonObject;
}

export function isConfig(document: Json): document is JsonObject {
  if (!isObject(document)) return false;
  const has = (...keys: string[]): boolean => keys.some((key) => key in document);
  if (has('defaultTest') || (has('providers', 'targets') && has('prompts', 'redteam', 'tests', 'scenarios')))
    return true;
  return Array.isArray(document.tests) && document.tests.some((test) => isObject(test) && 'vars' in test);
}

function referenced(reference: string, config: JsonObject): Json {
  let value: Json | undefined = config;
  for (const escaped of reference.split('/').slice(1)) {
    const step = escaped.replaceAll('~1', '/').replaceAll('~0', '~');
    value = typeof value === 'object' && value && Object.hasOwn(value, step) ? (value as JsonObject)[step] : undefined;
  }
  if (value !== undefined && reference.startsWith('#/')) return value;
  throw new BadValue(`$ref ${quoted(reference)} names nothing in this file.`);
}

/** Replaces each `$ref` to another part of the file. Those inside a JSON Schema that point into the schema stay. */
function dereferenced(test: Json, config: JsonObject): Json {
  let values = 0;
  function visit(value: Json, depth: number, inValue: boolean): Json {
    if (depth > MAX_REFERENCE_DEPTH || (depth > 0 && ++values > MAX_REFERENCED_VALUES))
      throw new BadValue('a $ref refers to itself, or repeats too much data. Write the values out.');
    if (Array.isArray(value)) return value.map((entry) => visit(entry, depth, inValue));
    if (!isObject(value)) return value;
    const { $ref, ...rest } = value;
    if (typeof $ref === 'string' && (!inValue || Object.hasOwn(config, $ref.split('/')[1] ?? ''))) {
      const target = referenced($ref, config);
      return visit(isObject(target) ? { ...target, ...rest } : target, depth + 1, inValue);
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [key, visit(child, depth, inValue || key === 'value')]),
    );
  }
  return visit(test, 0, false);
}

function testIn(entry: Json, config: JsonObject): JsonObject {
  const test = dereferenced(entry, config);
  if (isObject(test) && !('path' in test)) return withColumnsRead(test);
  throw new BadValue(
    `the tests are in ${quoted(isObject(test) ? (test.path ?? null) : test)}, which is not read from here. The command line reads local files of data that a config names; otherwise put the tests in this file.`,
  );
}

/** Throws `BadValue` if the config as a whole cannot be read. */
export function* testsOf(config: JsonObject): Generator<ListedTest> {
  const defaults = objectAt({ defaultTest: dereferenced(config.defaultTest ?? {}, config) }, 'defaultTest');
  const tests = [config.tests ?? []].flat();
  const scenarios = listAt(config, 'scenarios');
  if (tests.length + scenarios.length === 0) throw new BadValue('this promptfoo config has no tests.');
  for (const [at, test] of tests.entries())
    yield {
      path: Array.isArray(config.tests) ? ['tests', at] : ['tests'],
      read: () => withDefaults(defaults, testIn(test, config)),
    };

  let count = 0;
  for (const [at, entry] of scenarios.entries()) {
    const scenario = testIn(entry, config);
    const inner = scenario.tests == null ? [{}] : [scenario.tests].flat();
    const settings = [scenario.config ?? {}].flat();
    count += inner.length * settings.length;
    if (count > MAX_SCENARIO_TESTS)
      throw new BadValue(`its scenarios make over ${MAX_SCENARIO_TESTS.toLocaleString('en-US')} tests.`);
    for (const setting of settings) {
      for (const test of inner) {
        const read = () => withDefaults(defaults, withDefaults(testIn(setting, config), testIn(test, config)));
        yield { path: ['scenarios', at], read };
      }
    }
  }
}
