import { z } from 'zod';
import { badInput, limitExceeded } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { checkShape, type Path } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseYamlDocument } from '../../formats/yaml.ts';

const MAX_POLICY_LENGTH = 100_000;

const share = z.number().min(0).max(1);

/** `regression:` with nothing after it is how people type an empty block. */
const block = <Shape extends z.ZodRawShape>(shape: Shape) =>
  z.preprocess((value) => (value === null ? {} : value), z.strictObject(shape)).optional();

const BLOCKS = {
  min_coverage: share.default(1),
  regression: block({
    max_delta: z.number().min(-1).max(1).optional(),
    allow_insufficient_n: z.boolean().default(false),
  }),
};

const MetricBlock = z.strictObject({ min: share });
const Blocks = z.object(BLOCKS);

export type Policy = z.output<typeof Blocks> & {
  minimums: { metric: string; min: number }[];
  /** Where a key stands, for errors. */
  placeOf(path: Path): string;
};

export function parsePolicy(text: string): Policy {
  if (text.length > MAX_POLICY_LENGTH) throw limitExceeded(`A policy is at most ${MAX_POLICY_LENGTH} characters.`);
  const { value, lineOf } = parseYamlDocument(text, 'policy');
  const placeOf = (path: Path): string => {
    const line = lineOf(path) ?? lineOf(path.slice(0, -1));
    return line ? `policy, line ${line}` : 'policy';
  };
  if (!isObject(value))
    throw badInput('policy: it must be YAML with a block for each rule, as in "accuracy: {min: 0.8}".');

  const blocks = checkShape(Blocks, value, placeOf);
  const minimums = Object.entries(value)
    .filter(([key]) => !Object.hasOwn(BLOCKS, key))
    .map(([metric, rule]) => {
      const meant = isObject(rule) && 'min' in rule ? '' : didYouMean(metric, Object.keys(BLOCKS));
      if (meant) throw badInput(`${placeOf([metric])}: ${metric} is not a known key.${meant}`);
      if (!isObject(rule))
        throw badInput(`${placeOf([metric])}: ${metric} must be a block, as in "${metric}: {min: 0.8}".`);
      const { min } = checkShape(MetricBlock, rule, placeOf, [metric]);
      return { metric, min };
    });
  if (minimums.length === 0 && !blocks.regression) throw badInput('policy: it has no rule, so nothing could pass it.');
  return { ...blocks, minimums, placeOf };
}
