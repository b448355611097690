// An evaluator in one line of text: [name=]kind[:config][@threshold].

import { badInput } from '../../base/errors.ts';
import { isObject, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { typedValue } from '../../formats/typed-value.ts';

export interface Definition {
  name: string;
  kind: string;
  config?: JsonObject;
  threshold?: number;
}

async function parseConfig(text: string, place: string): Promise<JsonObject> {
  const whole = text.startsWith('{') && (await typedValue(text, place));
  if (isObject(whole)) return whole;
  const entries = text.split(/,(?=\s*\w+=)/).map(async (entry) => {
    const [, key, value] = /^\s*(\w+)=(.*)$/s.exec(entry) ?? [];
    if (!key || value === undefined)
      throw badInput(`${place}: write the config as key=value,key=value or as {key: value}.`);
    return [key, key === 'pattern' ? value : await typedValue(value, place)] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

export async function parseSpec(spec: string): Promise<Definition> {
  const place = `The evaluator ${quoted(spec)}`;
  const [, name, kind, config, threshold] =
    /^(?:([^=:]+)=)?([^=:]+?)(?::(.*?))?(?:@(\d*\.?\d+))?$/s.exec(spec.trim()) ?? [];
  if (!kind) throw badInput(`${place}: write it as [name=]kind[:config][@threshold].`);
  if (Number(threshold) > 1)
    throw badInput(
      `${place}: the threshold after "@" must be from 0 to 1. A setting goes after ":", as in ${kind}:k=${threshold}.`,
    );
  return {
    name: name ?? kind,
    kind,
    config: config ? await parseConfig(config, place) : undefined,
    threshold: threshold ? Number(threshold) : undefined,
  };
}
