// Reads an arena's config.yaml. Agent Arena's docs and its code spell some keys differently, and both are accepted.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { badInput } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import type { Path } from '../../base/shape.ts';
import { readYamlFile } from '../../formats/local-file.ts';
import { checkDocument, placesIn } from '../../formats/yaml/settings.ts';
import {
  cardBlock,
  freeForm,
  httpUrl,
  judgeBlock,
  pricingBlock,
  providersBlock,
  routeFields,
} from '../../models/settings.ts';

const FILE_NAMES = ['config.yaml', 'config.yml', 'config.json', 'arena.yaml', 'arena.json'];

const text = z.preprocess((value) => (typeof value === 'number' ? String(value) : value), z.string().min(1)).optional();
export const names = z
  .preprocess(
    (value) => [value].flat().map((name) => (typeof name === 'number' ? String(name) : name)),
    z.array(z.string()),
  )
  .optional();
const amount = z.number().min(0).optional();
const share = z.number().min(0).max(1).optional();
const size = z.int().min(1).optional();
const block = <Shape extends z.ZodRawShape>(shape: Shape) => z.strictObject(shape).prefault({} as never);

const entry = z.preprocess(
  (value) => (typeof value === 'string' ? { model: value } : value),
  z.strictObject({
    ...{ model: text, id: text, name: text, key: text, label: text, run: text, target: text, callable: text },
    ...routeFields,
    command: z.union([z.string(), z.array(z.string()).min(1)]).optional(),
    url: httpUrl.optional(),
    headers: z.record(z.string(), z.string()).optional(),
    card: cardBlock.optional(),
    enabled: z.boolean().optional(),
  }),
);

const direction = z.enum(['max', 'min', 'higher', 'lower']);
const normalize = z.enum(['minmax', 'target', 'budget', 'raw']);
export const scaleBlock = z.strictObject({
  direction: direction.optional(),
  normalize: normalize.optional(),
  target: amount,
  budget: amount,
  budget_usd_per_1k_calls: amount,
  target_p95_ms: amount,
  target_ms: amount,
});
const testFilters = block({ paths: names, ids: names, tags: names, all_tags: names, exclude_tags: names, limit: size });
const statistics = block({
  enabled: z.boolean().optional(),
  resamples: size,
  confidence: z.number().gt(0.5).lt(1).optional(),
  seed: z.int().optional(),
});

const schema = z.strictObject({
  ...{ project: text, name: text, description: z.string().optional() },
  models: z.array(entry).default([]),
  targets: z.array(entry).default([]),
  providers: providersBlock.optional(),
  defaults: block({
    system: z.string().optional(),
    max_tokens: size,
    temperature: amount,
    params: freeForm.optional(),
  }),
  run: block({
    trials: z.int().min(1).max(100).default(1),
    concurrency: z.int().min(1).max(1_024).default(4),
    timeout_s: z.number().positive().max(3_600).default(120),
    retries: z.int().min(0).max(20).default(2),
    retry_backoff_s: z.number().min(0).default(2),
    fail_fast: z.boolean().default(false),
    stop_early: z.boolean().default(false),
    seed: z.int().optional(),
  }),
  metrics: z
    .object({
      weights: z.record(z.string(), z.number().min(0)).optional(),
      tie_breaker: text,
      directions: z.record(z.string(), direction).optional(),
      normalize: z.record(z.string(), normalize).optional(),
      targets: z.record(z.string(), z.number().min(0)).optional(),
    })
    .catchall(z.unknown())
    .prefault({}),
  constraints: block({
    ...{ min_accuracy: share, max_error_rate: share, max_cost_per_1k_calls_usd: amount, max_latency_p95_ms: amount },
    ...{
      required_features: names,
      privacy_required: names,
      min_context_tokens: size,
      allow_unknown_card: z.boolean().optional(),
    },
    privacy: block({ required: names }),
    deployment: block({ required_features: names, min_context_tokens: size }),
  }),
  budgets: block({
    max_run_usd: amount,
    max_model_usd: amount,
    confirm_above_usd: amount,
    on_exceed: z.enum(['stop', 'warn']).default('stop'),
  }),
  statistics: z
    .preprocess((value) => (typeof value === 'boolean' ? { enabled: value } : value), statistics)
    .prefault({}),
  watch: z.strictObject({ drift_threshold: amount, webhook: text }).optional(),
  tests: z.preprocess((value) => (isObject(value) ? value : { paths: value }), testFilters).prefault({}),
  scorers: block({ default: text, options: z.record(z.string(), freeForm).optional(), paths: names }),
  /** Its other keys are the evaluator's config. */
  pairwise: z.preprocess(
    (value) => (value === true ? {} : value === false ? undefined : value),
    z.object({ kind: text }).catchall(z.json()).optional(),
  ),
  judge: judgeBlock.partial({ model: true }).optional(),
  hooks: block({ pre_request: text, post_process: text, on_result: text }),
  pricing: pricingBlock.optional(),
  output: block({
    dir: z.string().default('results'),
    db: text,
    formats: z.array(z.enum(['markdown', 'json', 'csv', 'html'])).default(['markdown', 'json']),
  }),
});

export type EntryConfig = z.output<typeof entry>;

export type ArenaConfig = z.output<typeof schema> & {
  folder: string;
  arenaName: string;
  snapshot: JsonObject;
  placeOf(path: Path): string;
};

/** A key with nothing after it counts as absent. */
const withoutEmpties = (value: unknown, depth: number): unknown =>
  isObject(value) && depth > 0
    ? Object.fromEntries(
        Object.entries(value).flatMap(([key, entry]) =>
          entry === null ? [] : [[key, withoutEmpties(entry, depth - 1)]],
        ),
      )
    : value;

/** A URL without its credentials and query. */
export const withoutSecrets = (url: string): string => url.replace(/\/\/[^/]*@/, '//').replace(/[?#].*/s, '');

export async function loadArenaConfig(folder: string): Promise<ArenaConfig> {
  const name = FILE_NAMES.find((candidate) => existsSync(join(folder, candidate)));
  if (!name) throw badInput(`${folder} has no config.yaml. "evalgraph arena init ${folder}" makes one.`);
  const read = await readYamlFile(join(folder, name), name);
  const document = { ...read, value: withoutEmpties(read.value, 2) as JsonObject };
  const config = checkDocument(schema, document, name);
  // These may hold secrets that were typed in.
  const snapshot = JSON.parse(
    JSON.stringify(document.value, (key, value) =>
      ['headers', 'proxy', 'webhook', 'command'].includes(key)
        ? '[left out]'
        : key.endsWith('url') && typeof value === 'string'
          ? withoutSecrets(value)
          : value,
    ),
  );
  return {
    ...config,
    folder: resolve(folder),
    arenaName: config.project ?? config.name ?? basename(resolve(folder)),
    snapshot,
    placeOf: placesIn(document, name),
  };
}

/** Settings that are read and have no effect here. */
export const unusedSettings = ({ output, watch, statistics: { resamples, seed, enabled } }: ArenaConfig): string[] =>
  [
    output.db && 'output.db is not used: results live in Postgres.',
    output.formats.includes('html') && 'No HTML report is written: the dashboard shows the arena.',
    watch && 'watch is not used: run the arena on a schedule, with --fail-under.',
    (resamples !== undefined || seed !== undefined || enabled === false) &&
      'Of statistics, only confidence is used: the intervals are always given, and take no resampling.',
  ].filter((note) => typeof note === 'string');
