// Tokens and cost. Tracers have dozens of spellings for five counts, so a count is known by the words in its name.
import { isObject, type Json } from '../../../base/json.ts';
import { parsed } from '../../../formats/messages/values.ts';
import { readProviderResponse } from '../../../formats/provider-responses.ts';
import { parsePythonLiteral } from '../../../formats/read/python-literal.ts';
import type { TokenUsage } from '../../../models/calls.ts';
import { asAmount } from './attributes.ts';
import type { Entries, Fields } from './fields.ts';

type Count = 'input' | 'output' | 'total' | 'cacheRead' | 'cacheWrite' | 'reasoning';
type Counts = Partial<Record<Count, number>>;

/** A sum of absurd counts must still fit its column. */
const MAX_TOKENS = 2e9;

/** The first pattern that matches a name's letters decides. */
const SPELLINGS: [RegExp, Count | undefined][] = [
  [/^((input|prompt)(tokens|tokencount)?|tokens)$/, 'input'],
  [/^(output|completion|candidates)(tokens|tokencount)?$/, 'output'],
  [/^total(tokens|tokencount)?$/, 'total'],
  [/cost|ratio|nocache|noncache|uncached|cachemiss/, undefined],
  [/cache.*(write|creation)/, 'cacheWrite'],
  [/cache/, 'cacheRead'],
  [/reasoning|thought|thinking/, 'reasoning'],
];

/** The same few names come with every span. Senders choose them, so only so many are remembered. */
const knownNames = new Map<string, Count | undefined>();
const MAX_KNOWN_NAMES = 1_000;

function countNamed(whole: string): Count | undefined {
  const name = whole.slice(0, 100);
  if (knownNames.has(name)) return knownNames.get(name);
  const letters = name.toLowerCase().replace(/[^a-z]/g, '');
  const count = SPELLINGS.find(([pattern]) => pattern.test(letters))?.[1];
  if (knownNames.size < MAX_KNOWN_NAMES) knownNames.set(name, count);
  return count;
}

/** LangSmith writes details as Python prints them. */
const detailsIn = (value: Json | undefined): Json | undefined =>
  typeof value === 'string' && value.startsWith("{'") ? parsePythonLiteral(value) : parsed(value);

/** Of several names for one count, the largest is the whole and the others repeat it or are parts of it. */
function addCounts(counts: Counts, entries: Entries, prefix = ''): Counts {
  for (const [name, value] of entries) {
    const amount = asAmount(value);
    if (amount === undefined) {
      const details = prefix ? undefined : detailsIn(value);
      if (isObject(details)) addCounts(counts, Object.entries(details), `${name}.`);
      continue;
    }
    const count = countNamed(prefix + name);
    if (count) counts[count] = Math.max(counts[count] ?? 0, Math.round(amount));
  }
  return counts;
}

/** Langfuse's own form has counts that do not overlap: "input" is what is left after "input_cached_tokens". */
function addExclusive(counts: Counts, entries: Entries): void {
  const { input, output, total } = counts;
  const isThatForm = entries.some(([name]) => name === 'input' || name === 'output');
  if (!isThatForm || total === (input ?? 0) + (output ?? 0)) return;
  for (const [name, value] of entries) {
    const amount = asAmount(value);
    const count = countNamed(name);
    if (!amount || count === 'input' || count === 'output' || count === 'total' || name.includes('cost')) continue;
    const isOutput = count === 'reasoning' || name.includes('output');
    if (isOutput) counts.output = (counts.output ?? 0) + Math.round(amount);
    else if (count || name.includes('input')) counts.input = (counts.input ?? 0) + Math.round(amount);
  }
}

function countsIn(details: Json | undefined): Counts {
  if (!isObject(details)) return {};
  const entries = Object.entries(details);
  const counts = addCounts({}, entries);
  addExclusive(counts, entries);
  // These names at the top of an object are Anthropic's own, and its input_tokens leaves them out.
  const isAnthropic = 'cache_read_input_tokens' in details || 'cache_creation_input_tokens' in details;
  if (isAnthropic && 'input_tokens' in details && counts.input !== undefined && counts.total === undefined)
    counts.input += (counts.cacheRead ?? 0) + (counts.cacheWrite ?? 0);
  return counts;
}

/** The response is parsed only if it may say more than the attributes do. */
function addResponse(counts: Counts, output: Json | undefined): void {
  if (typeof output !== 'string' || !output.startsWith('{')) return;
  if (counts.input !== undefined && (counts.cacheRead !== undefined || !output.includes('cache'))) return;
  const tokens = readProviderResponse(parsed(output))?.tokens ?? {};
  if (tokens.input !== undefined) addCounts(counts, Object.entries(tokens));
}

/**
 * Most tracers count cached tokens within the input, and reasoning within the output. One that does not is known by a
 * total that needs them added, or by a part that is larger than its whole.
 */
function inclusive({ input, output, total, cacheRead, cacheWrite, reasoning = 0 }: Counts): TokenUsage {
  const cached = (cacheRead ?? 0) + (cacheWrite ?? 0);
  const missing = total === undefined ? 0 : total - (input ?? 0) - (output ?? 0);
  const missesBoth = missing === cached + reasoning;
  const missesReasoning = missesBoth || missing === reasoning;
  const missesCache = missesBoth || (missing === cached && !missesReasoning);
  const whole = (count: number | undefined, part: number, isApart: boolean): number | undefined =>
    count === undefined ? undefined : Math.min(isApart || part > count ? count + part : count, MAX_TOKENS);
  return {
    inputTokens: whole(input, cached, missesCache),
    outputTokens: whole(output, reasoning, missesReasoning),
    cacheReadTokens: cacheRead,
    cacheWriteTokens: cacheWrite,
  };
}

export function tokensOf({ values, groups }: Fields, isModelCall: boolean): TokenUsage {
  const counts = addCounts(countsIn(parsed(values.usage)), groups.usage ?? []);
  if (isModelCall) addResponse(counts, values.output);
  return inclusive(counts);
}

/** What the span says that it cost: a total, or else the sum of its parts. */
export function reportedCost({ values, groups }: Fields): number | undefined {
  const given = parsed(values.costUsd);
  const total = asAmount(isObject(given) ? (given.total ?? given.totalCost) : given);
  if (total !== undefined) return total;
  const parts = isObject(given) ? Object.entries(given) : (groups.costs ?? []).filter(([name]) => !name.includes('.'));
  const amounts = parts.flatMap(([, value]) => asAmount(value) ?? []);
  return amounts.length > 0 ? amounts.reduce((sum, amount) => sum + amount) : undefined;
}
