import { FILE_FORMATS } from '../formats/format.ts';
import { builder, type InputFields } from './builder.ts';
import type { FileLink } from './files.ts';

export const FileFormat = builder.enumType('FileFormat', {
  description: 'A kind of file that can be imported and exported.',
  values: FILE_FORMATS,
});

export const Download = builder.objectRef<FileLink>('Download').implement({
  description:
    'A link to a file, good for an hour. It needs no key, so share it only with those who may read the file.',
  fields: (t) => ({
    url: t.exposeString('url', { description: "A path on this server. Resolve it against the server's address." }),
    fileName: t.exposeString('fileName'),
    expiresAt: t.expose('expiresAt', { type: 'DateTime' }),
    warnings: t.stringList({
      description: 'Why the file is partial, as when its experiment stopped early. Its name then ends in `-partial`.',
      resolve: ({ warnings = [] }) => warnings,
    }),
  }),
});

export const ImportedColumn = builder.objectRef<{ column: string; field: string }>('ImportedColumn').implement({
  description: 'A column of an imported file, and the field that it was stored in.',
  fields: (t) => ({
    column: t.exposeString('column'),
    field: t.exposeString('field', { description: 'The field, such as `input` or `metadata.topic`.' }),
  }),
});

export const RECOGNIZED_AS = `The tool's export that the file was read as, such as "an Inspect log". Null for any other file.`;
export const COLUMN_MAPPING =
  "The file's column for each field, where its name is not one of the usual ones. A path such as `runs[0].text` reaches inside a column.";

/** The input fields that every import has. */
export function fileFields(t: InputFields) {
  return {
    file: t.field({ type: 'File', required: true }),
    format: t.field({
      type: FileFormat,
      description: "The file's format. By default its name decides. The file may be gzipped.",
    }),
    sheet: t.string({
      description:
        "Which part to read, if there are several: a workbook's sheet, a filter of lm-evaluation-harness or an experiment of LangSmith.",
    }),
    encoding: t.string({
      description: 'For text that is not UTF-8, as in `windows-1252` or `shift_jis`. A byte-order mark overrules it.',
    }),
    raw: t.boolean({
      description:
        "Reads the columns as they are, even in another tool's export or where they hold a provider's response.",
    }),
  };
}

export const readOptions = <
  Input extends {
    format?: unknown;
    sheet?: string | null;
    encoding?: string | null;
    raw?: boolean | null;
    columns?: unknown;
  },
>(
  input: Input,
) => ({
  format: (input.format ?? undefined) as NonNullable<Input['format']> | undefined,
  sheet: input.sheet ?? undefined,
  encoding: input.encoding ?? undefined,
  raw: input.raw ?? undefined,
  columns: (input.columns ?? undefined) as NonNullable<Input['columns']> | undefined,
});
