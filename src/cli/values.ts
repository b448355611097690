import { badInput } from '../base/errors.ts';
import type { Json } from '../base/json.ts';

/** A value typed on the command line: a number, true, false, null, a YAML list or map, or else text as it is. */
export async function typedValue(text: string, place: string): Promise<Json> {
  if (/^(true|false|null|-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]?\d{1,2})?)$/.test(text)) return JSON.parse(text);
  if (!/^(\[.*\]|\{.*\}|".*"|'.*')$/s.test(text)) return text;
  return (await import('../formats/yaml.ts')).parseYamlDocument(text, place).value;
}

/** NAME, or NAME@VERSION. */
export function versioned(reference: string): { name: string; version?: number } {
  const [, name, version] = /^(.+)@v?(\d{1,9})$/.exec(reference) ?? [];
  return name ? { name, version: Number(version) } : { name: reference };
}

export function notBoth(options: object, first: string, second: string): void {
  const given = (name: string): boolean => (options as Record<string, unknown>)[name] !== undefined;
  const flag = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  if (given(first) && given(second)) throw badInput(`Give ${flag(first)} or ${flag(second)}, not both.`);
}
