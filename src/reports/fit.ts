// What to say when nothing was scored: which evaluators fit, and how to name them.

import { graphql, type ResultOf } from '../base/graphql.ts';
import { groupBy } from '../base/lists.ts';
import type { Block } from './blocks.ts';
import type { RunData } from './data.ts';

export const FitFields = graphql(`
  fragment FitFields on EvaluatorFit { sampledOutputs kinds { kind { kind description } outputs requiredConfig obstacle } }
`);

export type FitData = ResultOf<typeof FitFields>;

/** How a client names an evaluator, without a config and with one. */
export const NAMING = {
  CLI: (kind: string) => `-e ${kind}, or -e KIND:KEY=VALUE with a config`,
  TYPESCRIPT: (kind: string) => `evaluators: ['${kind}'], or [{ kind, config }] with a config`,
  PYTHON: (kind: string) => `evaluators=["${kind}"], or ["KIND:KEY=VALUE"] with a config`,
};

export type Client = keyof typeof NAMING;

/** Every output was skipped, apart from those that failed and so got their 0. A pairwise run may only lack a baseline. */
export const scoredNothing = (runs: RunData[]): boolean =>
  runs.every(
    ({ total, summary, pairwise, skipReason }) =>
      summary.skipped + summary.missing === total && !(pairwise && skipReason),
  );

export function fitReport(
  headline: string,
  { sampledOutputs, kinds }: FitData,
  naming: (kind: string) => string,
): Block[] {
  const ready = kinds.filter(({ obstacle, requiredConfig }) => !obstacle && requiredConfig.length === 0);
  const rows = ready.map(({ kind, outputs }) => [
    kind.kind,
    `${outputs} of ${sampledOutputs} sampled`,
    kind.description,
  ]);
  const configurable = kinds
    .filter(({ requiredConfig }) => requiredConfig.length > 0)
    .map(({ kind, requiredConfig }) => `${kind.kind} (${requiredConfig.join(', ')})`);
  const blocked = groupBy(
    kinds.filter(({ obstacle }) => obstacle),
    ({ obstacle }) => obstacle,
  );
  const items = [
    ...(configurable.length > 0 ? [`These fit once they have a config: ${configurable.join(', ')}.`] : []),
    ...[...blocked].map(
      ([obstacle, group]) => `${group.map(({ kind }) => kind.kind).join(', ')} would fit, but cannot run. ${obstacle}`,
    ),
  ];
  const names = ready.map(({ kind }) => kind.kind);
  const example = names.find((name) => name === 'by_eval_type' || name === 'exact_match') ?? names[0] ?? 'KIND';
  const blocks: Block[] = [{ kind: 'verdict', text: headline, tone: 'unsure' }];
  if (rows.length > 0) blocks.push({ kind: 'table', header: ['evaluator', 'fits', ''], rows });
  if (items.length > 0) blocks.push({ kind: 'list', items });
  return [...blocks, { kind: 'text', text: `Name one or more, as in ${naming(example)}.` }];
}
