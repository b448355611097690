import type { z } from 'zod';
import { badInput, limitExceeded, Problems } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { checkShape, type Path, pathText } from '../../base/shape.ts';
import { didYouMean } from '../../base/suggest.ts';
import { parseYamlDocument } from '../../formats/yaml/document.ts';
import { placesIn } from '../../formats/yaml/settings.ts';
import type { Direction } from '../scoring/measures.ts';
import { adviceOnName, boundsOf, type MeasureRule, needsBaseline, readMetricBlock } from './metric-rules.ts';
import { BLOCK_KEYS, Blocks, IGNORED_KEYS, MIN_OVERLAP } from './policy-schema.ts';

const MAX_POLICY_LENGTH = 100_000;

export type Policy = z.output<typeof Blocks> & {
  minimums: { metric: string; min: number }[];
  measures: MeasureRule[];
  ignored: string[];
  /** Where a key stands, for errors. */
  placeOf(path: Path): string;
};

function checkHasRules(policy: Policy): void {
  const { minimums, measures, regression, latency, cost, experiment_metrics, critical, groups, placeOf } = policy;
  const groupsHaveBound = groups?.max_delta !== undefined || groups?.min || groups?.overrides;
  if (groups && !groupsHaveBound && minimums.length === 0 && !regression) {
    throw badInput(
      `${placeOf(['groups'])}: groups has nothing to repeat. Add a metric's min, a regression block, groups.min or groups.max_delta.`,
    );
  }
  if (
    minimums.length + measures.length === 0 &&
    ![regression, latency, cost, experiment_metrics, critical, groups].some(Boolean)
  ) {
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

export const statedDirections = ({ measures }: Policy, metric: string): Map<string, Direction> =>
  new Map(
    measures.flatMap(({ bounds, ...rule }) =>
      rule.metric === metric && bounds.better_when ? [[rule.name, bounds.better_when]] : [],
    ),
  );

export function parsePolicy(text: string): Policy {
  if (text.length > MAX_POLICY_LENGTH) throw limitExceeded(`A policy is at most ${MAX_POLICY_LENGTH} characters.`);
  const document = parseYamlDocument(text, 'policy');
  const { value } = document;
  const placeOf = placesIn(document, 'policy');
  if (!isObject(value))
    throw badInput('policy: it must be YAML with a block for each rule, as in "accuracy: {min: 0.8}".');

  const blocks = checkShape(Blocks, value, placeOf);
  const ofMetrics = Object.entries(value).flatMap(([metric, rule]) => {
    if (metric === 'latency' || metric === 'cost') return [{ metric, min: blocks[metric]?.min, measures: [] }];
    const ownBlock = BLOCK_KEYS.includes(metric) || IGNORED_KEYS.includes(metric);
    return ownBlock ? [] : [{ metric, ...readMetricBlock(metric, rule, placeOf) }];
  });
  const policy = {
    ...blocks,
    minimums: ofMetrics.flatMap(({ metric, min }) => (min === undefined ? [] : [{ metric, min }])),
    measures: ofMetrics.flatMap(({ measures }) => measures),
    ignored: IGNORED_KEYS.filter((key) => key in value),
    placeOf,
  };
  checkHasRules(policy);
  checkConsistent(policy);
  return policy;
}

/** The keys of the rules that compare with a baseline. */
export function baselineRules(policy: Policy): Path[] {
  const relative = Object.entries(policy.experiment_metrics ?? {}).flatMap(([name, bounds]) =>
    Object.keys(bounds).flatMap((bound) => (needsBaseline(bound) ? [['experiment_metrics', name, bound]] : [])),
  );
  return [
    ...(policy.regression ? [['regression']] : []),
    ...(['latency', 'cost'] as const).flatMap((key) =>
      policy[key]?.max_increase_pct === undefined ? [] : [[key, 'max_increase_pct']],
    ),
    ...relative,
    ...policy.measures.flatMap((rule) =>
      boundsOf(rule)
        .filter(needsBaseline)
        .map((bound) => [...rule.path, bound]),
    ),
    ...(policy.groups?.max_delta === undefined ? [] : [['groups', 'max_delta']]),
  ];
}

/** Each place where the policy names a metric that is not among `known`, with what may have been meant. */
export function unknownMetrics(policy: Policy, known: string[]): [path: Path, cause: string][] {
  const perMetric = policy.regression?.max_new_failures;
  const listedIn = (block: 'critical' | 'groups' | 'regression'): [string, Path][] =>
    (policy[block]?.metrics ?? []).map((name, at) => [name, [block, 'metrics', at]]);
  const bounded = new Set([...policy.minimums, ...policy.measures].map(({ metric }) => metric));
  const named: [string, Path][] = [
    ...[...bounded].map((metric): [string, Path] => [metric, [metric]]),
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
  const unknown = named.filter(([name]) => !known.includes(name));
  return unknown.map(([metric, path]) => {
    const advice = path.length === 1 && adviceOnName(metric);
    const help =
      (advice && ` ${advice}`) ||
      didYouMean(metric, known) ||
      (known.length > 0 ? ` The metrics are: ${known.slice(0, 20).join(', ')}.` : '');
    const what =
      path.length === 1
        ? 'neither a policy key nor a known metric'
        : `in ${pathText(path.slice(0, 2))}, but is not a known metric`;
    return [path, `${metric} is ${what}.${help}`];
  });
}

/** A name that was never used is a typo, not a metric that is missing this time. */
export function checkPolicyMetrics(policy: Policy, known: string[]): void {
  const problems = new Problems();
  for (const [path, cause] of unknownMetrics(policy, known)) problems.add(policy.placeOf(path), cause);
  problems.throwIfAny();
}

/** Throws what a release check would. `metrics` are those that will be scored, if known. */
export function validatePolicy(source: string, metrics: string[] | null | undefined): void {
  const policy = parsePolicy(source);
  // What a policy excludes is often not scored this time, so the check itself looks those names up.
  if (metrics) checkPolicyMetrics(policy, [...metrics, ...(policy.regression?.exclude ?? [])]);
}
