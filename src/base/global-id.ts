/** What an id of the API stands for: a type, and the number of a row in that type's table. */
export interface GlobalId {
  typename: string;
  id: string;
}

/** Safe in a URL as it is. */
export const encodeGlobalID = (typename: string, id: string | number | bigint): string =>
  Buffer.from(`${typename}:${id}`).toString('base64url');

/** Undefined for text that is not an id, such as a name. */
export function parseGlobalID(text: string): GlobalId | undefined {
  const [, typename, id] = /^([A-Za-z]+):(\d{1,18})$/.exec(Buffer.from(text, 'base64url').toString()) ?? [];
  return typename && id ? { typename, id } : undefined;
}
