import { FILE_FORMATS } from '../formats/format.ts';
import { builder, type InputFields } from './builder.ts';
import type { SignedLink } from './links.ts';

export const FileFormat = builder.enumType('FileFormat', {
  description: 'A kind of file that can be imported and exported.',
  values: FILE_FORMATS,
});

export const Download = builder.objectRef<SignedLink>('Download').implement({
  description:
    'A link to a file, good for an hour. It needs no key, so share it only with those who may read the file.',
  fields: (t) => ({
    url: t.exposeString('url', { description: "A path on this server. Resolve it against the server's address." }),
    fileName: t.exposeString('fileName'),
    expiresAt: t.expose('expiresAt', { type: 'DateTime' }),
  }),
});

export const ImportedColumn = builder.objectRef<{ column: string; field: string }>('ImportedColumn').implement({
  description: 'A column of an imported file, and the field that it was stored in.',
  fields: (t) => ({
    column: t.exposeString('column'),
    field: t.exposeString('field', { description: 'The field, such as `input` or `metadata.topic`.' }),
  }),
});

/** The input fields that every import has. */
export function fileFields(t: InputFields) {
  return {
    file: t.field({ type: 'File', required: true }),
    format: t.field({ type: FileFormat, description: "The file's format. By default its name decides." }),
    sheet: t.string({ description: 'The sheet to read, if the file is a workbook.' }),
  };
}

export const readOptions = <Input extends { format?: unknown; sheet?: string | null; columns?: unknown }>(
  input: Input,
) => ({
  format: (input.format ?? undefined) as NonNullable<Input['format']> | undefined,
  sheet: input.sheet ?? undefined,
  columns: (input.columns ?? undefined) as NonNullable<Input['columns']> | undefined,
});
