import type { Json, JsonObject } from '../../base/json.ts';

/** What a revision of an item holds. Null and absent mean the same. */
export interface ItemContent {
  input?: Json;
  expectedOutput?: Json;
  context?: Json;
  metadata?: JsonObject | null;
  tags?: string[] | null;
  weight?: number | null;
  evalType?: string | null;
}

/** Where an item came from. */
export type ItemSource = {
  traceId?: string | null;
  spanId?: string | null;
  liveInteractionId?: number;
  datasetId?: number;
  datasetVersion?: number;
};

/** An item from a mutation or a file, before it is checked and stored. */
export interface ItemDraft extends ItemContent {
  /** Where the user would look for it: "cases.csv, row 14" or "items[3]". */
  place: string;
  key?: string | null;
  /** If this is left out, the item keeps the source that it has. */
  source?: ItemSource | null;
  /** The write is refused unless this is the item's current content hash. */
  expectedContentHash?: string | null;
}
