import type { FileFormat } from '../../formats/format.ts';
import { fileSource } from '../../graphql/files.ts';
import { writeItems } from './files/write-items.ts';
import { type VersionItemFilter, versionItemsMatching } from './item-filter.ts';
import { itemsWhere } from './revisions.ts';

export const itemsFile = fileSource<{
  datasetId: number;
  number: number;
  filter?: VersionItemFilter;
  format: FileFormat;
}>('items', async (db, { format, filter = {}, ...version }) => {
  const exists = await db.datasetVersion.findUnique({ where: { datasetId_number: version } });
  return exists && writeItems(format, () => itemsWhere(db, version, versionItemsMatching(filter)));
});
