export const FILE_FORMATS = ['CSV', 'TSV', 'XLSX', 'JSON', 'JSONL', 'YAML'] as const;
export type FileFormat = (typeof FILE_FORMATS)[number];

const FORMATS: Record<FileFormat, { extensions: [string, ...string[]]; contentType: string }> = {
  CSV: { extensions: ['csv'], contentType: 'text/csv; charset=utf-8' },
  // Excel saves its tab-separated formats as .txt.
  TSV: { extensions: ['tsv', 'tab', 'txt'], contentType: 'text/tab-separated-values; charset=utf-8' },
  XLSX: { extensions: ['xlsx'], contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet' },
  JSON: { extensions: ['json'], contentType: 'application/json; charset=utf-8' },
  JSONL: { extensions: ['jsonl', 'ndjson'], contentType: 'application/x-ndjson; charset=utf-8' },
  YAML: { extensions: ['yaml', 'yml'], contentType: 'application/yaml; charset=utf-8' },
};

/** The format that a file's extension names, if any. */
export function formatOf(fileName: string): FileFormat | undefined {
  const extension = /\.(\w+)$/.exec(fileName)?.[1]?.toLowerCase() ?? '';
  return FILE_FORMATS.find((format) => FORMATS[format].extensions.includes(extension));
}

/** The usual extension without its dot, as in "csv". */
export const extensionOf = (format: FileFormat): string => FORMATS[format].extensions[0];

export const contentTypeOf = (format: FileFormat): string => FORMATS[format].contentType;

export const isTabular = (format: FileFormat): boolean => format === 'CSV' || format === 'TSV' || format === 'XLSX';
