import {
  type DocumentNode,
  type FieldNode,
  type GraphQLNamedType,
  type GraphQLSchema,
  getNamedType,
  getNullableType,
  getOperationAST,
  isCompositeType,
  isListType,
  Kind,
  type SelectionNode,
  type SelectionSetNode,
  valueFromASTUntyped,
} from 'graphql/index.js';
import { DEFAULT_PAGE_SIZE } from './paging.ts';

/** Lists without pages, such as an output's results, are as long as a scoring has metrics. */
const ASSUMED_LIST_LENGTH = 10;

export interface QuerySize {
  /** How many fields the reply would hold if every page were full. */
  cost: number;
  depth: number;
}

export interface Operation {
  schema: GraphQLSchema;
  /** Must be valid, so that no fragment spreads itself. */
  document: DocumentNode;
  operationName?: string | null;
  variableValues?: Readonly<Record<string, unknown>> | null;
}

const NOTHING: QuerySize = { cost: 0, depth: 0 };

export function measureQuery({ schema, document, operationName, variableValues }: Operation): QuerySize {
  const operation = getOperationAST(document, operationName);
  if (!operation) return NOTHING;
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const variables = { ...Object.fromEntries(defaults), ...variableValues };
  const fragments = new Map(
    document.definitions.flatMap((node) => (node.kind === Kind.FRAGMENT_DEFINITION ? [[node.name.value, node]] : [])),
  );
  // Fragments that each spread the next twice would otherwise take exponential time.
  const measured = new Map<SelectionSetNode, QuerySize>();

  function pageSize(node: FieldNode): number {
    const argument = node.arguments?.find(({ name }) => name.value === 'first');
    const first = argument && valueFromASTUntyped(argument.value, variables);
    return typeof first === 'number' ? Math.max(first, 1) : DEFAULT_PAGE_SIZE;
  }

  function ofField(node: FieldNode, parent: GraphQLNamedType | undefined): QuerySize {
    const field = isCompositeType(parent) && 'getFields' in parent ? parent.getFields()[node.name.value] : undefined;
    const isPaged = field?.args.some(({ name }) => name === 'first');
    const isList = isListType(getNullableType(field?.type)) && !parent?.name.endsWith('Connection');
    const times = isPaged ? pageSize(node) : isList ? ASSUMED_LIST_LENGTH : 1;
    const inner = node.selectionSet ? ofSelections(node.selectionSet, getNamedType(field?.type)) : NOTHING;
    return { cost: 1 + times * inner.cost, depth: 1 + inner.depth };
  }

  function ofSelection(node: SelectionNode, parent: GraphQLNamedType | undefined): QuerySize {
    if (node.kind === Kind.FIELD) return ofField(node, parent);
    const fragment = node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node;
    if (!fragment) return NOTHING;
    const { selectionSet, typeCondition } = fragment;
    return ofSelections(selectionSet, typeCondition ? (schema.getType(typeCondition.name.value) ?? undefined) : parent);
  }

  function ofSelections(set: SelectionSetNode, parent: GraphQLNamedType | undefined): QuerySize {
    const size =
      measured.get(set) ??
      set.selections
        .map((node) => ofSelection(node, parent))
        .reduce((all, one) => ({ cost: all.cost + one.cost, depth: Math.max(all.depth, one.depth) }), NOTHING);
    measured.set(set, size);
    return size;
  }

  return ofSelections(operation.selectionSet, schema.getRootType(operation.operation) ?? undefined);
}
