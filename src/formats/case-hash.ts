import { contentHash } from '../base/content-hash.ts';
import type { Json } from '../base/json.ts';

/** Stands, in a file of outputs, for what the application was given. An edit of the expected output leaves it as it is. */
export const caseHashOf = ({ input, context }: { input?: Json; context?: Json }): string =>
  contentHash([input ?? null, context ?? null]).slice(0, 12);
