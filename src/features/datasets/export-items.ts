import type { FileFormat } from '../../formats/format.ts';
import { fileSource } from '../../graphql/files.ts';
import { writeItems } from './files/write-items.ts';
import { activeItems } from './revisions.ts';

export const itemsFile = fileSource<{ datasetId: number; number: number; format: FileFormat }>(
  'items',
  async (db, { format, ...version }) => {
    const exists = await db.datasetVersion.findUnique({ where: { datasetId_number: version } });
    return exists && writeItems(format, () => activeItems(db, version));
  },
);
