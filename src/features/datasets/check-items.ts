import { cleanText } from '../../base/clean.ts';
import { contentHash } from '../../base/content-hash.ts';
import type { Problems } from '../../base/errors.ts';
import { isObject, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { TaskType } from '../../db/client.ts';
import { contractViolation } from './contracts.ts';
import type { ItemDraft } from './item-draft.ts';
import type { NewRevision } from './revisions.ts';

export const MAX_KEY_LENGTH = 255;
const MAX_WEIGHT = 1e6;

export type CheckedItem = Omit<NewRevision, 'position' | 'archived'> &
  Pick<ItemDraft, 'expectedContentHash'> & { hasWeight: boolean };

export const inputFingerprint = (input: Json | undefined): string => contentHash(input ?? null).slice(0, 16);

function problemOf({ key, input, metadata, weight }: ItemDraft): string | undefined {
  if (key == null && input == null) return 'it has neither a key nor an input.';
  if (key?.trim() === '') return 'key is empty. Give one, or leave it out to have one made from the input.';
  if (key && key.length > MAX_KEY_LENGTH) return `key is longer than ${MAX_KEY_LENGTH} characters.`;
  if (metadata != null && !isObject(metadata)) return 'metadata must be a JSON object, as in {"topic": "billing"}.';
  if (weight != null && !(weight >= 0 && weight <= MAX_WEIGHT)) {
    return `weight is ${weight}. It must be from 0 to ${MAX_WEIGHT.toLocaleString('en-US')}.`;
  }
  return undefined;
}

/** Makes a checker for the items of one write. It reports a bad item to `problems` and gives nothing for it. */
export function itemChecker(taskType: TaskType | null, problems: Problems): (draft: ItemDraft) => CheckedItem[] {
  const placeOfKey = new Map<string, string>();
  const repeats = new Map<string, number>();

  /** The same file always gives the same keys, so importing it twice changes nothing. */
  function deriveKey(input: Json | undefined): string {
    const fingerprint = inputFingerprint(input);
    const count = (repeats.get(fingerprint) ?? 0) + 1;
    repeats.set(fingerprint, count);
    return count === 1 ? fingerprint : `${fingerprint}-${count}`;
  }

  return (rawDraft) => {
    const draft = cleanText(rawDraft);
    const key = draft.key ?? deriveKey(draft.input);
    const earlier = placeOfKey.get(key);
    const problem =
      problemOf(draft) ??
      (earlier && `key ${quoted(key)} is already used by ${earlier}. Each item needs its own.`) ??
      contractViolation(taskType, draft);
    if (!earlier) placeOfKey.set(key, draft.place);
    if (problem) {
      problems.add(draft.place, problem);
      return [];
    }
    const content = {
      input: draft.input ?? null,
      expectedOutput: draft.expectedOutput ?? null,
      context: draft.context ?? null,
      metadata: draft.metadata && Object.keys(draft.metadata).length > 0 ? draft.metadata : null,
      tags: [...new Set(draft.tags)],
      weight: draft.weight ?? 1,
      evalType: draft.evalType ?? null,
    };
    const { source = null, expectedContentHash } = draft;
    const hash = contentHash(content).slice(0, 32);
    return [{ key, ...content, source, contentHash: hash, expectedContentHash, hasWeight: draft.weight != null }];
  };
}
