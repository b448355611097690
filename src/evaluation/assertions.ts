// Which models the `assertions` evaluator asks depends on the items, so the core reads their types when it pins it.
import { isObject, type Json, type JsonObject } from '../base/json.ts';
import { modelsAskedBy } from '../plugin/assertions.ts';
import type { Facility } from '../plugin/models.ts';
import type { TestCase } from './sample.ts';

export const ASSERTIONS = 'assertions';

/** Finds the types in a list's JSON text, also when the list is malformed. Postgres reads this pattern too. */
export const TYPE_PATTERN = '"type":\\s*"([^"]+)"';

export function assertionTypesIn(list: Json | undefined): string[] {
  const text = typeof list === 'string' ? list : JSON.stringify(list ?? null);
  return [...text.matchAll(new RegExp(TYPE_PATTERN, 'g'))].map(([, type = '']) => type);
}

export const assertionTypesOf = ({ metadata }: Pick<TestCase, 'metadata'>): string[] =>
  isObject(metadata) ? assertionTypesIn(metadata.assert) : [];

/** The models that a plugin asks for these items, beyond those that its config declares. */
export function modelsForItems(kind: string, config: JsonObject, items: Pick<TestCase, 'metadata'>[]): Facility[] {
  if (kind !== ASSERTIONS) return [];
  return modelsAskedBy(items.flatMap(assertionTypesOf), [config.ignore ?? []].flat().map(String));
}
