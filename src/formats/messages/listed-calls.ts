// The calls that a transcript's message lists, however a library or a hand-written log spells them.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { objectOf, objectsOf, textOf } from '../responses/fields.ts';
import { langChainMessage } from './langchain-message.ts';
import { callOf } from './parts.ts';
import { readMessages } from './read.ts';
import { parsed } from './values.ts';

const NAME_KEYS = ['tool', 'tool_name'];
const ARGUMENT_KEYS = ['parameters', 'params', 'kwargs', 'tool_input', 'input_parameters'];

const firstOf = (call: JsonObject, keys: string[]): Json | undefined =>
  keys.map((key) => call[key]).find((value) => value != null);

function plainCall(entry: Json): JsonObject {
  const call = parsed(entry);
  if (!isObject(call)) return typeof call === 'string' && /^[\w.:/-]+$/.test(call) ? { name: call } : {};
  const { id = null, name, arguments: given } = callOf(call);
  // A custom tool takes free text, which must not pass for arguments that failed to parse.
  if (isObject(call.custom)) return { id, name, arguments: { input: call.custom.input ?? '' } };
  return {
    ...call,
    name: name || (firstOf(call, NAME_KEYS) ?? null),
    arguments: call.arguments ?? given ?? firstOf(call, ARGUMENT_KEYS) ?? null,
  };
}

/** Older versions of LangChain keep the calls only among the provider's own fields. */
function listedIn(message: JsonObject): Json[] {
  const { tool_calls, toolCalls, tool_call, invalid_tool_calls, additional_kwargs } = message;
  const listOf = (value: Json | undefined): Json[] => [parsed(value) || []].flat();
  const own = listOf(tool_calls ?? toolCalls ?? tool_call);
  const extra = objectOf(additional_kwargs);
  return own.length + listOf(invalid_tool_calls).length > 0 ? own : listOf(extra.tool_calls ?? extra.function_call);
}

/** The message with its calls where `readMessages` looks for them. */
export function withPlainCalls(entry: JsonObject): JsonObject {
  const message = langChainMessage(entry) ?? entry;
  const calls = listedIn(message).map(plainCall);
  return calls.length > 0 ? { ...message, tool_calls: calls } : entry;
}

/** Of a message that `withPlainCalls` gave. `readMessages` would leave such a call out. */
export const hasNamelessCall = (message: Json): boolean =>
  isObject(message) &&
  Array.isArray(message.tool_calls) &&
  message.tool_calls.some((call) => !callOf(objectOf(call)).name);

const CALL_NAME = /^function$|(tool|function)[_-]?(call|use)s?$/i;

/** Whether a message has a field or a part that is named like a call, and yet gives no call. */
export function hasUnreadCall(message: Json): boolean {
  if (!isObject(message) || message.role === 'tool') return false;
  const parts = objectsOf(
    [message.content, message.parts, message.blocks, message.items].flatMap((some) => some ?? []),
  );
  const seemsToCall =
    Object.entries(message).some(([key, value]) => CALL_NAME.test(key) && objectsOf([value].flat()).length > 0) ||
    parts.some((part) => CALL_NAME.test(textOf(part.type ?? part.block_type ?? part.content_type) ?? ''));
  return seemsToCall && !readMessages([message]).some(({ toolCalls }) => toolCalls);
}
