import { builder } from '../../../graphql/builder.ts';
import { FileFormat } from '../../../graphql/file-types.ts';
import type { ItemColumnMapping } from '../files/read-items.ts';
import { type ImportSettings as Settings, settingsOf } from '../import-settings.ts';
import { Dataset } from './dataset.ts';

const ColumnMapping = builder.objectRef<ItemColumnMapping>('ColumnMapping').implement({
  description: 'The column or path that was named for each field. Null where the usual names decide.',
  fields: (t) => {
    const column = (field: keyof ItemColumnMapping) => t.string({ nullable: true, resolve: (named) => named[field] });
    return {
      key: column('key'),
      input: column('input'),
      expectedOutput: column('expectedOutput'),
      context: column('context'),
      metadata: column('metadata'),
      tags: column('tags'),
      weight: column('weight'),
      evalType: column('evalType'),
      expectedDocIds: column('expectedDocIds'),
    };
  },
});

export const ImportSettings = builder.objectRef<Settings>('ImportSettings').implement({
  description: 'How a file of items was read.',
  fields: (t) => ({
    columns: t.expose('columns', { type: ColumnMapping }),
    format: t.expose('format', { type: FileFormat, nullable: true }),
    sheet: t.exposeString('sheet', { nullable: true }),
    encoding: t.exposeString('encoding', { nullable: true }),
  }),
});

builder.prismaObjectField(Dataset, 'importSettings', (t) =>
  t.field({
    type: ImportSettings,
    nullable: true,
    description: 'The column mapping and options that the next import reuses. Null if the last one needed none.',
    resolve: settingsOf,
  }),
);
