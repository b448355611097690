import { createHash } from 'node:crypto';
import { z } from 'zod';
import { badInput, forbidden, found } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { type Link, UPLOAD_PATH } from '../../graphql/links.ts';
import { checkMedia, findMedia, linkTo, mediaIdOf, storeMedia } from '../media/media.ts';
import { type Route, read } from './call.ts';

const ANNOUNCEMENT = z.object({
  contentType: z.string(),
  contentLength: z.int().min(0),
  sha256Hash: z.base64().length(44),
});
const SOURCE = 'media upload';

/** Stores what was sent to an upload URL, if it is what was announced. */
export async function receiveUpload(
  db: Db,
  { source, params, contentType }: Link,
  content: () => Promise<Buffer>,
): Promise<void> {
  if (source !== SOURCE) throw forbidden('This link is not for uploading.');
  const bytes = await content();
  if (createHash('sha256').update(bytes).digest('base64') !== params.sha256Hash)
    throw badInput('The content does not have the hash that was announced.');
  await storeMedia(db, Number(params.projectId), bytes, contentType);
}

export const MEDIA_ROUTES: Route[] = [
  [
    'POST',
    '/media',
    'INGEST',
    async ({ db, links, project: { id: projectId }, body, origin }) => {
      const { contentType, contentLength, sha256Hash } = read(ANNOUNCEMENT, body);
      checkMedia(contentType, contentLength);
      const mediaId = mediaIdOf(Buffer.from(sha256Hash, 'base64'));
      const [known] = await findMedia(db, [{ projectId, mediaId }]);
      const { url } = links.sign(
        { source: SOURCE, params: { projectId, sha256Hash }, contentType, fileName: mediaId },
        undefined,
        UPLOAD_PATH,
      );
      return [201, { mediaId, uploadUrl: known ? null : `${origin}${url}` }];
    },
  ],
  // The upload itself has told us all that this reports.
  ['PATCH', '/media/{id}', 'INGEST', async () => [204]],
  [
    'GET',
    '/media/{id}',
    'READ',
    async ({ db, links, project, id: mediaId, origin }) => {
      const media = found((await findMedia(db, [{ projectId: project.id, mediaId }]))[0], 'media');
      const [{ url, expiresAt }, { contentType, contentLength, createdAt }] = [linkTo(links, media), media];
      return [
        200,
        { mediaId, contentType, contentLength, uploadedAt: createdAt, url: `${origin}${url}`, urlExpiry: expiresAt },
      ];
    },
  ],
];
