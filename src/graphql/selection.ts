// Lets a resolver see what is asked of its result, so that it can leave out costly work.
import {
  type FieldNode,
  type GraphQLResolveInfo,
  Kind,
  type SelectionNode,
  valueFromASTUntyped,
} from 'graphql/index.js';

export interface Selection {
  has(...fields: string[]): boolean;
  /** The value of one argument, for each time that the field is asked for. */
  argumentsOf(field: string, argument: string): unknown[];
}

/** The fields at any depth below a resolver's own. Those that a directive would skip are included. */
export function selectionOf({ fieldNodes, fragments, variableValues }: GraphQLResolveInfo): Selection {
  const nodes = new Set<SelectionNode>(fieldNodes.flatMap(({ selectionSet }) => selectionSet?.selections ?? []));
  for (const node of nodes) {
    const parent = node.kind === Kind.FRAGMENT_SPREAD ? fragments[node.name.value] : node;
    for (const child of parent?.selectionSet?.selections ?? []) nodes.add(child);
  }
  const named = (field: string): FieldNode[] =>
    [...nodes].filter((node): node is FieldNode => node.kind === Kind.FIELD && node.name.value === field);
  return {
    has: (...fields) => fields.some((field) => named(field).length > 0),
    argumentsOf: (field, argument) =>
      named(field)
        .flatMap((node) => node.arguments ?? [])
        .filter(({ name }) => name.value === argument)
        .map(({ value }) => valueFromASTUntyped(value, variableValues)),
  };
}
