import { z } from 'zod';
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkShape } from '../../base/shape.ts';
import type { Project } from '../../db/client.ts';
import type { Caller } from '../../graphql/access.ts';
import type { Services } from '../../graphql/context.ts';

/** One request of Langfuse's SDK, already authenticated. */
export interface Call extends Services {
  caller: Caller;
  project: Project;
  /** The part of the path that `{id}` or `{name}` matched. */
  id: string;
  /** The part of the path that `{run}` matched. */
  runName: string;
  query: Record<string, string>;
  body: unknown;
  /** This server's origin, as the caller addressed it. */
  origin: string;
}

export type Reply = [status: number, body?: unknown];

export const read = <Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> =>
  checkShape(schema, value, () => 'The request');

/** Langfuse takes any JSON as metadata, and Evalgraph an object. */
export const asMetadata = (value: Json | undefined): JsonObject | undefined =>
  value == null ? undefined : isObject(value) ? value : { value };

export const PAGING = z.object({
  page: z.coerce.number().int().min(1).max(1e7).default(1),
  limit: z.coerce.number().int().min(1).max(100).default(50),
});
type Paging = z.output<typeof PAGING>;

export const rowsOfPage = ({ page, limit }: Paging) => ({ take: limit, skip: (page - 1) * limit });

export const pageOf = (data: unknown[], { page, limit }: Paging, totalItems: number) => ({
  data,
  meta: { page, limit, totalItems, totalPages: Math.ceil(totalItems / limit) },
});
