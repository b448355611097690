// Some servers drop part of a long prompt and answer as if they had read it all. Only their counts of tokens show it.
import type { ChatReply } from '../calls.ts';
import { subjectOf, tooLongError } from '../failures.ts';
import type { Route } from '../routes.ts';
import type { ChatPlan } from './plan.ts';

/** Servers cut to no less than half of a context, so a lower count is a gateway's mistake and shows no cut. */
const SHORTEST_CUT = 1_024;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu;
const CHARACTERS_PER_UNSPACED_TOKEN = 4;
/** One punctuation mark may share a token with the letters after it, and so is not counted. */
const PIECE = /[\p{L}\p{M}][\p{L}\p{M}'’]*|\p{N}+|[^\s\p{L}\p{M}\p{N}]{2,}/gu;
/** A vocabulary may have a few tokens that span two pieces. */
const MARGIN = 0.9;

function countOf(pattern: RegExp, text: string): number {
  let count = 0;
  for (const _ of text.matchAll(pattern)) count++;
  return count;
}

/** Tokenizers first split text at spaces, and between letters, digits and punctuation. Each piece is a token or more. */
export function fewestTokensIn(text: string): number {
  const pieces = countOf(PIECE, text.replace(UNSPACED, ' ')) + countOf(UNSPACED, text) / CHARACTERS_PER_UNSPACED_TOKEN;
  return Math.max(countOf(/\S+/g, text), Math.floor(MARGIN * pieces));
}

/** `knownToCut` says that the server is one that does this, and whose counts can be believed however low they are. */
export function checkWholePromptRead(
  route: Route,
  { messages }: ChatPlan,
  { usage }: ChatReply,
  knownToCut: boolean,
): void {
  const { inputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
  const mayCut = route.protocol === 'compatible' || route.protocol === 'openai';
  if (inputTokens === undefined || !(knownToCut || (mayCut && inputTokens >= SHORTEST_CUT))) return;
  const fewest = messages.reduce((sum, { content }) => sum + fewestTokensIn(content), 0);
  // Some gateways leave cached tokens out of their count.
  const cached = cacheReadTokens + cacheWriteTokens;
  if (inputTokens + (knownToCut ? 0 : cached) >= fewest) return;
  throw tooLongError(
    `${subjectOf(route)} cut the prompt short, because it is too long: it read ${inputTokens} tokens of at least ${fewest}. Give the model a longer context.`,
  );
}
