import { badInput } from './errors.ts';

export const MAX_NAME_LENGTH = 200;

/** A name without the spaces around it. `field` says where it was typed. */
export function checkName(name: string, field = 'name'): string {
  const trimmed = name.trim();
  if (!trimmed) throw badInput(`${field} is empty.`);
  if (trimmed.length > MAX_NAME_LENGTH) throw badInput(`${field} is longer than ${MAX_NAME_LENGTH} characters.`);
  if (/\p{Cc}/u.test(trimmed)) throw badInput(`${field} holds a line break or another control character.`);
  return trimmed;
}

/** Whether this can stand for a project in addresses, headers and commands. */
export const isSlug = (text: string): boolean => /^[a-z0-9][a-z0-9_-]{0,63}$/.test(text);
