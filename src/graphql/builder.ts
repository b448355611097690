import SchemaBuilder from '@pothos/core';
import DataloaderPlugin from '@pothos/plugin-dataloader';
import PrismaPlugin from '@pothos/plugin-prisma';
import RelayPlugin from '@pothos/plugin-relay';
import type { Json } from '../base/json.ts';
import type PrismaTypes from '../db/generated/pothos.ts';
import { getDatamodel } from '../db/generated/pothos.ts';
import { BOUNDARY_PLUGIN } from './boundary.ts';
import type { Context } from './context.ts';
import { decodeGlobalID, encodeGlobalID, requireNodeId } from './global-id.ts';

export const builder = new SchemaBuilder<{
  Context: Context;
  PrismaTypes: PrismaTypes;
  DefaultFieldNullability: false;
  DefaultEdgesNullability: false;
  DefaultNodeNullability: false;
  Connection: { totalCount: () => Promise<number> };
  Scalars: {
    JSON: { Input: Json; Output: unknown };
    File: { Input: File; Output: never };
    DateTime: { Input: Date; Output: Date };
  };
}>({
  plugins: [BOUNDARY_PLUGIN, RelayPlugin, PrismaPlugin, DataloaderPlugin],
  defaultFieldNullability: false,
  prisma: { client: (context) => context.db, dmmf: getDatamodel() },
  relay: {
    encodeGlobalID,
    decodeGlobalID,
    cursorType: 'String',
    nodesOnConnection: true,
    edgesFieldOptions: { nullable: false },
    nodeFieldOptions: { nullable: false },
    nodeTypeOptions: { description: 'An object that `node(id)` can fetch.' },
    nodeQueryOptions: {
      description: 'The object with this id, or null when there is none that the key reaches.',
      extensions: { hidesOtherProjects: true },
      resolve(_, { id }, __, { schema }, resolveNode) {
        requireNodeId(schema, id);
        return resolveNode(id);
      },
    },
    nodesQueryOptions: false,
    pageInfoTypeOptions: { description: 'Where a page stands in its list. Pass `endCursor` as `after` for the next.' },
  },
});

/** For loadable fields. They batch but never cache, because a subscription's context lives through many events. */
export const loaderOptions = { cache: false };

/** For functions that give fields which several input types share. */
export type InputFields = PothosSchemaTypes.InputFieldBuilder<typeof builder.$inferSchemaTypes, 'InputObject'>;
