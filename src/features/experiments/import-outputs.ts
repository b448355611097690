import type { Problems } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { caseHashOf } from '../../formats/case-hash.ts';
import type { ReadReport } from '../../formats/read/rows.ts';
import { type ReadOutputsOptions, readOutputs } from './files/read-outputs.ts';
import type { LocatedOutput } from './locate-outputs.ts';
import { loadCoveredItems } from './outputs.ts';
import { pairByPosition } from './pair-by-position.ts';
import { type Recording, type RecordOptions, recordOutputs } from './record-outputs.ts';
import { ShapeCheck } from './shape-check.ts';

export type OutputImport = Recording & ReadReport;

export interface ImportOutputsOptions extends ReadOutputsOptions, Omit<RecordOptions, 'onLocated'> {
  /** The items' keys as their own file orders them, where that was imported together with this one. */
  keysInFile?: string[];
}

/** An answer to an earlier question would score badly, and in a baseline that flatters the candidate. */
async function refuseOutdated(
  tx: Db,
  experimentId: number,
  outputs: LocatedOutput[],
  problems: Problems,
): Promise<void> {
  const marked = outputs.filter(({ caseHash }) => caseHash !== undefined);
  if (marked.length === 0) return;
  const items = await loadCoveredItems(
    tx,
    marked.map(({ position }) => ({ experimentId, position })),
  );
  for (const [at, { place, caseHash }] of marked.entries()) {
    if (caseHash === caseHashOf(items[at] ?? {})) continue;
    problems.add(
      place,
      "the item's input or context has changed since this output was saved. Delete the row, or save the file again.",
    );
  }
}

export async function importOutputs(
  tx: Db,
  experimentId: number,
  file: File,
  options: ImportOutputsOptions,
): Promise<OutputImport> {
  let report: ReadReport = { columns: [], warnings: [] };
  const shapes = new ShapeCheck(tx, experimentId);
  const recording = await recordOutputs(
    tx,
    experimentId,
    async function* (problems) {
      const reading = readOutputs(file, options, problems);
      const { batches } = reading;
      if (options.byPosition) {
        const experiment = await tx.experiment.findUniqueOrThrow({ where: { id: experimentId } });
        yield* pairByPosition(tx, experiment, { name: file.name, batches, keysInFile: options.keysInFile }, problems);
      } else yield* batches;
      report = reading.report();
    },
    {
      ...options,
      async onLocated(outputs, problems) {
        await refuseOutdated(tx, experimentId, outputs, problems);
        await shapes.add(outputs);
      },
    },
  );
  const column = report.columns.find(({ field }) => field === 'output')?.column ?? 'output';
  return { ...recording, ...report, warnings: [...report.warnings, ...shapes.warnings(column)] };
}
