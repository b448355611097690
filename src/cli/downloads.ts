// Where an export goes, and in which format.
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { badInput } from '../base/errors.ts';
import { type FileFormat, formatOf, isGzipName } from '../formats/format.ts';
import { writeWhole } from './files.ts';
import { show } from './output.ts';

interface Destination {
  output?: string;
  format?: FileFormat;
  json?: boolean;
}

export function formatToWrite({ output, format: given, json }: Destination): FileFormat {
  const format = given ?? (output ? formatOf(output) : json ? 'JSON' : 'CSV');
  if (!format) throw badInput(`${output}: its ending names no format. Give one with --format.`);
  if ((format === 'XLSX' || format === 'PARQUET') && !output && process.stdout.isTTY)
    throw badInput(
      `${format === 'XLSX' ? 'A workbook' : 'Parquet'} cannot be shown on a terminal. Name a file with -o.`,
    );
  return format;
}

export async function writeDownload(content: AsyncIterable<Uint8Array>, options: Destination): Promise<void> {
  const { output } = options;
  if (output) {
    await writeWhole(output, isGzipName(output) ? Readable.from(content).compose(createGzip()) : content);
    return show(options, { file: output }, `Wrote ${output}.`);
  }
  await pipeline(content, process.stdout, { end: false }).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}
