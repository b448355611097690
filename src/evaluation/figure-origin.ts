// A figure from a caller's plugin carries its origin as its version, so that a later command can compute it again.
import { z } from 'zod';
import { canonicalJson, type JsonObject } from '../base/json.ts';

export interface FigureOrigin {
  /** The run evaluator's. Its figures are `NAME` and `NAME.PART`. */
  name: string;
  kind: string;
  config: JsonObject;
  sourceHash: string;
}

const originSchema = z.object({
  name: z.string(),
  kind: z.string(),
  config: z.record(z.string(), z.json()),
  sourceHash: z.string(),
});

export const versionOfOrigin = ({ name, kind, config, sourceHash }: FigureOrigin): string =>
  canonicalJson({ name, kind, config, sourceHash });

/** Undefined for any other version, such as that of a program's function. */
export function originOfVersion(version: string | null | undefined): FigureOrigin | undefined {
  try {
    return originSchema.parse(JSON.parse(version ?? ''));
  } catch {
    return undefined;
  }
}
