// Whether a program's results or figures were worked out from outputs that still had reasoning in them.
import type { Db, EvaluationRun } from '../../db/client.ts';
import { firstRow, sql } from '../../db/sql.ts';

// These find all that splitReasoning does, and a little more, without the outputs leaving the database.
const TAG_OR_PART = String.raw`[<[◁]/?(seed:)?(think|thinking|thought|reasoning|scratchpad)[]>▷]|_(thought|thinking)\|>|<\|channel\|>|"type": ?"(redacted_)?(thinking|reasoning)|"thought": ?true|"reasoningContent"`;
const MESSAGE = '"role": ?"assistant"';
const MESSAGE_FIELD = String.raw`"(thinking|reasoning\w*)":`;

/** Whether any output may have reasoning in it, among the items at `positions` or else among all. */
export async function holdsReasoning(db: Db, experimentId: number, positions?: number[]): Promise<boolean> {
  const among = positions ? sql`position = any (${positions}::int[])` : sql`true`;
  const reasoned = await firstRow(
    db,
    sql`select position from output where experiment_id = ${experimentId} and ${among}
        and (output::text ~* ${TAG_OR_PART} or (output::text ~ ${MESSAGE} and output::text ~ ${MESSAGE_FIELD})) limit 1`,
  );
  return Boolean(reasoned);
}

/** The run's `sawReasoning` once it has results for the items at `positions`. */
export async function sawReasoningAfter(
  tx: Db,
  { experimentId, source, kind, sawReasoning }: EvaluationRun,
  positions: number[],
  reasoningSplit: boolean,
): Promise<boolean | null> {
  if (sawReasoning || source !== 'CLIENT' || kind !== 'client') return sawReasoning;
  if (reasoningSplit) return false;
  return (await holdsReasoning(tx, experimentId, positions)) || sawReasoning;
}
