import { conflict, notFound } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Dataset, DatasetVersion, Db } from '../../db/client.ts';
import { lockDataset } from './datasets.ts';
import { type EmptiedField, listEmptied } from './emptied-fields.ts';

export async function findVersion(db: Db, dataset: Dataset, number = dataset.latestVersion): Promise<DatasetVersion> {
  const version = await db.datasetVersion.findUnique({
    where: { datasetId_number: { datasetId: dataset.id, number } },
  });
  if (version) return version;
  throw notFound(`Dataset ${quoted(dataset.name)} has no version ${number}. Its latest is ${dataset.latestVersion}.`);
}

/** Call it under the dataset's lock. */
export async function freezeVersion(tx: Db, { datasetId, number }: DatasetVersion): Promise<void> {
  await tx.datasetVersion.updateMany({ where: { datasetId, number, frozenAt: null }, data: { frozenAt: new Date() } });
}

export interface WriteOptions {
  /** Counts what would change, and writes nothing. */
  dryRun?: boolean | null;
  /** Refuses the write unless this is the latest version. */
  expectedVersion?: number | null;
  /** Leaves alone every item whose key exists, archived or not. */
  keepExisting?: boolean | null;
}

export interface DatasetChange {
  version: DatasetVersion;
  forked: boolean;
  dryRun: boolean;
  created: number;
  updated: number;
  unchanged: number;
  archived: number;
  emptied: EmptiedField[];
  /** About the items that were given. Those about `emptied` are made from it. */
  warnings: string[];
}

/** A write in progress. It goes into the latest version, or the next one when that is frozen. */
export class DatasetWrite {
  readonly counts = { created: 0, updated: 0, unchanged: 0, archived: 0 };
  /** For each field, how many items lose its value. */
  readonly emptied = new Map<string, number>();
  /** How much the number of active items changes. It is negative if more are archived than added. */
  activated = 0;
  readonly dataset: Dataset;
  readonly dryRun: boolean;
  readonly keepExisting: boolean;
  readonly versionNumber: number;
  readonly #latest: DatasetVersion;

  static async begin(tx: Db, datasetId: number, { expectedVersion, ...options }: WriteOptions): Promise<DatasetWrite> {
    const dataset = await lockDataset(tx, datasetId);
    if (expectedVersion != null && expectedVersion !== dataset.latestVersion) {
      throw conflict(
        `Dataset ${quoted(dataset.name)} is at version ${dataset.latestVersion}, not the expected ${expectedVersion}.`,
      );
    }
    return new DatasetWrite(dataset, await findVersion(tx, dataset), options);
  }

  private constructor(dataset: Dataset, latest: DatasetVersion, { dryRun, keepExisting }: WriteOptions) {
    this.dataset = dataset;
    this.dryRun = Boolean(dryRun);
    this.keepExisting = Boolean(keepExisting);
    this.versionNumber = latest.frozenAt ? latest.number + 1 : latest.number;
    this.#latest = latest;
  }

  /** Counts a new item and gives its position. */
  addItem(): number {
    this.activated++;
    return this.dataset.lastPosition + ++this.counts.created;
  }

  async finish(tx: Db): Promise<DatasetChange> {
    const { counts, dryRun, dataset, versionNumber: number } = this;
    const changed = counts.created + counts.updated + counts.archived > 0;
    const forked = changed && number > this.#latest.number;
    const change = {
      ...counts,
      dryRun,
      forked,
      version: this.#latest,
      emptied: listEmptied(this.emptied),
      warnings: [],
    };
    if (!changed || dryRun) return change;

    const itemCount = this.#latest.itemCount + this.activated;
    await tx.dataset.update({
      where: { id: dataset.id },
      data: { latestVersion: number, lastPosition: dataset.lastPosition + counts.created },
    });
    const version = await tx.datasetVersion.upsert({
      where: { datasetId_number: { datasetId: dataset.id, number } },
      create: { datasetId: dataset.id, number, itemCount },
      update: { itemCount },
    });
    return { ...change, version };
  }
}
