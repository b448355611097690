import {
  getNamedType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
} from 'graphql';
import { schema } from '../../src/server/schema.ts';

const OBJECTS = Object.values(schema.getTypeMap()).filter((type) => isObjectType(type) && !type.name.startsWith('__'));
export const NODES = OBJECTS.filter((type) => type.getInterfaces().some(({ name }) => name === 'Node'));
export const FIELDS = OBJECTS.flatMap((type) =>
  Object.values(type.getFields()).map((field) => ({ type, field, name: `${type.name}.${field.name}` })),
);

/** For a type that has no id: the node that leads to it, and the selection that does. */
const WAYS_IN = {
  Output: (call) => ['Experiment', `outputs(first: 1) { nodes { ${call} } }`],
  ReleaseCheck: (call) => ['Experiment', `releaseCheck(policy: "regression: {}", withoutBaseline: FAIL) { ${call} }`],
};

/** The types of id that an input takes. */
const typesOf = (input) =>
  input.extensions.relayGlobalIDFor?.map(({ typename }) => typename) ?? NODES.map(({ name }) => name);

/** The required inputs, with ids from `own`. */
function requiredValues(inputs, own) {
  const valueFor = (input) => {
    const named = getNamedType(input.type);
    if (isListType(input.type.ofType)) return [];
    if (named.name === 'ID') return own[typesOf(input)[0]];
    if (isEnumType(named)) return named.getValues()[0].name;
    if (isInputObjectType(named)) return requiredValues(Object.values(named.getFields()), own);
    if (input.name === 'projectSlug' && own.slug) return own.slug;
    if (input.name === 'policy') return 'regression: {}';
    return { Int: 1, Float: 1, Boolean: true, File: new File([''], 'a.csv') }[named.name] ?? 'x';
  };
  return Object.fromEntries(
    inputs.filter(({ type }) => isNonNullType(type)).map((input) => [input.name, valueFor(input)]),
  );
}

/** Each way to fill the inputs so that exactly one id is from `other`. */
function* fillings(inputs, own, other) {
  const required = requiredValues(inputs, own);
  for (const input of inputs) {
    const named = getNamedType(input.type);
    if (named.name === 'ID') {
      for (const type of typesOf(input))
        yield { path: input.name, type, values: { ...required, [input.name]: other[type] } };
    } else if (isInputObjectType(named)) {
      for (const { path, type, values } of fillings(Object.values(named.getFields()), own, other))
        yield { path: `${input.name}.${path}`, type, values: { ...required, [input.name]: values } };
    }
  }
}

/**
 * One operation for each place in the schema that takes an id, and each type that it takes. That place holds an id
 * from `other`, and any further ids are from `own`. Both map a type's name to an id, and `own` may give a `slug`.
 */
export function* operationsOnIds(own, other) {
  for (const { type, field, name } of FIELDS) {
    for (const { path, type: idType, values: variables } of fillings(field.args, own, other)) {
      const args = field.args.filter((arg) => arg.name in variables);
      const returned = getNamedType(field.type);
      const selection = isLeafType(returned)
        ? ''
        : returned.getFields().totalCount
          ? '{ totalCount }'
          : '{ __typename }';
      const call = `${field.name}(${args.map((arg) => `${arg.name}: $${arg.name}`)}) ${selection}`;
      const isRoot = ['Query', 'Mutation', 'Subscription'].includes(type.name);
      const kind = isRoot ? type.name.toLowerCase() : 'query';
      const [owner, inner] = WAYS_IN[type.name]?.(call) ?? [type.name, call];
      const body = isRoot ? call : `node(id: "${own[owner]}") { ... on ${owner} { ${inner} } }`;
      const query = `${kind} (${args.map((arg) => `$${arg.name}: ${arg.type}`)}) { ${body} }`;
      yield { place: `${name} ${path} ${idType}`, kind, query, variables };
    }
  }
}
