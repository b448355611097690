import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import getRawBody from 'raw-body';
import { badInput, limitExceeded, messageOf } from '../../base/errors.ts';
import { jsonValueCount, MAX_JSON_VALUES, VALUE_BYTES } from '../../base/json-size.ts';
import { quoted } from '../../base/words.ts';
import { grouped, MIB } from '../../formats/limits.ts';
import { Lease, MAX_SHARE_BYTES, processBudget, ServerBusy } from '../limits/memory-budget.ts';

/** A body is in memory twice: as text and as parsed values. */
export const BODY_COPIES = 2;
/** A file can be larger than the whole budget. It then takes this much of it, and leaves the rest to others. */
const MAX_CHARGE = 0.75 * processBudget.capacity;

const bodies = new WeakMap<IncomingMessage, { lease: Lease; bytes: number }>();

function charge(request: IncomingMessage, bytes: number): Lease {
  const body = bodies.get(request) ?? { lease: new Lease(), bytes: 0 };
  bodies.set(request, body);
  body.bytes += bytes;
  body.lease.resize(Math.min(body.bytes, MAX_CHARGE));
  return body.lease;
}

/** Call it when the request's handler is done. */
export const releaseBody = (request: IncomingMessage): void => bodies.get(request)?.lease.release();

/**
 * Counts a body against the budget while something else reads it, and rejects once there is no room. Bytes count as
 * they arrive, so that declaring a length and then sending nothing holds no memory.
 */
export function watchBody(request: IncomingMessage, content: Readable = request): Promise<never> {
  return new Promise((_, reject) => {
    const count = (chunk: Buffer): void => {
      try {
        charge(request, BODY_COPIES * chunk.length).waitForClient(() => request.destroy());
      } catch (error) {
        reject(error);
      }
    };
    // Paused, the stream does not start to flow for this listener.
    content.pause().on('data', count);
    content.once('end', () => bodies.get(request)?.lease.stopWaiting());
  });
}

/** Throws the rest of a refused body away, so that the sender gets to read the reply. */
export function discardBody(request: IncomingMessage): void {
  request.unpipe().removeAllListeners('data').removeAllListeners('readable').resume();
}

/** Call it before parsing a request's JSON, whose values take more memory than its text. */
export function admitJson(request: IncomingMessage, json: string): void {
  const values = jsonValueCount(json);
  const limit = [MAX_JSON_VALUES, MAX_SHARE_BYTES / VALUE_BYTES].find((most) => values > most);
  if (limit) throw limitExceeded(`The request holds over ${grouped(limit)} JSON values. Send it in parts.`);
  charge(request, VALUE_BYTES * values);
}

/** A request's bytes, gunzipped if need be. The limit is on what comes out, and is met without holding more. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'gzip' && encoding !== 'identity')
    throw badInput(`The content encoding ${quoted(encoding)} is not supported. Use gzip, or none.`);
  const gunzip = encoding === 'gzip' ? request.pipe(createGunzip()) : undefined;
  request.once('error', (error) => gunzip?.destroy(error));
  const content = gunzip ?? request;
  try {
    const noRoom = watchBody(request, content);
    const body = getRawBody(content, { limit, length: gunzip ? undefined : request.headers['content-length'] });
    content.resume();
    return await Promise.race([noRoom, body]);
  } catch (error) {
    discardBody(request);
    gunzip?.removeAllListeners('data').destroy();
    if (error instanceof ServerBusy) throw error;
    if ((error as { status?: number }).status !== 413) throw badInput(`The body cannot be read: ${messageOf(error)}.`);
    throw limitExceeded(`The body is over the limit of ${limit / MIB} MiB${gunzip ? ' once it is decompressed' : ''}.`);
  }
}
