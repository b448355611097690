// promptfoo's way of writing an assertion in a table's cell, such as "not-icontains: sorry" or "similar(0.9): Hello".
import type { JsonObject } from '../../../../base/json.ts';
import { quoted } from '../../../../base/words.ts';
import { BadValue } from '../../../../formats/record.ts';
import { ASSERTION_TYPES } from '../../../../plugin/assertions.ts';

/** promptfoo's other types. A cell that names one is an assertion, and no text to compare with. */
const OTHER_TYPES = `agent-rubric bleu classifier contains-html contains-sql contains-xml conversation-relevance gleu
  guardrails is-html is-sql is-valid-function-call is-valid-openai-function-call is-valid-openai-tools-call is-xml meteor
  moderation perplexity perplexity-score pi rouge-s ruby search-rubric similar:dot similar:euclidean
  skill-used trace-error-spans trace-span-count trace-span-duration trajectory:goal-success trajectory:step-count
  trajectory:tool-args-match trajectory:tool-sequence trajectory:tool-used webhook`.split(/\s+/);

const SHORT_NAMES = new Map([
  ['fn', 'javascript'],
  ['eval', 'javascript'],
  ['grade', 'llm-rubric'],
]);

export const CELL_TYPES = [...new Set([...ASSERTION_TYPES, ...OTHER_TYPES])];

// The longest name first, so that "similar:dot" is not read as "similar" with the value "dot".
const NAMES = [...CELL_TYPES, ...SHORT_NAMES.keys()].sort((a, b) => b.length - a.length).join('|');
const CELL = new RegExp(`^(not-)?(${NAMES})(?:\\((\\d*\\.?\\d+)\\))?(?::(.*))?$`, 's');

/** Without a colon, these are assertions. Any other bare word, such as "python" or "cost", is an expected answer. */
const STANDS_ALONE = /^(is|contains|context|answer)-|^(moderation|guardrails|perplexity)/;

/** A cell's defaults differ from those of a YAML file. */
const cellThreshold = (type: string): number | undefined => {
  if (type === 'similar') return 0.8;
  return /^(answer-relevance|context-|levenshtein|rouge-|cost|latency)/.test(type) ? 0.75 : undefined;
};

const ENTRY = /\s*(?:"((?:[^"\\]|\\.|"")*)"\s*|([^,"\s][^,]*|))(?:,|$)/sy;

/** Entries have commas between them, and one that holds a comma is in double quotes. */
function listIn(text: string): string[] {
  const entries: string[] = [];
  ENTRY.lastIndex = 0;
  while (ENTRY.lastIndex < text.length) {
    const match = ENTRY.exec(text);
    if (!match) throw new BadValue(`the list ${quoted(text)} has a quote that is not closed, or no comma after one.`);
    const entry = match[1]?.replace(/\\(["\\])|"(")/g, '$1$2') ?? match[2]?.trim();
    if (entry) entries.push(entry);
  }
  return entries;
}

/** Undefined for a cell that names no type, and so is the text that the output must equal. */
export function assertionInCell(cell: string): JsonObject | undefined {
  const text = cell.trim();
  if (text.startsWith('file://')) return { type: /\.py(:\w+)?$/.test(text) ? 'python' : 'equals', value: text };
  const [, not = '', name, given, rest] = CELL.exec(text) ?? [];
  if (name === undefined || (rest === undefined && given === undefined && !STANDS_ALONE.test(name))) return undefined;
  const type = SHORT_NAMES.get(name) ?? name;
  const value = rest?.trim() ?? '';
  // promptfoo would hold "latency: 2000" to 0.75 ms, which nobody means.
  const limit = /^(cost|latency)$/.test(type) && /^\d*\.?\d+$/.test(value) ? value : undefined;
  const threshold = (given ?? limit) ? Number(given ?? limit) : cellThreshold(type);
  return {
    type: not + type,
    ...((value !== '' || type === 'equals') &&
      !limit && { value: /contains-(all|any)$/.test(type) ? listIn(value) : value }),
    ...(threshold !== undefined && { threshold }),
  };
}
