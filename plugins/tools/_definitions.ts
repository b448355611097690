// The tools that an application was offered, in the shapes that providers and MCP servers list them in.
import { type Json, type JsonObject, parseStructured, type Sample } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { quote } from '../_shared/text.ts';
import { entriesOf, fieldOf, isToolName } from './_fields.ts';

export interface ToolDefinition {
  name: string;
  /** Absent for a tool that is only named, such as a provider's own web search. */
  schema?: JsonObject;
}

const TOOL_LISTS = ['tools', 'available_tools', 'tool_definitions', 'functions'];
const SCHEMA_KEYS = ['parameters', 'input_schema', 'parameters_json_schema', 'args_schema', 'schema'];
const TYPE_IN_CAPITALS = /^(OBJECT|ARRAY|STRING|NUMBER|INTEGER|BOOLEAN|NULL)$/;

/** Gemini writes the names of types in capitals. */
const withPlainTypes = (schema: JsonObject): JsonObject =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === 'type' && typeof value === 'string' && TYPE_IN_CAPITALS.test(value) ? value.toLowerCase() : value,
  );

function definitionOf(name: string, given: Json | undefined): ToolDefinition {
  if (given === undefined) return { name };
  const parsed = parseStructured(given);
  // Bedrock wraps the schema once more.
  const schema = isObject(parsed) && isObject(parsed.json) ? parsed.json : parsed;
  if (isObject(schema)) return { name, schema: withPlainTypes(schema) };
  throw new Error(`The schema of the tool ${quote(name)} is ${quote(given)}. Write a JSON Schema.`);
}

function definitionsIn(entry: Json): ToolDefinition[] {
  if (typeof entry === 'string' && isToolName(entry)) return [{ name: entry }];
  const fields = isObject(entry) ? entry : {};
  const inner = fieldOf(fields, ['function', 'tool_spec', 'function_declarations', 'tools']);
  if (inner && typeof inner.value === 'object') return readDefinitions(inner.value);
  const schema = fieldOf(fields, SCHEMA_KEYS)?.value;
  if (typeof fields.name === 'string') return [definitionOf(fields.name, schema)];
  // A provider's own tool has a type and no name.
  if (typeof fields.type === 'string' && !/^(function|object)$/.test(fields.type)) return [{ name: fields.type }];
  const byName = Object.entries(fields);
  if (byName.length === 0 || !byName.every(([, value]) => isObject(value)))
    throw new Error(`${quote(entry)} defines no tool. Write one as {"name": "search", "parameters": {…}}.`);
  return byName.map(([name, value]) => definitionOf(name, fieldOf(value as JsonObject, SCHEMA_KEYS)?.value ?? value));
}

/** Throws if any entry is not a tool. */
export const readDefinitions = (value: Json): ToolDefinition[] => entriesOf(value).flatMap(definitionsIn);

/** What the output records comes first, since a new version of the application may have other tools. */
export function toolsOffered({ outputMetadata, metadata, input }: Sample): Json | undefined {
  const places = [outputMetadata, metadata, isObject(input) ? input : {}];
  return places.map((place) => fieldOf(place, TOOL_LISTS)?.value).find((tools) => tools !== undefined);
}
