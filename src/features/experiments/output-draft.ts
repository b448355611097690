import type { Json } from '../../base/json.ts';
import type { OutputContent } from '../../evaluation/sample.ts';

/** An output on its way in, from a mutation or a file. */
export interface OutputDraft extends OutputContent {
  /** Where the user would look for it: "outputs.csv, row 14" or "outputs[3]". */
  place: string;
  itemKey?: string | null;
  /** Names the item where there is no key, or where the dataset has no item with the key. */
  input?: Json;
  /** Of the item as it was when it was answered. */
  caseHash?: string;
  /** Counts from 1. */
  trial?: number | null;
}
