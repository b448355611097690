import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { quoted } from '../../../base/words.ts';
import { plainName } from '../../../formats/read/column-matcher.ts';
import { fieldsOf } from '../../../formats/read/fields.ts';
import { asQuantity } from '../../../formats/read/numbers.ts';
import { defined } from '../../../formats/read/rows.ts';
import {
  asList,
  asMetadata,
  asName,
  decoded,
  fromJsonText,
  isListText,
  meansNothing,
} from '../../../formats/read/values.ts';
import { BadValue, type Column } from '../../../formats/record.ts';
import type { Document, Simulation } from '../../../plugin/sample.ts';

export const asCount = asQuantity({ expected: 'a whole number that is not negative', whole: true });
export const asTrial = asQuantity({ expected: 'a whole number; trials count from 1', whole: true, least: 1 });
export const asCost = asQuantity({
  expected: 'an amount in US dollars, such as 0.002 or $0.002',
  units: new Map(['', '$', 'us$', 'usd', '$usd'].map((unit) => [unit, 1])),
});

const TIME_UNITS = Object.entries({ ms: 1, msec: 1, s: 1000, sec: 1000, secs: 1000, seconds: 1000, min: 60_000 });
const timeIn = (factor: number) =>
  asQuantity({ expected: 'a time such as 850 ms or 1.2 s', units: new Map([['', factor], ...TIME_UNITS]) });
const asMilliseconds = timeIn(1);
const asSeconds = timeIn(1000);
const asTimeWithUnit = asQuantity({
  expected: 'a time with its unit, such as 850 ms, or name the column latency_ms or latency_s',
  units: new Map(TIME_UNITS),
});

/** A bare "latency" is seconds in some tools and milliseconds in others, and a wrong guess would pass a gate. */
export function asLatency(value: Json, column: Column, mapped: boolean): number | undefined {
  if (/(^latency|[\W_])(s|secs?|seconds)\W?$/i.test(column.name)) return asSeconds(value, column);
  return (!mapped && plainName(column.name) === 'latency' ? asTimeWithUnit : asMilliseconds)(value, column);
}

export const meansNoError = (text: string): boolean => meansNothing(text) || /^(false|no|0)$/i.test(text.trim());

export function asError(value: Json, column: Column): string | undefined {
  if (typeof value === 'string') return value === '' || (column.text && meansNoError(value)) ? undefined : value;
  if (!value || (typeof value === 'object' && Object.keys(value).length === 0)) return undefined;
  return isObject(value) && typeof value.message === 'string' && value.message ? value.message : JSON.stringify(value);
}

function asScore(value: Json): number {
  const score = typeof value === 'string' && value.trim() !== '' ? Number(value) : value;
  if (typeof score === 'number' && Number.isFinite(score)) return score;
  throw new BadValue(`has the score ${quoted(value)}. Write a number.`);
}

function asDocument(entry: Json): Document {
  if (!isObject(entry)) return { id: asName(entry) };
  const { take, left } = fieldsOf(entry);
  const document = {
    id: take(['id', 'docid', 'documentid'], asName),
    text: take(['text', 'content', 'pagecontent'], asName),
    title: take(['title'], asName),
    score: take(['score'], asScore),
  };
  const metadata = take(['metadata'], asMetadata);
  return defined({ ...document, metadata: left.size > 0 ? { ...metadata, ...Object.fromEntries(left) } : metadata });
}

export const asDocuments = (value: Json): Document[] => asList(value).map(asDocument);

/** Retrieved text without ids. A passage may well hold a |, so only a list is several. */
export function asPassages(value: Json): Document[] {
  const passages = typeof value === 'string' && !isListText(value) ? [value] : asList(value);
  return passages.map((entry) => (typeof entry === 'string' ? { text: entry } : asDocument(entry)));
}

/** Undefined for a user's own column of the same name. The fields are checked when the output is recorded. */
export function asSimulation(value: Json): Simulation | undefined {
  const given = decoded(value);
  return isObject(given) && 'endedBy' in given ? (given as unknown as Simulation) : undefined;
}

export interface Usage {
  input?: number;
  output?: number;
  total?: number;
  cost?: number;
  /** Whatever else the provider counted, such as cached tokens. */
  rest?: JsonObject;
}

/** A provider's usage object, or a bare total. */
export function asUsage(value: Json, column: Column): Usage {
  const usage = typeof value === 'string' && value.trimStart().startsWith('{') ? fromJsonText(value) : value;
  if (!isObject(usage)) return { total: asCount(usage, column) };
  const { take, left } = fieldsOf(usage);
  const count = (found: Json): number | undefined => asCount(found, column);
  return {
    input: take(['inputtokens', 'prompttokens', 'input', 'prompt'], count),
    output: take(['outputtokens', 'completiontokens', 'output', 'completion'], count),
    total: take(['totaltokens', 'total'], count),
    cost: take(['costusd', 'cost'], (found) => asCost(found, column)),
    rest: left.size > 0 ? Object.fromEntries(left) : undefined,
  };
}
