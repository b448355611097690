import type { IncomingMessage } from 'node:http';
import { createGunzip } from 'node:zlib';
import getRawBody from 'raw-body';
import { badInput, limitExceeded, messageOf } from '../base/errors.ts';
import { holdsTooManyValues, MAX_JSON_VALUES } from '../base/json-size.ts';
import { quoted } from '../base/words.ts';
import { grouped, MIB } from '../formats/limits.ts';

export function checkValueCount(json: string): void {
  if (holdsTooManyValues(json))
    throw limitExceeded(`The request holds over ${grouped(MAX_JSON_VALUES)} JSON values. Send it in parts.`);
}

/** A request's bytes, gunzipped if need be. The limit is on what comes out, and is met without holding more. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer> {
  const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
  if (encoding !== 'gzip' && encoding !== 'identity')
    throw badInput(`The content encoding ${quoted(encoding)} is not supported. Use gzip, or none.`);
  const gunzip = encoding === 'gzip' ? request.pipe(createGunzip()) : undefined;
  request.once('error', (error) => gunzip?.destroy(error));
  try {
    return await getRawBody(gunzip ?? request, {
      limit,
      length: gunzip ? undefined : request.headers['content-length'],
    });
  } catch (error) {
    // The rest is thrown away, so that the sender gets to read the reply.
    request.unpipe().resume();
    gunzip?.destroy();
    if ((error as { status?: number }).status !== 413) throw badInput(`The body cannot be read: ${messageOf(error)}.`);
    throw limitExceeded(`The body is over the limit of ${limit / MIB} MiB${gunzip ? ' once it is decompressed' : ''}.`);
  }
}
