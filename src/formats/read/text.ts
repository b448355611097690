import { isAscii, isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { badInput } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { FileContent } from '../record.ts';

const PIECE_BYTES = 256 * 1024;

/** Cuts a file into pieces of one size, since a stream may give all of it at once or a few bytes at a time. */
async function* evenPieces(file: FileContent): AsyncGenerator<Uint8Array> {
  let held: Uint8Array = new Uint8Array();
  for await (const chunk of file.stream()) {
    held = held.length > 0 ? Buffer.concat([held, chunk]) : chunk;
    for (; held.length >= PIECE_BYTES; held = held.subarray(PIECE_BYTES)) yield held.subarray(0, PIECE_BYTES);
  }
  yield held;
}

/** An encoding that the user has named. */
export interface Encoding {
  label: string;
  warn(message: string): void;
}

function notDecodable(name: string, encoding = 'utf-8', bytes: Uint8Array = new Uint8Array()): Error {
  const loose = new TextDecoder().decode(bytes);
  const at = encoding === 'utf-8' ? loose.indexOf('\uFFFD') : -1;
  const near = at < 0 ? '' : `, near ${quoted(loose.slice(Math.max(0, at - 15), at + 15))}`;
  return badInput(
    `${name}: the file's encoding is not ${encoding.toUpperCase()}${near}. Save it as UTF-8 (in Excel, "CSV UTF-8") ` +
      'or as .xlsx, or import it with the encoding option, as in windows-1252.',
  );
}

/** A byte-order mark wins over the named encoding. Nothing else is guessed: a wrong guess would garble text unseen. */
async function decoderFor(head: Uint8Array, named: Encoding | undefined): Promise<InstanceType<typeof TextDecoder>> {
  const marked = getBOMEncoding(head);
  if (marked || !named) return new TextDecoder(marked ?? 'utf-8', { fatal: true });
  // Node's own decoder gets some of the older code pages wrong.
  const library = await import('@exodus/bytes/encoding.js');
  const encoding =
    library.normalizeEncoding(named.label) ?? library.normalizeEncoding(named.label.replace(/[-_]/g, ''));
  if (!encoding || encoding === 'replacement') {
    throw badInput(`${quoted(named.label)} is not a known encoding. Name one such as windows-1252, shift_jis or gbk.`);
  }
  if (!encoding.startsWith('utf-') && !isAscii(head) && isUtf8(head)) {
    named.warn(`it is valid UTF-8, so reading it as ${encoding} has probably garbled its accents and symbols.`);
  }
  return new library.TextDecoder(encoding, { fatal: true });
}

async function* readText(file: FileContent, encoding: Encoding | undefined): AsyncGenerator<string> {
  let decoder: InstanceType<typeof TextDecoder> | undefined;
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder?.decode(bytes, { stream: bytes !== undefined }) ?? '';
    } catch {
      throw notDecodable(file.name, decoder?.encoding, bytes);
    }
  };
  for await (const bytes of evenPieces(file)) {
    decoder ??= await decoderFor(bytes, encoding);
    yield decode(bytes);
  }
  yield decode();
}

export interface Text {
  /** The beginning, to look at before reading. */
  head: string;
  /** The whole text, beginning included. */
  pieces: AsyncIterable<string>;
}

export async function openText(file: FileContent, encoding?: Encoding): Promise<Text> {
  const rest = readText(file, encoding);
  const head: string = (await rest.next()).value ?? '';
  // UTF-16 and UTF-32 without a mark pass for UTF-8 that is full of NULs.
  if (head.slice(0, 2).includes('\0')) throw notDecodable(file.name, encoding?.label);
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
