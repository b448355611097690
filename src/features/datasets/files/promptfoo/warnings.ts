// Says at import which assertions will not be scored as they stand.
import type { Json } from '../../../../base/json.ts';
import { didYouMean } from '../../../../base/suggest.ts';
import { counted, quoted } from '../../../../base/words.ts';
import { ASSERTION_TYPES, BadAssertion, leavesOf, parseAssertions, runsCode } from '../../../../plugin/assertions.ts';
import type { ItemDraft } from '../../item-draft.ts';
import { CELL_TYPES } from './cells.ts';

const MAX_WARNINGS = 20;
const COMMON_CELL = /^(not-)?(i?contains(-any|-all)?|equals|starts-with|llm-rubric|similar(\([\d.]+\))?):/;

/** Finds a cell such as "icontain: Oslo" or "Contains: Oslo", which is compared as text. */
function mistypedCell(value: Json | undefined): string[] {
  const word =
    typeof value === 'string' ? /^\s*(?:not-)?([\w-]{5,30})(?:\([\d.]+\))?\s*:/i.exec(value)?.[1] : undefined;
  const near =
    word &&
    didYouMean(
      word,
      CELL_TYPES.filter((type) => Math.abs(type.length - word.length) <= 1),
    );
  return near ? [`${quoted(word)} is no type of assertion, so the output must equal the whole cell.${near}`] : [];
}

function causesIn({ metadata, input, expectedOutput }: ItemDraft, hasCells: boolean): string[] {
  const causes = hasCells ? mistypedCell(expectedOutput) : [];
  if (typeof expectedOutput === 'string' && COMMON_CELL.test(expectedOutput))
    causes.push('the expected output reads like an assertion, but is compared as text. Name its column "__expected".');
  if (metadata?.assert == null) return causes;
  const inputs = typeof input === 'object' && input !== null ? Object.values(input) : [input];
  if (inputs.some((value) => typeof value === 'string' && value.startsWith('file://')))
    causes.push('a variable is a file:// reference. It is kept as text, and the file is not read.');
  if (metadata.threshold != null && metadata.assert_threshold == null)
    causes.push('"threshold" is only metadata here. To make it the score that passes, name it "assert_threshold".');
  try {
    for (const leaf of leavesOf(parseAssertions(metadata.assert))) {
      if ([leaf.written].flat().some((value) => typeof value === 'string' && /\{\{\s*[\w.]+\s*\}\}/.test(value)))
        causes.push(
          'an assertion has a {{variable}} that stays as text. Only the `vars` of a promptfoo test are filled in.',
        );
      if (leaf.type === 'unsupported' && leaf.weight === 0) {
        causes.push(`there is no counterpart for ${leaf.feature}. With its weight of 0, it is shown as not checked.`);
      } else if (leaf.type === 'unsupported') {
        const near = CELL_TYPES.includes(leaf.name) ? '' : didYouMean(leaf.name, ASSERTION_TYPES);
        causes.push(
          `there is no counterpart for ${leaf.feature}.${near} Such an item is an error when scored, unless the evaluator's config has ignore: [${leaf.name}].`,
        );
      } else if (runsCode(leaf)) {
        causes.push(
          "javascript, python and transform run code. Such an item is an error when scored, unless the evaluator's config has run_code: true.",
        );
      } else if (hasCells && leaf.type === 'equals') causes.push(...mistypedCell(leaf.written));
    }
  } catch (error) {
    if (!(error instanceof BadAssertion)) throw error;
    causes.push(`${error.message} Such an item is an error when its assertions are scored.`);
  }
  return causes;
}

/** Gives one warning for each cause, with the first place where it occurs and how many items it concerns. */
export class AssertionWarnings {
  readonly #found = new Map<string, { place: string; items: number }>();

  add(drafts: ItemDraft[], columns: { column: string }[]): void {
    const hasCells = columns.some(({ column }) => column === '__expected' || column === 'assert');
    for (const draft of drafts) {
      for (const cause of new Set(causesIn(draft, hasCells))) {
        const entry = this.#found.get(cause);
        if (entry) entry.items++;
        else if (this.#found.size < MAX_WARNINGS) this.#found.set(cause, { place: draft.place, items: 1 });
      }
    }
  }

  list(): string[] {
    return [...this.#found].map(
      ([cause, { place, items }]) => `${place}${items > 1 ? ` and ${counted(items - 1, 'more item')}` : ''}: ${cause}`,
    );
  }
}
