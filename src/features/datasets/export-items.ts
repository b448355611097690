import type { FileFormat } from '../../formats/format.ts';
import { fileSource } from '../../graphql/files.ts';
import { writeItems } from './files/write-items.ts';
import { type VersionItemFilter, versionItemsMatching } from './item-filter.ts';
import { type ItemOrder, sortedItems } from './item-order.ts';
import { itemsWhere } from './revisions.ts';

export const itemsFile = fileSource<{
  datasetId: number;
  number: number;
  filter?: VersionItemFilter;
  order?: ItemOrder | null;
  format: FileFormat;
}>('items', async (db, { format, filter = {}, order, ...version }) => {
  const exists = await db.datasetVersion.findUnique({ where: { datasetId_number: version } });
  const condition = versionItemsMatching(filter);
  const read = () => (order ? sortedItems(db, version, condition, order) : itemsWhere(db, version, condition));
  return exists && writeItems(format, read);
});
