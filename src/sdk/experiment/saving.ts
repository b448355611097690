import type { TaskOutput } from '../../runner/attempt.ts';
import { EvalgraphError } from '../errors.ts';
import { graphql } from '../graphql.ts';
import type { Transport } from '../transport.ts';

export type SlotOutput = TaskOutput & { itemKey: string; trial: number; traceId?: string; spanId?: string };

const Record = graphql(`mutation RecordOutputs($input: RecordOutputsInput!) { recordOutputs(input: $input) { id } }`);

/** An output that the server refuses becomes a failed one that says why, and costs no other. */
export function outputSaver(api: Transport, experimentId: string): (outputs: SlotOutput[]) => Promise<void> {
  async function save(outputs: SlotOutput[]): Promise<void> {
    try {
      await api.request(Record, { input: { experimentId, outputs } }, { repeatable: true });
    } catch (error) {
      if (error instanceof EvalgraphError && error.applied) return;
      const [only, other] = outputs;
      if (
        !only ||
        !(error instanceof EvalgraphError) ||
        error.busy ||
        !['BAD_USER_INPUT', 'BAD_REQUEST', 'LIMIT_EXCEEDED'].includes(error.code)
      )
        throw error;
      if (other) {
        await save(outputs.slice(0, outputs.length >> 1));
        return save(outputs.slice(outputs.length >> 1));
      }
      const { itemKey, trial, traceId, spanId } = only;
      const failed = {
        itemKey,
        trial,
        traceId,
        spanId,
        error: `The output could not be stored. ${error.message.slice(-500)}`,
      };
      await api.request(Record, { input: { experimentId, outputs: [failed] } }, { repeatable: true });
    }
  }
  return save;
}
