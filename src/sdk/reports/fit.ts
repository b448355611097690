// What to say when nothing was scored: which evaluators fit, and how to name them.
import { groupBy } from '../../base/lists.ts';
import { graphql, type ResultOf } from '../graphql.ts';
import type { Named, Session } from '../session.ts';
import type { Block } from './blocks.ts';
import type { RunData } from './data.ts';

const FitFields = graphql(`
  fragment FitFields on EvaluatorFit { sampledOutputs kinds { kind { kind description } outputs requiredConfig obstacle } }
`);
const Fit = graphql(
  `query EvaluatorFit($id: ID!) { node(id: $id) { __typename ... on Experiment { evaluatorFit { ...FitFields } } } }`,
  [FitFields],
);

export type FitData = ResultOf<typeof FitFields>;

/** How a client names an evaluator, without a config and with one. */
export const NAMING = {
  cli: (kind: string) => `-e ${kind}, or -e KIND:KEY=VALUE with a config`,
  sdk: (kind: string) => `evaluators: ['${kind}'], or [{ kind, config }] with a config`,
};

/** Every output was skipped, apart from those that failed and so got their 0. */
export const scoredNothing = (runs: RunData[]): boolean =>
  runs.every(({ total, summary }) => summary.skipped + summary.missing === total);

/**
 * Undefined if every output failed, since no choice of evaluator would help then. Also if the server cannot say, as an
 * older one cannot, since advice must not change how a command ends.
 */
export async function loadFit({ api }: Session, { id }: Named): Promise<FitData | undefined> {
  const node = (await api.request(Fit, { id }).catch(() => undefined))?.node;
  return node?.__typename === 'Experiment' && node.evaluatorFit.sampledOutputs > 0 ? node.evaluatorFit : undefined;
}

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
