// Turns an evaluator's JSON Schema into one that servers can enforce.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';

export interface OutputSchema {
  schema: JsonObject;
  /** Every property is required, as OpenAI's strict mode demands. */
  strict: boolean;
}

const MAPS_OF_SCHEMAS = ['properties', '$defs'];
const LISTS_OF_SCHEMAS = ['anyOf', 'oneOf', 'prefixItems'];
const TYPE_KEYWORDS = ['type', 'enum', 'const', '$ref', 'anyOf', 'oneOf'];

/**
 * Closes each object to further keys. Gives nothing for a schema with a record, an intersection or a value of any
 * type: some servers would enforce these as an empty object, and the verdict would be wrong without any error.
 */
export function outputSchemaOf({ $schema: _, ...root }: JsonObject): OutputSchema | undefined {
  let enforceable = root.type === 'object';
  let strict = true;

  function close(node: Json): Json {
    if (!isObject(node) || !TYPE_KEYWORDS.some((keyword) => keyword in node) || node.allOf) {
      enforceable = false;
      return node;
    }
    const closed = { ...node };
    if ([node.type].flat().includes('object')) {
      const names = isObject(node.properties) ? Object.keys(node.properties) : [];
      const required = Array.isArray(node.required) ? node.required : [];
      if (names.length === 0 || node.additionalProperties || node.patternProperties) enforceable = false;
      if (names.some((name) => !required.includes(name))) strict = false;
      closed.additionalProperties = false;
    }
    // Zod gives every integer the bounds of a safe one, which only make a server's grammar large.
    if (node.minimum === Number.MIN_SAFE_INTEGER) delete closed.minimum;
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete closed.maximum;
    // A server would end the text at this length, in mid-sentence. The evaluator still checks it.
    delete closed.maxLength;
    if (node.items) closed.items = close(node.items);
    for (const [keyword, value] of Object.entries(node)) {
      if (LISTS_OF_SCHEMAS.includes(keyword) && Array.isArray(value)) closed[keyword] = value.map(close);
      if (MAPS_OF_SCHEMAS.includes(keyword) && isObject(value))
        closed[keyword] = Object.fromEntries(Object.entries(value).map(([name, child]) => [name, close(child)]));
    }
    return closed;
  }

  const schema = close(root) as JsonObject;
  return enforceable ? { schema, strict } : undefined;
}
