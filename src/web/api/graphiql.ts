import { type DocumentNode, Kind, parseValue, print, visit } from '@0no-co/graphql.web';
import type { Operation } from './hooks.ts';

/** Input fields whose capitals are text. Elsewhere, a word in capitals is a value of an enum. */
const TEXT_FIELD = /^(search|name|label|metric|tags?|environment|release|branch|commit|\w+(Id|Key))$/;

function literal(value: unknown, isText: boolean): string {
  if (Array.isArray(value)) return `[${value.map((each) => literal(each, isText)).join(', ')}]`;
  if (typeof value === 'object' && value !== null) {
    const fields = Object.entries(value).filter(([, each]) => each !== undefined);
    return `{${fields.map(([name, each]) => `${name}: ${literal(each, TEXT_FIELD.test(name))}`).join(', ')}}`;
  }
  return typeof value === 'string' && !isText && /^[A-Z_]+$/.test(value) ? value : JSON.stringify(value);
}

/** GraphiQL takes only a query from its address, so the variables go in as defaults. */
export function graphiqlUrl({ query, variables }: Operation): string {
  const filled = visit(query as DocumentNode, {
    [Kind.VARIABLE_DEFINITION](definition) {
      const value: unknown = variables?.[definition.variable.name.value];
      if (value == null) return undefined;
      const isText = /\b(String|ID)\b/.test(print(definition.type));
      return { ...definition, defaultValue: parseValue(literal(value, isText)) };
    },
  });
  return `/graphql?query=${encodeURIComponent(print(filled))}`;
}
