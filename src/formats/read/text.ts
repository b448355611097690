import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';

const PIECE_BYTES = 256 * 1024;

/** Cuts a file into pieces of one size, since a stream may give all of it at once or a few bytes at a time. */
async function* evenPieces(file: File): AsyncGenerator<Uint8Array> {
  let held: Uint8Array = new Uint8Array();
  for await (const chunk of file.stream()) {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (; held.length >= PIECE_BYTES; held = held.subarray(PIECE_BYTES)) yield held.subarray(0, PIECE_BYTES);
  }
  yield held;
}

function notUnicode(name: string, bytes: Uint8Array = new Uint8Array()): Error {
  const loose = new TextDecoder().decode(bytes);
  const at = loose.indexOf('\uFFFD');
  const near = at < 0 ? '' : `, near ${quoted(loose.slice(Math.max(0, at - 15), at + 15))}`;
  return badInput(
    `${name}: the file's encoding is not UTF-8${near}. Save it as UTF-8 (in Excel, "CSV UTF-8") or as .xlsx.`,
  );
}

/** UTF-8, or UTF-16 with its byte-order mark. Older code pages are refused: a wrong guess would garble text unseen. */
async function* readText(file: File): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const decode = (bytes?: Uint8Array): string => {
    decoder ??= new TextDecoder((bytes && getBOMEncoding(bytes)) ?? 'utf-8', { fatal: true });
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw notUnicode(file.name, bytes);
    }
  };
  for await (const bytes of evenPieces(file)) yield decode(bytes);
  yield decode();
}

export interface Text {
  /** The beginning, to look at before reading. */
  head: string;
  /** The whole text, beginning included. */
  pieces: AsyncIterable<string>;
}

export async function openText(file: File): Promise<Text> {
  const rest = readText(file);
  const head: string = (await rest.next()).value ?? '';
  // UTF-16 and UTF-32 without a mark pass for UTF-8 that is full of NULs.
  if (head.slice(0, 2).includes('\0')) throw notUnicode(file.name);
  async function* pieces(): AsyncGenerator<string> {
    yield head;
    yield* rest;
  }
  return { head, pieces: pieces() };
}

export async function wholeText({ pieces }: Text): Promise<string> {
  let text = '';
  for await (const piece of pieces) text += piece;
  return text;
}
