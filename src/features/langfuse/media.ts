import { createHash } from 'node:crypto';
import { z } from 'zod';
import { badInput, forbidden, found } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { type Link, UPLOAD_PATH } from '../../graphql/links.ts';
import { checkMedia, findMedia, linkTo, type Media, mediaIdOf, storeMedia } from '../media/media.ts';
import { type Call, type Reply, read } from './call.ts';

const UPLOAD_REQUEST = z.object({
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

export async function requestUpload({ db, links, project: { id: projectId }, body, origin }: Call): Promise<Reply> {
  const { contentType, contentLength, sha256Hash } = read(UPLOAD_REQUEST, body);
  checkMedia(contentType, contentLength);
  const mediaId = mediaIdOf(Buffer.from(sha256Hash, 'base64'));
  const [known] = await findMedia(db, [{ projectId, mediaId }]);
  const link = { source: SOURCE, params: { projectId, sha256Hash }, contentType, fileName: mediaId };
  return [201, { mediaId, uploadUrl: known ? null : `${origin}${links.sign(link, undefined, UPLOAD_PATH).url}` }];
}

export function showMedia({ links, origin }: Call, media: Media): object {
  const { mediaId, contentType, contentLength } = media;
  const { url, expiresAt } = linkTo(links, media);
  return { mediaId, contentType, contentLength, url: `${origin}${url}`, urlExpiry: expiresAt };
}

export async function getMedia(call: Call): Promise<Reply> {
  const media = found((await findMedia(call.db, [{ projectId: call.project.id, mediaId: call.id }]))[0], 'media');
  return [200, { ...showMedia(call, media), uploadedAt: media.createdAt }];
}
