import type { Json } from '../base/json.ts';

/** A value typed on the command line: a number, true, false, null, a YAML list or map, or else text as it is. */
export async function typedValue(text: string, place: string): Promise<Json> {
  if (/^(true|false|null|-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d{1,2})?)$/.test(text)) return JSON.parse(text);
  if (!/^(\[.*\]|\{.*\}|".*"|'.*')$/s.test(text)) return text;
  return (await import('./yaml/document.ts')).parseYamlDocument(text, place).value;
}
