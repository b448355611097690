import { canonicalJson } from '../../base/json.ts';
import { hasFailed, type OutputContent } from '../../evaluation/sample.ts';
import { isAbandoned } from '../../evaluation/simulation.ts';
import { decoded } from '../../formats/read/values.ts';
import { type OutputField, outputFields } from './outputs.ts';

/** No evaluator sees these, so adding them changes no score. */
const LINKS: OutputField[] = ['traceId', 'spanId', 'spanCount'];

export interface Merge {
  content: OutputContent;
  /** Fields that would gain, lose or change a value. */
  changed: OutputField[];
  /** Those among them that may not change once the output is scored. */
  overwritten: OutputField[];
  affectsScores: boolean;
}

/** An output whose transcript is in its metadata, from before outputs had one, is not changed by the same row again. */
function inStoredForm(old: OutputContent, given: OutputContent): OutputContent {
  const transcript = old.transcript == null ? old.metadata?.transcript : undefined;
  if (transcript == null || canonicalJson(decoded(transcript)) !== canonicalJson(given.transcript)) return given;
  const toolCalls = old.toolCalls == null ? undefined : given.toolCalls;
  return { ...given, transcript: undefined, toolCalls, metadata: { ...given.metadata, transcript } };
}

/** What an output becomes when more is recorded for it. Fields that are left out stay. */
export function mergeOutput(old: OutputContent, sent: OutputContent): Merge {
  const given = inStoredForm(old, sent);
  // A success after an error, or an error after a success, is another attempt and shares nothing with the first.
  const outcomeChanged = old.error != null ? !hasFailed(given) : given.error != null && !hasFailed(old);
  // So is a conversation that is held again.
  const anotherAttempt = outcomeChanged || (given.simulation != null && (isAbandoned(old) || isAbandoned(given)));
  const content: OutputContent = Object.fromEntries(
    outputFields.map((field) => [field, given[field] ?? (anotherAttempt ? null : old[field]) ?? null]),
  );
  const changed = outputFields.filter((field) => canonicalJson(old[field]) !== canonicalJson(content[field]));
  const overwritten =
    hasFailed(old) || isAbandoned(old)
      ? []
      : changed.filter(
          (field) => old[field] != null || field === 'error' || (field === 'simulation' && isAbandoned(given)),
        );
  return { content, changed, overwritten, affectsScores: changed.some((field) => !LINKS.includes(field)) };
}
