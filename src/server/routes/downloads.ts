import { pipeline } from 'node:stream/promises';
import { create as contentDisposition } from 'content-disposition';
import { notFound } from '../../base/errors.ts';
import { MAX_BATCH_BYTES } from '../../db/sized-batches.ts';
import { openLink } from '../../features/accounts/link-holders.ts';
import { comparedItemsFile } from '../../features/comparisons/export-items.ts';
import { itemsFile } from '../../features/datasets/export-items.ts';
import { outputsFile } from '../../features/experiments/export-outputs.ts';
import { mediaFile } from '../../features/media/media.ts';
import { queueFile } from '../../features/queues/export-reviews.ts';
import { resultsFile } from '../../features/scoring/export-results.ts';
import { tracesFile } from '../../features/traces/export-traces.ts';
import type { Services } from '../../graphql/context.ts';
import type { FileSource } from '../../graphql/files.ts';
import { closed, type Handler } from '../http/replies.ts';
import { Lease, MAX_SHARE_BYTES } from '../limits/memory-budget.ts';

const SOURCES: Pick<FileSource, 'name' | 'open'>[] = [
  itemsFile,
  outputsFile,
  resultsFile,
  tracesFile,
  comparedItemsFile,
  queueFile,
  mediaFile,
];

export function downloadHandler({ db, heavyRead, links }: Services): Handler {
  return async (_, response, url) => {
    const { source, params, fileName, contentType } = await openLink({ db, links }, url.pathname);
    const lease = new Lease();
    void closed(response).then(() => lease.release());
    // An export cannot be refused once it has begun, so it first takes room for a batch, as rows and as text.
    const reserved = source === mediaFile.name ? 0 : Math.min(2 * MAX_BATCH_BYTES, MAX_SHARE_BYTES);
    lease.resize(reserved);
    const content = await SOURCES.find(({ name }) => name === source)?.open(db, params as never, heavyRead);
    if (!content) throw notFound('What this link names has been deleted.');
    const headers = {
      'content-type': contentType,
      'content-disposition': contentDisposition(fileName),
      'content-security-policy': "default-src 'none'; sandbox",
      'cache-control': 'private, no-store',
    };
    // The headers wait for the first piece, so that an early failure can still be an error reply.
    const pieces = (async function* () {
      for await (const piece of content) {
        if (response.closed) return;
        if (reserved > 0) lease.record(Math.max(reserved, 2 * piece.length));
        else lease.resize(Math.min(piece.length, MAX_SHARE_BYTES));
        lease.waitForClient(() => response.destroy());
        yield piece;
        lease.stopWaiting();
      }
    })();
    const first = await pieces.next();
    response.writeHead(200, headers);
    if (!first.done) response.write(first.value);
    await pipeline(pieces, response).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
    });
  };
}
