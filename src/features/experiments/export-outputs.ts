import type { Db, Experiment } from '../../db/client.ts';
import { inSizedBatches } from '../../db/sized-batches.ts';
import type { FileFormat } from '../../formats/format.ts';
import { fileSource } from '../../graphql/files.ts';
import { writeOutputs } from './files/write-outputs.ts';
import { type Case, readCases } from './outputs.ts';

export function allCases(db: Db, experiment: Experiment): AsyncGenerator<Case[]> {
  return inSizedBatches<Case>(db, Math.ceil(1_000 / experiment.trials), (from, last, items) =>
    readCases(from, experiment, { after: last?.position ?? 0, items }),
  );
}

export const outputsFile = fileSource<{ id: number; format: FileFormat }>('outputs', async (db, { id, format }) => {
  const experiment = await db.experiment.findUnique({ where: { id } });
  if (!experiment) return null;
  return writeOutputs(format, async function* () {
    for await (const cases of allCases(db, experiment)) {
      yield cases
        .filter(({ failed }) => failed !== null)
        .map(({ key, input: _, ...output }) => ({ ...output, itemKey: key }));
    }
  });
});
