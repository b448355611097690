import type { Json } from '../../base/json.ts';
import { conversationIn } from './read.ts';

/** Conversations all begin with the same system prompt, so in a list the user's last message tells them apart. */
export const lastQuestionIn = (input: Json): Json =>
  conversationIn(input)?.findLast(({ role }) => role === 'user')?.content ?? input;
