import { createHash } from 'node:crypto';
import { badInput, limitExceeded } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Media as MediaRow } from '../../db/client.ts';
import { firstRow, rowForEach, sql } from '../../db/sql.ts';
import { MIB } from '../../formats/limits.ts';
import type { FileSource } from '../../graphql/files.ts';
import type { Links, SignedLink } from '../../graphql/links.ts';

export const MAX_MEDIA_BYTES = 64 * MIB;
const PIECE_BYTES = 2 * MIB;

export type Media = Omit<MediaRow, 'content'>;
export type MediaKey = { projectId: number; mediaId: string };

/** Derives the id from the SHA-256 in the same way as Langfuse's clients. */
export const mediaIdOf = (sha256: Buffer): string => sha256.toString('base64url').slice(0, 22);

export function checkMedia(contentType: string, contentLength: number): void {
  if (!/^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(contentType))
    throw badInput(`contentType is ${quoted(contentType)}. It must be a media type, as in image/png.`);
  if (contentLength > MAX_MEDIA_BYTES)
    throw limitExceeded(`The media has ${contentLength} bytes, and the limit is ${MAX_MEDIA_BYTES / MIB} MiB.`);
}

export const findMedia = (db: Db, keys: readonly MediaKey[]): Promise<(Media | null)[]> =>
  rowForEach(
    db,
    keys,
    '"projectId" int, "mediaId" text',
    sql`select project_id, media_id, content_type, content_length, created_at from media where (project_id, media_id) = (k."projectId", k."mediaId")`,
  );

/** If the project already has this content, it keeps the content type of the first upload. */
export async function storeMedia(
  db: Db,
  projectId: number,
  content: Buffer,
  contentType: string,
): Promise<Media | null> {
  checkMedia(contentType, content.length);
  const mediaId = mediaIdOf(createHash('sha256').update(content).digest());
  await db.$executeRaw`
    insert into media (project_id, media_id, content_type, content_length, content)
    select id, ${mediaId}, ${contentType}, ${content.length}, ${content} from project where id = ${projectId} on conflict do nothing`;
  return (await findMedia(db, [{ projectId, mediaId }]))[0] ?? null;
}

export const mediaFile: Pick<FileSource<MediaKey>, 'name' | 'open'> = {
  name: 'media',
  async open(db, key) {
    const [media] = await findMedia(db, [key]);
    async function* pieces(length: number): AsyncGenerator<Uint8Array> {
      for (let at = 0; at < length; at += PIECE_BYTES) {
        const read = await firstRow<{ piece: Uint8Array }>(
          db,
          sql`select substring(content from ${at + 1}::int for ${PIECE_BYTES}::int) as piece from media where project_id = ${key.projectId} and media_id = ${key.mediaId}`,
        );
        if (!read) throw new Error('The media was deleted while it was being read.');
        yield read.piece;
      }
    }
    return media ? pieces(media.contentLength) : null;
  },
};

export const linkTo = (links: Links, { projectId, mediaId, contentType }: Media): SignedLink =>
  links.sign({ source: mediaFile.name, params: { projectId, mediaId }, contentType, fileName: mediaId });
