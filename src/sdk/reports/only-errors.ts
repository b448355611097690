// A run that is all errors says nothing about the application, so every report opens with it.
import { graphql } from '../graphql.ts';
import type { Named, Session } from '../session.ts';
import type { Block } from './blocks.ts';

const OnlyErrors = graphql(
  `query OnlyErrors($id: ID!) { node(id: $id) { __typename ... on Experiment { runs { onlyErrors } } } }`,
);

/** Each sentence once, though several experiments fail alike. */
export const onlyErrorsOf = (runs: { onlyErrors: string | null }[]): string[] => [
  ...new Set(runs.flatMap(({ onlyErrors }) => onlyErrors ?? [])),
];

export async function loadOnlyErrors({ api }: Session, { id }: Named): Promise<string[]> {
  const { node } = await api.request(OnlyErrors, { id });
  return node?.__typename === 'Experiment' ? onlyErrorsOf(node.runs) : [];
}

export const onlyErrorsReport = (sentences: string[]): Block[] =>
  sentences.map((text) => ({ kind: 'verdict', text, tone: 'bad' }));
