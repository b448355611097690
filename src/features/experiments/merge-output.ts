import { canonicalJson } from '../../base/json.ts';
import { hasFailed, type OutputContent } from '../../evaluation/sample.ts';
import { type OutputField, outputFields } from './outputs.ts';

/** No evaluator sees these, so adding them changes no score. */
const LINKS: OutputField[] = ['traceId', 'spanId'];

export interface Merge {
  content: OutputContent;
  /** Fields that would gain, lose or change a value. */
  changed: OutputField[];
  /** Those among them that may not change once the output is scored. */
  overwritten: OutputField[];
  affectsScores: boolean;
}

/** What an output becomes when more is recorded for it. Fields that are left out stay. */
export function mergeOutput(old: OutputContent, given: OutputContent): Merge {
  // A success after an error, or an error after a success, is another attempt and shares nothing with the first.
  const anotherAttempt = old.error != null ? !hasFailed(given) : given.error != null && !hasFailed(old);
  const content: OutputContent = Object.fromEntries(
    outputFields.map((field) => [field, given[field] ?? (anotherAttempt ? null : old[field]) ?? null]),
  );
  const changed = outputFields.filter((field) => canonicalJson(old[field]) !== canonicalJson(content[field]));
  const overwritten = hasFailed(old) ? [] : changed.filter((field) => old[field] != null || field === 'error');
  return { content, changed, overwritten, affectsScores: changed.some((field) => !LINKS.includes(field)) };
}
