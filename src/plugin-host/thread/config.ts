import { isDeepStrictEqual } from 'node:util';
import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { z } from 'zod';
import { Problems } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';

interface Configurable {
  kind: string;
  config?: StandardSchemaV1;
}

const NO_CONFIG = z.object({});

/** Describes what users write, not what a transform makes of it. */
export function jsonSchemaOf(schema: StandardSchemaV1 | undefined): JsonObject | null {
  const converter = (schema?.['~standard'] as Partial<StandardJSONSchemaV1.Props> | undefined)?.jsonSchema;
  try {
    const options = { target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } };
    return converter ? asJson(converter.input(options)) : null;
  } catch {
    // The standard lets a library refuse a schema that JSON Schema cannot express.
    return null;
  }
}

const asJson = (value: unknown): JsonObject => JSON.parse(JSON.stringify(value));

/** The value that `evaluate` receives. Throws `badInput` that lists each wrong field. */
export async function parseConfig(
  { kind, config: schema = NO_CONFIG }: Configurable,
  config: JsonObject,
): Promise<unknown> {
  const result = await schema['~standard'].validate(structuredClone(config));
  const problems = new Problems();
  const report = (path: PropertyKey[], cause: string): void =>
    problems.add(`${kind}, ${z.core.toDotPath(['config', ...path])}`, cause);

  // Most schemas drop unknown keys silently, so a mistyped setting would go unnoticed.
  const outline = jsonSchemaOf(schema) ?? (result.issues ? null : outlineOf(result.value));
  reportUnknownKeys(config, [outline], [], report);
  for (const issue of result.issues ?? []) {
    if (problems.any && 'code' in issue && issue.code === 'unrecognized_keys') continue;
    report(issue.path?.map((step) => (typeof step === 'object' ? step.key : step)) ?? [], issue.message);
  }
  problems.throwIfAny();
  return result.issues ? undefined : result.value;
}

/** With no JSON Schema, the keys that survive parsing are the known ones. */
const outlineOf = (parsed: unknown): Json =>
  isObject(parsed) ? { properties: Object.fromEntries(Object.keys(parsed).map((key) => [key, true])) } : null;

function branchesOf(schema: Json | undefined): JsonObject[] {
  if (!isObject(schema)) return [{}];
  const branches = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  return Array.isArray(branches) && !schema.properties ? branches.flatMap(branchesOf) : [schema];
}

function reportUnknownKeys(
  value: Json,
  schemas: (Json | undefined)[],
  path: PropertyKey[],
  report: (path: PropertyKey[], cause: string) => void,
): void {
  if (typeof value !== 'object' || value === null) return;
  const type = Array.isArray(value) ? 'array' : 'object';
  const branches = schemas.flatMap(branchesOf).filter((branch) => !branch.type || [branch.type].flat().includes(type));
  if (branches.length === 0) return;

  if (Array.isArray(value)) {
    const items = branches.map((branch) => (branch.prefixItems ? undefined : branch.items));
    for (const [at, item] of value.entries()) reportUnknownKeys(item, items, [...path, at], report);
    return;
  }
  const properties = branches.map((branch) => (isObject(branch.properties) ? branch.properties : {}));
  const open = branches.filter(
    (branch) => !branch.properties || branch.additionalProperties || branch.patternProperties,
  );
  for (const [key, child] of Object.entries(value)) {
    const declared = properties.filter((known) => Object.hasOwn(known, key)).map((known) => known[key]);
    const allowed = [...declared, ...open.map((branch) => branch.additionalProperties)];
    if (allowed.length > 0) reportUnknownKeys(child, allowed, [...path, key], report);
    else {
      const known = [...new Set(properties.flatMap(Object.keys))];
      const advice = known.length > 0 ? ` The settings are: ${known.join(', ')}.` : ' Remove it: there are none.';
      report([...path, key], `there is no such setting.${didYouMean(key, known) || advice}`);
    }
  }
}

/**
 * The config to store, which is parsed again for every run. So it takes a parsed value, such as a default,
 * only where parsing that gives the same result; what a transform changes stays as it was written.
 */
export async function resolveConfig(evaluator: Configurable, config: JsonObject): Promise<JsonObject> {
  const parsed = await parseConfig(evaluator, config);
  if (!isObject(parsed)) return config;
  const properties = jsonSchemaOf(evaluator.config)?.properties;
  const declaredDefault = (key: string): Json | undefined => {
    const property = isObject(properties) ? properties[key] : undefined;
    return isObject(property) && !Object.hasOwn(config, key) ? property.default : undefined;
  };

  let stored = config;
  for (const [key, value] of Object.entries(parsed)) {
    for (const candidate of [declaredDefault(key), value]) {
      if (candidate === undefined) continue;
      try {
        const filled = asJson({ ...stored, [key]: candidate });
        if (isDeepStrictEqual(await parseConfig(evaluator, filled), parsed)) stored = filled;
      } catch {
        // The value is not JSON, or not what the schema takes.
      }
    }
  }
  return stored;
}
