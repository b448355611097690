// A stored output as the evaluation core takes it, with the means to read its large parts.

import type { Json } from '../../base/json.ts';
import { extended } from '../../base/objects.ts';
import type { Db } from '../../db/client.ts';
import { meteredRows, sql } from '../../db/sql.ts';
import { type OutputTraces, recordedTranscript, type Subject } from '../../evaluation/sample.ts';
import type { ChatMessage } from '../../formats/messages/message.ts';
import { type Case, type Slot, subjectOfCase } from './outputs.ts';

/** Where a project's outputs and traces are. */
export interface Stores {
  db: Db;
  traces: OutputTraces;
  projectId: number;
}

async function storedTranscript(
  db: Db,
  { experimentId, position, trial, hasTranscript }: Slot,
): Promise<Json | undefined> {
  if (!hasTranscript) return undefined;
  const [stored] = await meteredRows<{ transcript: Json }>(
    db,
    sql`select transcript from output where (experiment_id, position, trial) = (${experimentId}, ${position}, ${trial})`,
  );
  return stored?.transcript ?? undefined;
}

/** The conversation that was recorded with an output, or else that of its trace. With `wait`, a new output waits for that. */
export async function loadTranscript(
  { db, traces, projectId }: Stores,
  slot: Slot,
  { wait }: { wait: boolean },
): Promise<ChatMessage[] | undefined> {
  return (
    recordedTranscript({ transcript: await storedTranscript(db, slot), metadata: slot.metadata }) ??
    traces.transcriptOf(db, projectId, slot, wait ? slot.recordedAt : null)
  );
}

export const storedSubject = (stores: Stores, row: Case): Subject =>
  extended(subjectOfCase(row), {
    loadSpans: () => stores.traces.spansOf(stores.db, stores.projectId, row, row.recordedAt),
    loadTranscript: () => loadTranscript(stores, row, { wait: true }),
    loadRawTranscript: () => storedTranscript(stores.db, row),
  });
