import type { Db } from '../../db/client.ts';
import { empty, meteredRows, raw, rowForEach, type Sql, snakeCase, sql } from '../../db/sql.ts';
import {
  type OutputContent,
  type OutputStatus,
  type Subject,
  subjectOf,
  type TestCase,
} from '../../evaluation/sample.ts';
import { isAbandoned } from '../../evaluation/simulation.ts';
import type { Item } from '../datasets/revisions.ts';

/** Each field of an output, with its column's type. */
export const OUTPUT_FIELDS = {
  output: 'json',
  documents: 'json',
  toolCalls: 'json',
  transcript: 'json',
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
  spanCount: 'int',
  simulation: 'json',
} as const satisfies Record<keyof OutputContent, string>;

export type OutputField = keyof typeof OUTPUT_FIELDS;
export const outputFields = Object.keys(OUTPUT_FIELDS) as OutputField[];

/** The SQL form of `isAbandoned`, for the row of `output` known as `o`. */
export const abandoned = sql`((o.simulation ->> 'endedBy') is not distinct from 'USER_FAILED')`;

export interface ItemKey {
  experimentId: number;
  position: number;
}

export interface SlotKey extends ItemKey {
  trial: number;
}

/**
 * The place of one output, item × trial. While the output is missing, `failed` and every field are null.
 * Its transcript is large, so it is there only where a query says that it reads it.
 */
export type Slot = SlotKey &
  Required<Omit<OutputContent, 'transcript'>> &
  Pick<OutputContent, 'transcript'> & { hasTranscript: boolean; failed: boolean | null; recordedAt: Date | null };

export function statusOf(slot: Pick<Slot, 'failed' | 'simulation'>): OutputStatus {
  if (isAbandoned(slot)) return 'ABANDONED';
  return slot.failed === null ? 'MISSING' : slot.failed ? 'FAILED' : 'OK';
}

const smallFields = outputFields.filter((field) => field !== 'transcript');
export const outputColumns = raw(
  [...smallFields.map(snakeCase), 'failed', 'recorded_at', 'transcript is not null as has_transcript']
    .map((name) => `o.${name}`)
    .join(', '),
);
const transcriptColumn = (wanted: boolean | undefined): Sql => (wanted ? sql`, o.transcript` : empty);
export const slotColumns = sql`covered.experiment_id, covered.position, trial.trial, ${outputColumns}`;

const joinOutput = sql`
  left join lateral (
    select * from output
    where (experiment_id, position, trial) = (covered.experiment_id, covered.position, trial.trial) limit 1
  ) o on true`;

/** Joins every trial's slot to the rows of `experiment_item` known as `covered`. */
export const joinSlots = (trials: number | Sql): Sql =>
  sql`cross join lateral generate_series(1, ${trials}::int) as trial(trial) ${joinOutput}`;

/**
 * Joins the pinned revision, as `item`, to the rows of `experiment_item` known as `covered`. The subquery hides the
 * id from the planner, which takes a dataset newer than its statistics for empty and would scan it for every item.
 */
export const joinItem = (datasetId: number | Sql): Sql => sql`
  cross join lateral (
    select * from item_revision
    where (dataset_id, position, since) = ((select ${datasetId}::int), covered.position, covered.since) limit 1
  ) item`;

export function loadSlots(db: Db, keys: SlotKey[], { transcripts = false } = {}): Promise<(Slot | null)[]> {
  return rowForEach(
    db,
    keys.map(({ experimentId, position, trial }) => ({ experimentId, position, trial })),
    '"experimentId" int, position int, trial int',
    sql`select k."experimentId" as experiment_id, k.position, k.trial, ${outputColumns} ${transcriptColumn(transcripts)}
        from (select) slot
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

const caseColumns = sql`${slotColumns}, item.key, item.input, item.expected_output, item.context, item.tags,
  item.eval_type, item.metadata as item_metadata`;

export interface CaseRange {
  after: number;
  through?: number;
  /** At most this many items, each with all its trials. */
  items: number;
  /** Only the items at these positions. */
  positions?: number[];
  /** Also reads the transcripts. */
  transcripts?: boolean;
}

export function readCases(
  db: Db,
  experiment: { id: number; datasetId: number; trials: number },
  { after, through = 2 ** 31 - 1, items, positions, transcripts }: CaseRange,
): Promise<Case[]> {
  return meteredRows(
    db,
    sql`select ${caseColumns} ${transcriptColumn(transcripts)}
        from (
          select * from experiment_item
          where experiment_id = ${experiment.id} and position > ${after} and position <= ${through}
            and ${positions ? sql`position = any (${positions}::int[])` : sql`true`}
          order by position limit ${items}
        ) covered ${joinItem(experiment.datasetId)} ${joinSlots(experiment.trials)}
        order by covered.position, trial.trial`,
  );
}

/** Slots of one experiment in some order, as two lists of the same length. */
export interface Places {
  positions: number[];
  trials: number[];
}

/** The cases at some places, in their order. `at` counts them from 1. */
export function readCasesAt(
  db: Db,
  experiment: { id: number; datasetId: number },
  { positions, trials }: Places,
  { after, count, transcripts }: { after: number; count: number; transcripts?: boolean },
): Promise<(Case & { at: number })[]> {
  const part = (all: number[]): Sql => sql`${all.slice(after, after + count)}::int[]`;
  return meteredRows(
    db,
    sql`select (${after}::int + trial.at)::int as at, ${caseColumns} ${transcriptColumn(transcripts)}
        from unnest(${part(positions)}, ${part(trials)}) with ordinality as trial(position, trial, at)
        cross join lateral (
          select * from experiment_item where (experiment_id, position) = (${experiment.id}, trial.position) limit 1
        ) covered ${joinItem(experiment.datasetId)} ${joinOutput}
        order by trial.at`,
  );
}

const testCaseOf = ({ key, input, expectedOutput, context, itemMetadata, tags, evalType }: Case): TestCase => ({
  key,
  input,
  expectedOutput,
  context,
  metadata: itemMetadata,
  tags,
  evalType,
});

export const subjectOfCase = (row: Case): Subject =>
  subjectOf(testCaseOf(row), row.failed === null ? null : row, row.trial);
