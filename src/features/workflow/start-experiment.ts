// Opens the experiment that a program is about to run: a new one, or one that it had begun.
import { badInput, conflict } from '../../base/errors.ts';
import { canonicalJson } from '../../base/json.ts';
import { listed } from '../../base/words.ts';
import { type Database, type Db, type Experiment, rolledBack } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import { importItems, notesOf } from '../datasets/import-items.ts';
import { withItemWarnings } from '../datasets/item-warnings.ts';
import { type ExperimentInput, insertExperiment } from '../experiments/experiments.ts';
import { versioned } from './names.ts';
import { openDataset, undoneOnFailure } from './opening.ts';

const LOCAL_DATASET = 'local-data';

export interface StartInput extends Omit<ExperimentInput, 'datasetId' | 'datasetVersion'> {
  projectSlug: string;
  dataset?: string | null;
  /** Items as JSON Lines. */
  data?: File | null;
  resume?: boolean | null;
}

type Asker = { db: Database; caller: Caller };

const importData = (tx: Db, caller: Caller, datasetId: number, data: File, archiveOthers: boolean) =>
  importItems(tx, caller, datasetId, data, { format: 'JSONL', archiveOthers, reuseSettings: false });

async function hasSameData({ db, caller }: Asker, begun: Experiment, data: File): Promise<boolean> {
  const { unchanged, version, summary } = await rolledBack(db, (tx) =>
    importData(tx, caller, begun.datasetId, data, false),
  );
  return (
    unchanged === summary.items && version.itemCount === summary.items && version.number === begun.datasetVersionNumber
  );
}

async function checkResumable(asker: Asker, begun: Experiment, input: StartInput): Promise<void> {
  const { name, trials, git, parameters, data } = input;
  const differences = [
    begun.trials !== (trials ?? 1) && 'trials',
    begun.gitCommit !== (git?.commit ?? null) && 'commit',
    canonicalJson(begun.parameters) !== canonicalJson(parameters ?? {}) && 'parameters',
    data && !(await hasSameData(asker, begun, data)) && 'data',
  ].filter((difference) => typeof difference === 'string');
  if (differences.length === 0) return;
  throw conflict(
    `${name} differs in its ${listed(differences)}, so its outputs say nothing of this run. Run it without resume.`,
  );
}

export async function startExperiment(asker: Asker, input: StartInput): Promise<Experiment> {
  const { db, caller } = asker;
  const { projectSlug, data, resume } = input;
  if (!data && input.dataset == null) throw badInput('Give the name of a dataset, or some data.');
  const { name, version: datasetVersion } = versioned(input.dataset ?? LOCAL_DATASET);
  const { dataset, created } = await openDataset(asker, { projectSlug, name, mirror: Boolean(data) });
  const datasetId = dataset.id;
  const begun =
    resume &&
    (await db.experiment.findFirst({ where: { datasetId, name: input.name.trim() }, orderBy: { id: 'desc' } }));
  if (begun) {
    await checkResumable(asker, begun, input);
    return begun;
  }
  return undoneOnFailure(asker, created, () =>
    db.$transaction(async (tx) => {
      const warnings = data ? notesOf(await importData(tx, caller, datasetId, data, true)) : [];
      return withItemWarnings(await insertExperiment(tx, { ...input, datasetId, datasetVersion }), warnings);
    }),
  );
}
