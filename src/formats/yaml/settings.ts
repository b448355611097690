import type { z } from 'zod';
import { checkShape, type Path } from '../../base/shape.ts';
import type { YamlDocument } from './document.ts';

/** Names the line of a key or, where the key is missing, of its block. */
export const placesIn =
  ({ lineOf }: YamlDocument, name: string) =>
  (path: Path): string => {
    const line = lineOf(path) ?? lineOf(path.slice(0, -1));
    return line ? `${name}, line ${line}` : name;
  };

export const checkDocument = <Schema extends z.ZodType>(
  schema: Schema,
  document: YamlDocument,
  name: string,
): z.output<Schema> => checkShape(schema, document.value, placesIn(document, name));
