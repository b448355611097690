import type { Db } from '../../db/client.ts';
import { meteredRows, raw, rowForEach, type Sql, snakeCase, sql } from '../../db/sql.ts';
import { type OutputContent, type Subject, subjectOf } from '../../evaluation/sample.ts';
import type { Item } from '../datasets/revisions.ts';

/** Each field of an output, with its column's type. */
export const OUTPUT_FIELDS = {
  output: 'json',
  documents: 'json',
  toolCalls: 'json',
  latencyMs: 'float8',
  inputTokens: 'int',
  outputTokens: 'int',
  totalTokens: 'int',
  costUsd: 'float8',
  attempts: 'int',
  error: 'text',
  metadata: 'json',
  traceId: 'text',
  spanId: 'text',
} as const satisfies Record<keyof OutputContent, string>;

export type OutputField = keyof typeof OUTPUT_FIELDS;
export const outputFields = Object.keys(OUTPUT_FIELDS) as OutputField[];

export interface ItemKey {
  experimentId: number;
  position: number;
}

export interface SlotKey extends ItemKey {
  trial: number;
}

/** The place of one output, item × trial. While the output is missing, `failed` and every field are null. */
export type Slot = SlotKey & Required<OutputContent> & { failed: boolean | null; recordedAt: Date | null };

const outputColumns = raw(
  [...outputFields.map(snakeCase), 'failed', 'recorded_at'].map((name) => `o.${name}`).join(', '),
);
export const slotColumns = sql`covered.experiment_id, covered.position, trial.trial, ${outputColumns}`;

/** Joins every trial's slot to the rows of `experiment_item` known as `covered`. */
export const joinSlots = (trials: number | Sql): Sql => sql`
  cross join lateral generate_series(1, ${trials}::int) as trial(trial)
  left join lateral (
    select * from output
    where (experiment_id, position, trial) = (covered.experiment_id, covered.position, trial.trial) limit 1
  ) o on true`;

/**
 * Joins the pinned revision, as `item`, to the rows of `experiment_item` known as `covered`. The subquery hides the
 * id from the planner, which takes a dataset newer than its statistics for empty and would scan it for every item.
 */
export const joinItem = (datasetId: number | Sql): Sql => sql`
  cross join lateral (
    select * from item_revision
    where (dataset_id, position, since) = ((select ${datasetId}::int), covered.position, covered.since) limit 1
  ) item`;

export function loadSlots(db: Db, keys: SlotKey[]): Promise<(Slot | null)[]> {
  return rowForEach(
    db,
    keys.map(({ experimentId, position, trial }) => ({ experimentId, position, trial })),
    '"experimentId" int, position int, trial int',
    sql`select k."experimentId" as experiment_id, k.position, k.trial, ${outputColumns} from (select) slot
        left join output o on (o.experiment_id, o.position, o.trial) = (k."experimentId", k.position, k.trial)`,
  );
}

export function loadCoveredItems(db: Db, keys: ItemKey[]): Promise<(Item | null)[]> {
  return rowForEach(
    db,
    keys.map(({ experimentId, position }) => ({ experimentId, position })),
    '"experimentId" int, position int',
    sql`select item.* from experiment_item covered
        ${joinItem(sql`(select dataset_id from experiment where id = k."experimentId")`)}
        where (covered.experiment_id, covered.position) = (k."experimentId", k.position)`,
  );
}

/** A slot with its item. The item's metadata is renamed, since the output has its own. */
export type Case = Slot &
  Pick<Item, 'key' | 'input' | 'expectedOutput' | 'context' | 'tags' | 'evalType'> & { itemMetadata: Item['metadata'] };

export interface CaseRange {
  after: number;
  through?: number;
  /** At most this many items, each with all its trials. */
  items: number;
  /** Only the items at these positions. */
  positions?: number[];
}

export function readCases(
  db: Db,
  experiment: { id: number; datasetId: number; trials: number },
  { after, through = 2 ** 31 - 1, items, positions }: CaseRange,
): Promise<Case[]> {
  return meteredRows(
    db,
    sql`select ${slotColumns}, item.key, item.input, item.expected_output, item.context, item.tags, item.eval_type,
               item.metadata as item_metadata
        from (
          select * from experiment_item
          where experiment_id = ${experiment.id} and position > ${after} and position <= ${through}
            and ${positions ? sql`position = any (${positions}::int[])` : sql`true`}
          order by position limit ${items}
        ) covered ${joinItem(experiment.datasetId)} ${joinSlots(experiment.trials)}
        order by covered.position, trial.trial`,
  );
}

export const subjectOfCase = (row: Case): Subject =>
  subjectOf({ ...row, metadata: row.itemMetadata }, row.failed === null ? null : row, row.trial);
