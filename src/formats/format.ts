export const FILE_FORMATS = ['CSV', 'TSV', 'XLSX', 'JSON', 'JSONL', 'YAML', 'PARQUET'] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

const FORMATS: Record<FileFormat, { extensions: [string, ...string[]]; contentType: string }> = {
  CSV: { extensions: ['csv'], contentType: 'text/csv; charset=utf-8' },
  // Excel saves its tab-separated formats as .txt.
  TSV: { extensions: ['tsv', 'tab', 'txt'], contentType: 'text/tab-separated-values; charset=utf-8' },
  XLSX: { extensions: ['xlsx'], contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet' },
  JSON: { extensions: ['json'], contentType: 'application/json; charset=utf-8' },
  JSONL: { extensions: ['jsonl', 'ndjson'], contentType: 'application/x-ndjson; charset=utf-8' },
  YAML: { extensions: ['yaml', 'yml'], contentType: 'application/yaml; charset=utf-8' },
  PARQUET: { extensions: ['parquet', 'pq'], contentType: 'application/vnd.apache.parquet' },
};

const GZIP_ENDING = /\.(gz|gzip)$/i;

export const isGzipName = (fileName: string): boolean => GZIP_ENDING.test(fileName);

/** Inspect's own format, which can be imported only. */
export const isInspectArchive = (fileName: string): boolean => /\.eval$/i.test(fileName.replace(GZIP_ENDING, ''));

/** Gives "cases" for "cases.csv" and for "cases.csv.gz". */
export const withoutExtension = (fileName: string): string =>
  fileName.replace(GZIP_ENDING, '').replace(/(?<=.)\.[^.]*$/, '');

/** The format that a file's extension names, if any, before any ".gz". */
export function formatOf(fileName: string): FileFormat | undefined {
  const extension = /\.(\w+)$/.exec(fileName.replace(GZIP_ENDING, ''))?.[1]?.toLowerCase() ?? '';
  return FILE_FORMATS.find((format) => FORMATS[format].extensions.includes(extension));
}

/** The usual extension without its dot, as in "csv". */
export const extensionOf = (format: FileFormat): string => FORMATS[format].extensions[0];

export const contentTypeOf = (format: FileFormat): string => FORMATS[format].contentType;

export const isTabular = (format: FileFormat): boolean => format === 'CSV' || format === 'TSV' || format === 'XLSX';
