// Reads an arena's cases from tests.yaml and its other case files.
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, extname, join, relative, resolve } from 'node:path';
import { z } from 'zod';
import { badInput, ExpectedError, messageOf, Problems } from '../../base/errors.ts';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { readText, readYamlFile } from '../../formats/local-file.ts';
import { parseYamlDocument } from '../../formats/yaml/document.ts';
import { freeForm } from '../../models/settings.ts';
import type { ArenaCase } from '../../runner/arena/cases.ts';
import { type ArenaConfig, names } from './config.ts';

export type FileCase = ArenaCase & { weight: number; place: string };

const CASE_FILE = /\.(ya?ml|json|jsonl|ndjson)$/i;
const LIST_KEYS = ['tests', 'cases', 'test_cases'];
const ALIASES = new Map(
  Object.entries({
    input: 'prompt question messages text',
    reference: 'expected expected_output answer target gold',
    context: 'system system_prompt instructions',
    id: 'name',
    eval_type: 'evaluator scorer type',
    params: 'options',
  }).flatMap(([field, others]) => others.split(' ').map((alias) => [alias, field] as const)),
);

const FIELDS = z.object({
  id: z.union([z.string(), z.number()], 'must be text or a number.').optional(),
  input: z.custom<Json>(
    (value) => value != null && value !== '',
    'is missing. Give the prompt, or a list of messages.',
  ),
  reference: z.json().optional(),
  context: z.json().optional(),
  eval_type: z.string().optional(),
  tags: names,
  weight: z.number().min(0).default(1),
  max_tokens: z.int().min(1).optional(),
  temperature: z.number().min(0).optional(),
  params: freeForm.optional(),
  metadata: freeForm.optional(),
  enabled: z.boolean().optional(),
  skip: z.boolean().optional(),
});

const filesUnder = (folder: string): string[] =>
  (existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: 'utf8' }) : [])
    .filter((name) => CASE_FILE.test(name))
    .sort()
    .map((name) => join(folder, name));

function caseFiles({ folder, tests: { paths } }: ArenaConfig): string[] {
  if (paths)
    return paths
      .map((path) => resolve(folder, path))
      .flatMap((path) => (statSync(path, { throwIfNoEntry: false })?.isDirectory() ? filesUnder(path) : path));
  const atRoot = readdirSync(folder).filter((name) => name.startsWith('test') && CASE_FILE.test(name));
  return [...atRoot.sort().map((name) => join(folder, name)), ...filesUnder(join(folder, 'tests'))];
}

async function entriesIn(path: string, name: string): Promise<{ value: Json; place: string; defaults?: Json }[]> {
  if (/\.(jsonl|ndjson)$/i.test(path)) {
    const lines = (await readText(path))
      .split(/\r\n?|\n/)
      .map((line, at) => ({ line, place: `${name}, line ${at + 1}` }));
    return lines
      .filter(({ line }) => !/^\s*(\/\/|$)/.test(line))
      .map(({ line, place }) => {
        try {
          // JSON.parse says what is wrong, and the YAML reader keeps long integers whole.
          const value: Json = JSON.parse(line);
          return { value: /\d{16}/.test(line) ? parseYamlDocument(line, place).value : value, place };
        } catch (error) {
          throw badInput(`${place}: this is not JSON (${messageOf(error)}).`);
        }
      });
  }
  const { value, lineOf } = await readYamlFile(path, name);
  const key = isObject(value) ? LIST_KEYS.find((candidate) => candidate in value) : undefined;
  const { defaults, [key ?? '']: list = value } = isObject(value) ? value : {};
  if (!Array.isArray(list)) throw badInput(`${name}: it must be a list of cases, or have one under "tests:".`);
  return list.map((entry, at) => ({
    value: entry,
    defaults,
    place: `${name}, line ${lineOf(key ? [key, at] : [at])}`,
  }));
}

/** A field's own name wins over its aliases, which then are ordinary metadata. */
function canonical(fields: JsonObject): JsonObject {
  const named = new Map(Object.entries(fields).filter(([, value]) => value !== null));
  for (const [alias, field] of ALIASES) {
    const value = named.get(alias);
    if (value !== undefined && !named.has(field) && named.delete(alias)) named.set(field, value);
  }
  return Object.fromEntries(named);
}

function caseOf(given: JsonObject, place: string, fallbackKey: string, warn: (text: string) => void): FileCase[] {
  const { id, eval_type, metadata, enabled, skip, ...fields } = checkShape(FIELDS, given, () => place);
  const { input, reference = null, context = null, tags = [], weight, ...settings } = fields;
  const others = Object.entries(given).filter(([key]) => !(key in FIELDS.shape));
  for (const [key] of others) {
    const advice = didYouMean(
      key,
      Object.keys(FIELDS.shape).filter((field) => !(field in given) && Math.abs(field.length - key.length) < 3),
    );
    if (advice) warn(`${place}: ${quoted(key)} is kept as metadata.${advice}`);
  }
  const all = { ...Object.fromEntries(others), ...metadata, ...settings } as JsonObject;
  if (enabled === false || skip) return [];
  const key = String(id ?? fallbackKey);
  const evalType = eval_type ?? null;
  return [{ key, input, expectedOutput: reference, context, evalType, tags, weight, metadata: all, place }];
}

export async function loadCases(config: ArenaConfig, warn: (text: string) => void): Promise<FileCase[]> {
  const byKey = new Map<string, FileCase>();
  const problems = new Problems();
  for (const path of caseFiles(config)) {
    for (const [at, { value, defaults, place }] of (await entriesIn(path, relative(config.folder, path))).entries()) {
      try {
        if (!isObject(value)) throw badInput(`${place}: a case must be a block with an input.`);
        const given = { ...(isObject(defaults) && canonical(defaults)), ...canonical(value) };
        const fallbackKey = `${basename(path, extname(path))}-${String(at).padStart(3, '0')}`;
        for (const found of caseOf(given, place, fallbackKey, warn)) {
          const earlier = byKey.get(found.key);
          if (earlier) problems.add(place, `the id ${quoted(found.key)} is already used at ${earlier.place}.`);
          else byKey.set(found.key, found);
        }
      } catch (error) {
        if (!(error instanceof ExpectedError)) throw error;
        problems.add(place, error.message.replaceAll(`${place}: `, ''));
      }
    }
  }
  problems.throwIfAny();
  if (byKey.size === 0)
    throw badInput(`${config.folder} has no cases. Put them in tests.yaml, or name their files under tests.paths.`);
  return [...byKey.values()];
}

export function selectCases(
  cases: FileCase[],
  { ids, tags, all_tags = [], exclude_tags = [], limit }: ArenaConfig['tests'],
): FileCase[] {
  const known = new Set(cases.map(({ key }) => key));
  const wanted = new Set(ids);
  const unknown = ids?.find((id) => !known.has(id));
  if (unknown !== undefined) throw badInput(`There is no case ${quoted(unknown)}.${didYouMean(unknown, known)}`);
  const chosen = cases.filter(({ key, tags: own }) => {
    const has = (tag: string): boolean => own.includes(tag);
    return (
      (!ids?.length || wanted.has(key)) &&
      (!tags?.length || tags.some(has)) &&
      all_tags.every(has) &&
      !exclude_tags.some(has)
    );
  });
  if (chosen.length === 0) throw badInput('The filters leave no case.');
  return chosen.slice(0, limit);
}
