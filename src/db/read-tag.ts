/** What a metered query says of itself, in a comment at its start. */
export interface ReadTag {
  id: number;
  maxBytes: number;
}

/** The SQLSTATE with which the embedded database ends a result that is past its tag's `maxBytes`. */
export const READ_LIMIT_CODE = '54R00';

export const readTag = ({ id, maxBytes }: ReadTag): string => `/* read ${id}, at most ${maxBytes} bytes */`;

export function readTagOf(query: string): ReadTag | undefined {
  const [, id, maxBytes] = /^\/\* read (\d+), at most (\d+) bytes \*\//.exec(query) ?? [];
  return id ? { id: Number(id), maxBytes: Number(maxBytes) } : undefined;
}
