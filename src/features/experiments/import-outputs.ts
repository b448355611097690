import type { Db } from '../../db/client.ts';
import { readOutputs } from './files/read-outputs.ts';
import { type Recording, type RecordOptions, recordOutputs } from './record-outputs.ts';

export interface OutputImport extends Recording {
  columns: { column: string; field: string }[];
}

export async function importOutputs(
  tx: Db,
  experimentId: number,
  file: File,
  options: Parameters<typeof readOutputs>[1] & RecordOptions,
): Promise<OutputImport> {
  let columns: OutputImport['columns'] = [];
  const recording = await recordOutputs(
    tx,
    experimentId,
    async function* (problems) {
      const reading = readOutputs(file, options, problems);
      yield* reading.batches;
      columns = reading.columns();
    },
    options,
  );
  return { ...recording, columns };
}
