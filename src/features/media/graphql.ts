import { found } from '../../base/errors.ts';
import { rowForEach, sql } from '../../db/sql.ts';
import { logActivity } from '../../graphql/activity.ts';
import { builder, loaderOptions } from '../../graphql/builder.ts';
import { idOf } from '../../graphql/global-id.ts';
import { DatasetItem } from '../datasets/graphql/item.ts';
import { Project } from '../projects/graphql.ts';
import { checkMedia, findMedia, linkTo, type MediaKey, type Media as Row, storeMedia } from './media.ts';
import { type MediaReference as Reference, referencesIn, tokenOf } from './references.ts';

const Media = builder.objectRef<Row>('Media').implement({
  description: 'An image, a recording or another file, stored once under the hash of its content.',
  fields: (t) => ({
    mediaId: t.exposeString('mediaId', { description: 'The first 22 characters of its SHA-256 in base64url.' }),
    contentType: t.exposeString('contentType'),
    contentLength: t.exposeInt('contentLength'),
    referenceString: t.string({ description: 'The token to put in an item.', resolve: tokenOf }),
    url: t.string({
      description: 'A signed path on this server, which needs no key.',
      resolve: (media, _, { links }) => linkTo(links, media).url,
    }),
    urlExpiry: t.field({ type: 'DateTime', resolve: (media, _, { links }) => linkTo(links, media).expiresAt }),
  }),
});

const MediaField = builder.enumType('MediaField', {
  description: 'The part of an item that holds a token.',
  values: {
    INPUT: { value: 'input' },
    EXPECTED_OUTPUT: { value: 'expectedOutput' },
    METADATA: { value: 'metadata' },
  } as const,
});

const MediaReference = builder.objectRef<Reference & { datasetId: number }>('MediaReference').implement({
  description: 'A media token in an item.',
  fields: (t) => ({
    field: t.expose('field', { type: MediaField }),
    referenceString: t.exposeString('referenceString'),
    jsonPath: t.exposeString('jsonPath', {
      description: "The path of the text that holds the token, as in `$['image']`.",
    }),
    media: t.loadable({
      type: Media,
      nullable: true,
      description: 'The file that the token names. Null if it has not been uploaded.',
      loaderOptions,
      load: (keys: { datasetId: number; mediaId: string }[], { db }) =>
        rowForEach<Row>(
          db,
          keys,
          '"datasetId" int, "mediaId" text',
          sql`select project_id, media_id, content_type, content_length from media
              where project_id = (select project_id from dataset where id = k."datasetId") and media_id = k."mediaId"`,
        ),
      resolve: ({ datasetId, mediaId }) => ({ datasetId, mediaId }),
    }),
  }),
});

builder.objectField(DatasetItem, 'mediaReferences', (t) =>
  t.field({
    type: [MediaReference],
    resolve: (item) => referencesIn(item).map((reference) => ({ ...reference, datasetId: item.datasetId })),
  }),
);

builder.prismaObjectField(Project, 'media', (t) =>
  t.loadable({
    type: Media,
    nullable: true,
    args: { mediaId: t.arg.string({ required: true }) },
    loaderOptions,
    load: (keys: MediaKey[], { db }) => findMedia(db, keys),
    resolve: ({ id }, { mediaId }): MediaKey => ({ projectId: id, mediaId }),
  }),
);

const UploadMediaInput = builder.inputType('UploadMediaInput', {
  description: 'A file of up to 64 MiB.',
  fields: (t) => ({
    projectId: t.globalID({ for: Project, required: true }),
    file: t.field({ type: 'File', required: true }),
    contentType: t.string({ description: "The default is the uploaded file's own type." }),
  }),
});

builder.mutationFields((t) => ({
  uploadMedia: t.field({
    type: Media,
    description: 'Stores a file in a project. Uploading the same content again changes nothing.',
    args: { input: t.arg({ type: UploadMediaInput, required: true }) },
    async resolve(_, { input: { projectId, file, contentType } }, { db }) {
      const type = (contentType ?? file.type).replace(/;.*/s, '').trim();
      checkMedia(type, file.size);
      return found(await storeMedia(db, idOf(projectId), Buffer.from(await file.arrayBuffer()), type), 'project');
    },
  }),
  deleteMedia: t.boolean({
    description: 'Deletes a file, and returns whether it existed. Tokens that name it then resolve to null.',
    args: { projectId: t.arg.globalID({ for: Project, required: true }), mediaId: t.arg.string({ required: true }) },
    resolve: (_, { mediaId, ...args }, { db, caller }) =>
      db.$transaction(async (tx) => {
        const projectId = idOf(args.projectId);
        const { count } = await tx.media.deleteMany({ where: { projectId, mediaId } });
        if (count > 0) await logActivity(tx, caller, { projectId, action: 'DELETED', type: 'Media', name: mediaId });
        return count > 0;
      }),
  }),
}));
