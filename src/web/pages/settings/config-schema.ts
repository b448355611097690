// Converts between a plugin's JSON Schema and the text in a form's controls. The server does the validating.
import type { Json, JsonObject } from '../../../base/json.ts';

export interface ConfigField {
  name: string;
  control: 'choice' | 'number' | 'text' | 'json';
  /** Text is one of the things that a `json` field may hold, and needs no quotes. */
  takesText: boolean;
  choices: Json[];
  required: boolean;
  description: string;
  fallback: Json | undefined;
}

const objectOf = (value: Json | undefined): JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? value : {};
const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);

const CONTROLS: Record<string, ConfigField['control']> = { number: 'number', integer: 'number', string: 'text' };

/** Undefined when the schema does not list its properties. */
export function fieldsOf(schema: Json | undefined): ConfigField[] | undefined {
  const { properties, required } = objectOf(schema);
  if (!properties) return undefined;
  const fields = Object.entries(objectOf(properties)).map(([name, property]): ConfigField => {
    const { type, enum: values, anyOf, description, default: fallback } = objectOf(property);
    const choices = type === 'boolean' ? [true, false] : listOf(values);
    return {
      name,
      control: choices.length > 0 ? 'choice' : (CONTROLS[String(type)] ?? 'json'),
      takesText: listOf(anyOf).some((option) => objectOf(option).type === 'string'),
      choices,
      required: listOf(required).includes(name) && fallback === undefined,
      description: typeof description === 'string' ? description : '',
      fallback,
    };
  });
  return fields.toSorted((a, b) => Number(b.required) - Number(a.required));
}

export const textOf = (value: Json | undefined): string =>
  value === undefined ? '' : typeof value === 'string' ? value : JSON.stringify(value);

function read({ name, control, choices, takesText }: ConfigField, text: string): Json {
  if (control === 'choice') return choices.find((choice) => textOf(choice) === text) ?? text;
  if (control !== 'json') return control === 'number' ? Number(text) : text;
  if (takesText && !/^\s*[["{]/.test(text)) return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${name} must be JSON, as in ["a", "b"].`);
  }
}

/** `edits` on top of `config`. A field that was emptied goes back to its default. */
export function edited(config: JsonObject, fields: ConfigField[], edits: Record<string, string>): JsonObject {
  const result = { ...config };
  for (const field of fields) {
    const text = edits[field.name];
    if (text === '') delete result[field.name];
    else if (text !== undefined) result[field.name] = read(field, text);
  }
  return result;
}
