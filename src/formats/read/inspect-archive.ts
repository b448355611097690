// An Inspect .eval log is a zip archive with a header, and a JSON file for each sample and epoch.
import { inflateRawSync } from 'node:zlib';
import { Unzip, UnzipPassThrough } from 'fflate';
import { Decompress } from 'fzstd';
import { badInput, ExpectedError, limitExceeded, messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { parseFileJson } from '../json.ts';
import { MAX_FILE_BYTES, MAX_LOG_UNPACKED_BYTES, MIB } from '../limits.ts';
import { BATCH_ROWS, type FileContent, type ReadContext, type SourceRecord } from '../record.ts';
import { objectOf } from '../responses/fields.ts';
import { warnIfUnfinished } from '../tools/inspect.ts';
import { objectReader } from './objects.ts';

const STORED = 0;
const DEFLATE = 8;
const ZSTANDARD = 93;
const SAMPLE_NAME = /^samples\/(.*)_epoch_(\d+)\.json$/s;
/** A batch ends at this size, since one sample of an agent can take megabytes. */
const BATCH_BYTES = 16 * MIB;

interface Entry {
  compression: number;
  packed: Uint8Array[];
}

/** Each entry as it is packed. Of two with one name the later counts, which is how a retried sample is written. */
async function entriesOf(file: FileContent): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  const unzip = new Unzip((found) => {
    const entry: Entry = { compression: found.compression, packed: [] };
    entries.set(found.name, entry);
    found.ondata = (error, chunk) => {
      if (error) throw error;
      entry.packed.push(chunk);
    };
    found.start();
  });
  for (const compression of [DEFLATE, ZSTANDARD]) {
    unzip.register(Object.assign(class extends UnzipPassThrough {}, { compression }));
  }
  for await (const chunk of file.stream()) unzip.push(chunk);
  unzip.push(new Uint8Array(), true);
  return entries;
}

function unpack({ compression, packed }: Entry, place: string): Buffer {
  const limit = MAX_FILE_BYTES.JSON;
  const tooLarge = (): Error =>
    limitExceeded(`${place}: it unpacks to over ${limit / MIB} MiB, the limit for a sample.`);
  const bytes = Buffer.concat(packed);
  if (compression === STORED) return bytes;
  if (compression === DEFLATE) {
    try {
      return inflateRawSync(bytes, { maxOutputLength: limit });
    } catch (error) {
      throw error instanceof RangeError ? tooLarge() : error;
    }
  }
  const blocks: Uint8Array[] = [];
  let size = 0;
  new Decompress((block) => {
    size += block.length;
    if (size > limit) throw tooLarge();
    blocks.push(block);
  }).push(bytes, true);
  return Buffer.concat(blocks);
}

async function* readSamples(file: FileContent, context: ReadContext): AsyncGenerator<SourceRecord[]> {
  const entries = await entriesOf(file);
  const header = entries.get('header.json');
  if (!header && !entries.has('_journal/start.json')) throw new Error('it has no header');
  const summary: Json = header ? parseFileJson(unpack(header, file.name).toString()) : {};
  warnIfUnfinished(objectOf(summary), context.warn);

  // Samples are archived as they finish. A JSON log lists them by epoch and then by id.
  const { compare } = new Intl.Collator('en', { numeric: true });
  const samples = [...entries]
    .flatMap(([name, entry]) => {
      const [, id, epoch] = SAMPLE_NAME.exec(name) ?? [];
      return id === undefined ? [] : [{ id, epoch: Number(epoch), entry }];
    })
    .sort((a, b) => a.epoch - b.epoch || compare(a.id, b.id));

  const toRecords = objectReader(context);
  let batch: SourceRecord[] = [];
  let unpacked = 0;
  let batchStart = 0;
  for (const { id, epoch, entry } of samples) {
    const place = `${file.name}, sample ${id}, epoch ${epoch}`;
    const bytes = unpack(entry, place);
    unpacked += bytes.length;
    if (unpacked > MAX_LOG_UNPACKED_BYTES) {
      throw limitExceeded(`${file.name}: the log unpacks to over ${MAX_LOG_UNPACKED_BYTES / MIB} MiB. Split the task.`);
    }
    batch.push(...toRecords(parseFileJson(bytes.toString()), place));
    if (batch.length < BATCH_ROWS && unpacked - batchStart < BATCH_BYTES) continue;
    yield batch;
    batch = [];
    batchStart = unpacked;
  }
  yield batch;
}

export async function* readInspectArchive(file: FileContent, context: ReadContext): AsyncGenerator<SourceRecord[]> {
  try {
    yield* readSamples(file, context);
  } catch (error) {
    if (error instanceof ExpectedError) throw error;
    throw badInput(`${file.name}: this cannot be read as an Inspect log (${messageOf(error)}). It may be cut short.`);
  }
}
