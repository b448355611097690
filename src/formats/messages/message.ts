import type { Json } from '../../base/json.ts';

export type RequestedCall = { id?: string; name: string; arguments?: Json };

/** One turn of a conversation, in the shape that every convention is read into. */
export type ChatMessage = {
  /** "system", "user", "assistant" or "tool", or else as it was recorded. */
  role: string;
  /** The text alone, without reasoning, images or files. */
  content: string;
  reasoning?: string;
  toolCalls?: RequestedCall[];
  /** In a tool's message, the call that it answers. */
  toolCallId?: string;
  /** In a tool's message that has no `toolCallId`, the tool that it comes from. */
  toolName?: string;
  /** In a tool's message, that the call is said to have failed. */
  failed?: true;
};

export const isBlank = ({ content, reasoning, toolCalls }: ChatMessage): boolean =>
  !(content || reasoning || toolCalls);
