import type { z } from 'zod';
import { badInput, limitExceeded, Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { checkShape, type Path, pathText } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseYamlDocument } from '../../formats/yaml/document.ts';
import { placesIn } from '../../formats/yaml/settings.ts';
import { Blocks, IGNORED_KEYS, MetricBlock, MIN_OVERLAP } from './policy-schema.ts';

const MAX_POLICY_LENGTH = 100_000;
const BLOCK_KEYS = Object.keys(Blocks.shape);

export type Policy = z.output<typeof Blocks> & {
  minimums: { metric: string; min: number }[];
  ignored: string[];
  /** Where a key stands, for errors. */
  placeOf(path: Path): string;
};

/** The docs name rules as `accuracy.min`, so people type that as a key. Gives the block that was meant. */
function nestedForm(key: string, value: Json): string | undefined {
  const [block = '', ...rest] = key.split('.');
  const last = rest.at(-1);
  if (last === undefined || isObject(value)) return undefined;
  const shown = JSON.stringify(value).slice(0, 60);
  if (block === 'experiment_metrics' && rest.length > 1)
    return `${block}: {${rest.slice(0, -1).join('.')}: {${last}: ${shown}}}`;
  if (BLOCK_KEYS.includes(block)) return `${block}: ${rest.reduceRight((inner, name) => `{${name}: ${inner}}`, shown)}`;
  return last.startsWith('min') ? `${key.slice(0, -last.length - 1)}: {min: ${shown}}` : undefined;
}

function minimumOf(metric: string, rule: Json, placeOf: Policy['placeOf']): number {
  const nested = nestedForm(metric, rule);
  if (nested) throw badInput(`${placeOf([metric])}: ${metric} is not a known key. Write it as a block: "${nested}".`);
  const meant = isObject(rule) && 'min' in rule ? '' : didYouMean(metric, BLOCK_KEYS);
  if (meant) throw badInput(`${placeOf([metric])}: ${metric} is not a known key.${meant}`);
  if (!isObject(rule))
    throw badInput(`${placeOf([metric])}: ${metric} must be a block, as in "${metric}: {min: 0.8}".`);
  return checkShape(MetricBlock, rule, placeOf, [metric]).min;
}

function checkHasRules(policy: Policy): void {
  const { minimums, regression, latency, cost, experiment_metrics, critical, groups, placeOf } = policy;
  const groupsHaveBound = groups?.max_delta !== undefined || groups?.min || groups?.overrides;
  if (groups && !groupsHaveBound && minimums.length === 0 && !regression) {
    throw badInput(
      `${placeOf(['groups'])}: groups has nothing to repeat. Add a metric's min, a regression block, groups.min or groups.max_delta.`,
    );
  }
  if (minimums.length === 0 && ![regression, latency, cost, experiment_metrics, critical, groups].some(Boolean)) {
    throw badInput('policy: it has no rule, so nothing could pass it.');
  }
}

function checkConsistent({ regression, min_overlap, placeOf }: Policy): void {
  if (regression?.metrics && regression.exclude)
    throw badInput(`${placeOf(['regression', 'exclude'])}: give regression.metrics or regression.exclude, not both.`);
  if (min_overlap !== undefined && regression?.min_overlap !== undefined)
    throw badInput(`${placeOf(['min_overlap'])}: give min_overlap or regression.min_overlap, not both.`);
}

export const statedMinOverlap = (policy: Policy): number | undefined =>
  policy.min_overlap ?? policy.regression?.min_overlap;

export const minOverlapOf = (policy: Policy): number => statedMinOverlap(policy) ?? MIN_OVERLAP;

export function parsePolicy(text: string): Policy {
  if (text.length > MAX_POLICY_LENGTH) throw limitExceeded(`A policy is at most ${MAX_POLICY_LENGTH} characters.`);
  const document = parseYamlDocument(text, 'policy');
  const { value } = document;
  const placeOf = placesIn(document, 'policy');
  if (!isObject(value))
    throw badInput('policy: it must be YAML with a block for each rule, as in "accuracy: {min: 0.8}".');

  const blocks = checkShape(Blocks, value, placeOf);
  const minimums = Object.entries(value).flatMap(([metric, rule]) => {
    const ownBlock = BLOCK_KEYS.includes(metric) || IGNORED_KEYS.includes(metric);
    const min =
      metric === 'latency' || metric === 'cost'
        ? blocks[metric]?.min
        : ownBlock
          ? undefined
          : minimumOf(metric, rule, placeOf);
    return min === undefined ? [] : [{ metric, min }];
  });
  const policy = { ...blocks, minimums, ignored: IGNORED_KEYS.filter((key) => key in value), placeOf };
  checkHasRules(policy);
  checkConsistent(policy);
  return policy;
}

/** The keys of the rules that compare with a baseline. */
export function baselineRules(policy: Policy): Path[] {
  const relative = Object.entries(policy.experiment_metrics ?? {}).flatMap(([name, bounds]) =>
    Object.keys(bounds).flatMap((bound) => (bound.startsWith('max_') ? [['experiment_metrics', name, bound]] : [])),
  );
  return [
    ...(policy.regression ? [['regression']] : []),
    ...(['latency', 'cost'] as const).flatMap((key) =>
      policy[key]?.max_increase_pct === undefined ? [] : [[key, 'max_increase_pct']],
    ),
    ...relative,
    ...(policy.groups?.max_delta === undefined ? [] : [['groups', 'max_delta']]),
  ];
}

/** A name that was never used is a typo, not a metric that is missing this time. */
export function checkPolicyMetrics(policy: Policy, known: string[]): void {
  const perMetric = policy.regression?.max_new_failures;
  const listedIn = (block: 'critical' | 'groups' | 'regression'): [string, Path][] =>
    (policy[block]?.metrics ?? []).map((name, at) => [name, [block, 'metrics', at]]);
  const named: [string, Path][] = [
    ...policy.minimums.map(({ metric }): [string, Path] => [metric, [metric]]),
    ...Object.keys(typeof perMetric === 'object' ? perMetric : {}).map((name): [string, Path] => [
      name,
      ['regression', 'max_new_failures', name],
    ]),
    ...listedIn('regression'),
    ...(policy.regression?.exclude ?? []).map((name, at): [string, Path] => [name, ['regression', 'exclude', at]]),
    ...listedIn('critical'),
    ...listedIn('groups'),
    ...Object.keys(policy.groups?.min ?? {}).map((name): [string, Path] => [name, ['groups', 'min', name]]),
    ...Object.entries(policy.groups?.overrides ?? {}).flatMap(([group, { min }]) =>
      Object.keys(min).map((name): [string, Path] => [name, ['groups', 'overrides', group, 'min', name]]),
    ),
  ];
  const problems = new Problems();
  for (const [metric, path] of named.filter(([name]) => !known.includes(name))) {
    const help =
      didYouMean(metric, known) || (known.length > 0 ? ` The metrics are: ${known.slice(0, 20).join(', ')}.` : '');
    const what =
      path.length === 1
        ? 'neither a policy key nor a known metric'
        : `in ${pathText(path.slice(0, 2))}, but is not a known metric`;
    problems.add(policy.placeOf(path), `${metric} is ${what}.${help}`);
  }
  problems.throwIfAny();
}
