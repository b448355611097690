// Apart from json.ts, which the dashboard uses too, because browsers have no node:crypto.
import { hash } from 'node:crypto';
import { canonicalJson } from './json.ts';

/** SHA-256, in hex, of a value's canonical JSON. */
export const contentHash = (value: unknown): string => hash('sha256', canonicalJson(value));
