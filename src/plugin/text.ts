import { canonicalJson, type Json } from '../base/json.ts';

/** A string as it is, nothing as `''`, and any other value as JSON with sorted keys. */
export function asText(value: Json | undefined): string {
  if (value === undefined) return '';
  return typeof value === 'string' ? value : canonicalJson(value);
}
