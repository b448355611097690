import { pipeline, Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { badInput, limitExceeded, messageOf } from '../../base/errors.ts';
import { MIB } from '../limits.ts';
import type { FileContent } from '../record.ts';

const GZIP_MAGIC = Buffer.from([0x1f, 0x8b]);

/** It reads from the stream, because an uploaded file has no `slice`. */
async function isGzipped(file: FileContent): Promise<boolean> {
  const head: number[] = [];
  for await (const chunk of file.stream()) {
    if (head.push(...chunk.subarray(0, GZIP_MAGIC.length)) >= GZIP_MAGIC.length) break;
  }
  return GZIP_MAGIC.every((byte, at) => head[at] === byte);
}

/**
 * The file's content, unpacked as it is read if it is gzipped. It is unpacked once beforehand and thrown away,
 * so that a damaged or oversized file is refused before any row is read.
 */
export async function unpacked(file: File, maxBytes: number): Promise<FileContent> {
  if (!(await isGzipped(file))) return file;
  // An error of either stream reaches whoever reads the last one, so the callback has nothing to do.
  const stream = (): AsyncIterable<Uint8Array> =>
    pipeline(Readable.from(file.stream()), createGunzip({ chunkSize: MIB / 4 }), () => {});
  let size = 0;
  try {
    for await (const chunk of stream()) {
      size += chunk.length;
      if (size > maxBytes) break;
    }
  } catch (error) {
    throw badInput(`${file.name}: the gzip file is damaged or cut short (${messageOf(error)}). Pack it again.`);
  }
  if (size > maxBytes) {
    throw limitExceeded(`${file.name}: the file unpacks to over ${maxBytes / MIB} MiB, its format's limit. Split it.`);
  }
  return { name: file.name, size, stream };
}

export async function wholeBytes(file: FileContent): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = new Uint8Array(file.size);
  let filled = 0;
  for await (const chunk of file.stream()) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
