import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { type ItemImport, importItems } from '../datasets/import-items.ts';
import { type ExperimentInput, insertExperiment } from './experiments.ts';
import { importOutputs, type OutputImport } from './import-outputs.ts';

type ItemsFile = Parameters<typeof importItems>[4] & { file: File };

export interface ImportedExperiment extends Omit<ExperimentInput, 'datasetId' | 'datasetVersion' | 'baselineId'> {
  /** Without a file, the outputs are columns of the items' file. */
  outputs: Parameters<typeof importOutputs>[3] & { file?: File | null };
}

export interface ExperimentsImport {
  items: ItemImport;
  baseline?: Experiment;
  candidate: Experiment;
  /** About the files of outputs. */
  warnings: string[];
}

/** A lone "answer" column would be read as both the expected and the actual one, and score perfectly. */
function checkNotSelfGraded({ summary }: ItemImport, { columns }: OutputImport): void {
  const output = columns.find(({ field }) => field === 'output')?.column;
  if (!summary.columns.some(({ column, field }) => column === output && field === 'expectedOutput')) return;
  throw badInput(
    `The column ${quoted(output ?? '')} would be both the expected output and the output. Say which is which with the column mappings (--column and --output-column).`,
  );
}

/** Call it in a transaction, whose lock on the dataset keeps other writers out until the version is frozen. */
export async function importExperiments(
  tx: Db,
  caller: Caller,
  datasetId: number,
  itemsFile: ItemsFile,
  sides: { baseline?: ImportedExperiment; candidate: ImportedExperiment },
): Promise<ExperimentsImport> {
  const files = [sides.baseline?.outputs, sides.candidate.outputs];
  const keysInFile: string[] = [];
  const items = await importItems(tx, caller, datasetId, itemsFile.file, {
    ...itemsFile,
    takenColumns: files.flatMap((outputs) => (!outputs?.file && outputs?.columns?.output) || []),
    onKey: files.some((outputs) => outputs?.byPosition) ? (key) => keysInFile.push(key) : undefined,
  });
  const { used } = items.settings;
  const warnings = new Set<string>();

  async function create({ outputs, ...input }: ImportedExperiment, baselineId?: number): Promise<Experiment> {
    const { id } = await insertExperiment(tx, { ...input, datasetId, baselineId });
    const source = outputs.file
      ? { ...outputs, file: outputs.file }
      : { ...itemsFile, ...used, format: itemsFile.format, raw: items.summary.keptRaw ?? used.raw };
    const { file, format, sheet, encoding, raw } = source;
    const options = { ...outputs, format, sheet, encoding, raw, keysInFile, growTrials: input.trials == null };
    const imported = await importOutputs(tx, id, file, options);
    if (!outputs.file) checkNotSelfGraded(items, imported);
    for (const warning of imported.warnings) if (!items.summary.warnings.includes(warning)) warnings.add(warning);
    return imported.experiment;
  }

  const baseline = sides.baseline && (await create(sides.baseline));
  const candidate = await create(sides.candidate, baseline?.id);
  // Read again, since the experiments have frozen it.
  const where = { datasetId_number: { datasetId, number: items.version.number } };
  const version = await tx.datasetVersion.findUniqueOrThrow({ where });
  return { items: { ...items, version }, baseline, candidate, warnings: [...warnings] };
}
