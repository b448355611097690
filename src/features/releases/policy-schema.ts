import { z } from 'zod';

export const MIN_OVERLAP = 0.8;

const share = z.number().min(0).max(1);
const amount = z.number().min(0).optional();
const count = z.int().min(0);
const floor = z.number().min(-1).max(1).optional();
const field = z.string().min(1);
const asList = (value: unknown): unknown => (typeof value === 'string' ? [value] : value);
const metricNames = z.preprocess(asList, z.array(z.string()));
const metrics = z.preprocess(asList, z.array(z.string()).min(1)).optional();

const needsABound = [
  (bounds: object) => Object.keys(bounds).length > 0,
  'has no bound. Give one, or remove the block.',
] as const;

/** `regression:` with nothing after it is how people write an empty block. */
const block = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (value === null ? {} : value), schema).optional();

/** A block keyed by the user's own names. Zod would silently drop "__proto__", and its bound with it. */
const byName = <Schema extends z.ZodType>(schema: Schema) =>
  z
    .unknown()
    .refine((value) => !Object.hasOwn(Object(value), '__proto__'), 'cannot have a key named "__proto__".')
    .pipe(z.record(z.string(), schema).refine(...needsABound));

const figureBounds = {
  min: z.number().optional(),
  max: z.number().optional(),
  max_increase: amount,
  max_decrease: amount,
  max_increase_pct: amount,
  max_decrease_pct: amount,
};

const canBeMet = [
  ({ min = -Infinity, max = Infinity }: { min?: number; max?: number }) => min <= max,
  'has a min above its max, which nothing could meet.',
] as const;

const LoggedBounds = z
  .strictObject(figureBounds)
  .refine(...needsABound)
  .refine(...canBeMet);

export type LoggedBounds = z.output<typeof LoggedBounds>;

const noRegression = z.literal(true, 'must be true, or left out.').optional();

const MeasureBounds = z
  .strictObject({
    ...figureBounds,
    p95_max: z.number().optional(),
    no_regression: noRegression,
    better_when: z.enum(['lower', 'higher']).optional(),
    min_coverage: share.optional(),
  })
  .refine(
    ({ better_when, min_coverage, ...bounds }) => Object.keys(bounds).length > 0,
    'has no bound. Give one, such as "max: 6" or "no_regression: true".',
  )
  .refine(...canBeMet);

export type MeasureBounds = z.output<typeof MeasureBounds>;

export const PassRateBounds = z
  .strictObject({ min: share.optional(), max_decrease: share.optional(), no_regression: noRegression })
  .refine(...needsABound);

/** Every other top-level key names a metric. */
export const Blocks = z.object({
  min_coverage: share.default(1),
  min_overlap: share.optional(),
  cluster_by: field.optional(),
  regression: block(
    z.strictObject({
      metrics,
      exclude: metricNames.optional(),
      max_delta: floor,
      min_overlap: share.optional(),
      allow_insufficient_n: z.boolean().default(false),
      adjust: z.enum(['none', 'holm']).default('none'),
      max_detectable_delta: z.number().gt(0).max(1).optional(),
      non_inferiority_margin: share.optional(),
      max_new_failures: z
        .union(
          [count, z.record(z.string(), count)],
          'must be a whole number from 0, or a block with one for each metric.',
        )
        .optional(),
    }),
  ),
  // `min` is for a metric of the same name; the other bounds read the outputs.
  latency: block(
    z.strictObject({ p95_max_ms: amount, max_increase_pct: amount, min: share.optional() }).refine(...needsABound),
  ),
  cost: block(
    z
      .strictObject({ max_per_request_usd: amount, max_increase_pct: amount, min: share.optional() })
      .refine(...needsABound),
  ),
  experiment_metrics: block(z.record(z.string(), LoggedBounds).refine(...needsABound)),
  critical: block(z.strictObject({ by: field.default('critical'), metrics, max_failures: count.default(0) })),
  groups: block(
    z.strictObject({
      by: field,
      min_items: z.int().min(1).default(5),
      metrics,
      max_delta: floor,
      min: byName(share).optional(),
      overrides: byName(z.strictObject({ min: byName(share) })).optional(),
      min_overlap: share.optional(),
      adjust: z.enum(['bonferroni', 'none']).default('bonferroni'),
    }),
  ),
});

export const BLOCK_KEYS = Object.keys(Blocks.shape);

/** Its keys such as `pass^4` are read apart, since they are not a fixed set. */
export const MetricBlock = z.strictObject({ min: share.optional(), measures: block(byName(MeasureBounds)) });

/** Other tools keep their connection settings in the same file. */
export const IGNORED_KEYS = ['api_base_url', 'base_url', 'project_id', 'experiment_id', 'baseline_experiment_id'];
