// Entries that agents keep in their histories and no model is sent as they are, rewritten as ordinary messages.
import { isObject, type Json, type JsonObject } from '../../base/json.ts';
import { errorOf, objectsOf, textOf } from '../responses/fields.ts';
import { withPlainCalls } from './listed-calls.ts';

const asking = (id: Json | undefined, name: Json | undefined, given: Json | undefined): JsonObject => ({
  role: 'assistant',
  tool_calls: [{ id: id ?? null, name: name ?? null, arguments: given ?? null }],
});

const answering = (id: Json | undefined, content: Json | undefined, failed: boolean): JsonObject => ({
  role: 'tool',
  tool_call_id: id ?? null,
  content: content ?? '',
  failed,
});

/** Items of OpenAI's Responses API in which nothing is said or done. */
const BOOKKEEPING =
  /^(mcp_list_tools|mcp_approval_re(quest|sponse)|compaction(_trigger)?|additional_tools|configuration_update|reasoning_deadline|current_time_reminder)$/;
const ITEM_FIELDS = ['type', 'id', 'call_id', 'status', 'error', 'output', 'outputs', 'result', 'results'];

/** A built-in tool has no name but its item's type, and the provider may put the result in the same item. */
function fromBuiltInCall(item: JsonObject, type: string): JsonObject[] {
  const id = item.call_id ?? item.id;
  const others = Object.entries(item).filter(([field, value]) => value !== null && !ITEM_FIELDS.includes(field));
  const given = item.arguments ?? objectsOf([item.action ?? item.operation ?? null])[0] ?? Object.fromEntries(others);
  const call = asking(id, item.name ?? type.replace(/_call$/, ''), given);
  // An image is no text to read.
  const result = type === 'image_generation_call' ? undefined : (item.output ?? item.outputs ?? item.results);
  const error = errorOf(item.error);
  const failed = error !== undefined || item.status === 'failed';
  return failed || result != null ? [call, answering(id, error ?? result, failed)] : [call];
}

function fromResponsesItem(item: JsonObject): JsonObject[] | undefined {
  const type = textOf(item.type) ?? '';
  if (BOOKKEEPING.test(type)) return [];
  // OpenAI's Agents SDK for JavaScript has spellings of its own.
  if (type === 'function_call' && item.callId) return [asking(item.callId, item.name, item.arguments)];
  if (type === 'function_call_result')
    return [answering(item.callId, (isObject(item.output) && item.output.text) || item.output, false)];
  if (item.role != null || type === 'function_call') return undefined;
  // A custom tool takes free text, which must not pass for arguments that failed to parse.
  if (type === 'custom_tool_call') return [asking(item.call_id, item.name, { input: item.input ?? '' })];
  if (type.endsWith('_call') || type === 'program') return fromBuiltInCall(item, type);
  if (!type.endsWith('_output')) return undefined;
  return [answering(item.call_id ?? item.id, item.output ?? item.result ?? item.tools, item.status === 'failed')];
}

function fromPydanticPart(part: JsonObject): JsonObject[] {
  const { part_kind: kind, content = '', tool_call_id: id, tool_name: name, outcome } = part;
  if (kind === 'system-prompt') return [{ role: 'system', content }];
  if (kind === 'user-prompt') return [{ role: 'user', content }];
  if (kind === 'text') return [{ role: 'assistant', content }];
  if (kind === 'thinking') return [{ role: 'assistant', content: '', reasoning: content }];
  const isAnswer = typeof name === 'string' && isOutputTool(name);
  if (kind === 'tool-call' || kind === 'builtin-tool-call')
    return [isAnswer ? { role: 'assistant', content: part.args ?? '' } : asking(id, name, part.args ?? {})];
  if (isAnswer || !name || !/tool-return$|^retry-prompt$/.test(String(kind))) return [];
  return [answering(id, content, kind === 'retry-prompt' || (outcome ?? 'success') !== 'success')];
}

/** Pydantic AI has the model give a structured answer as a call of this tool. */
export const isOutputTool = (name: string): boolean => /^final_result(_|$)/.test(name);

const isUiCall = ({ type, state }: JsonObject): boolean =>
  typeof state === 'string' && (type === 'dynamic-tool' || String(type).startsWith('tool-'));

/** In the AI SDK's UI messages, one part holds both a call and its result. */
function fromUiPart(part: JsonObject): JsonObject[] {
  if (!isUiCall(part)) return [{ role: 'assistant', parts: [part] }];
  const { type, toolCallId: id, state, output, errorText } = part;
  const call = asking(id, part.toolName ?? String(type).slice('tool-'.length), part.input ?? part.rawInput);
  if (!String(state).startsWith('output-')) return [call];
  return [call, answering(id, errorText ?? output, state !== 'output-available')];
}

/** Version 4 of the AI SDK nests a call in its part, or lists it beside the text. Its `content` repeats its parts. */
function uiPartsOf({ content, parts, toolInvocations }: JsonObject): JsonObject[] {
  const listed = objectsOf(toolInvocations).map((toolInvocation) => ({ toolInvocation }));
  const text = listed.length > 0 && content ? [{ type: 'text', text: content }] : [];
  const given: JsonObject[] = Array.isArray(parts) ? objectsOf(parts) : [...listed, ...text];
  return given.map((part) => {
    if (!isObject(part.toolInvocation)) return part;
    const { state, args = null, result = null, ...call } = part.toolInvocation;
    const ended = state === 'result' ? 'output-available' : 'input-available';
    return { ...call, type: 'dynamic-tool', state: ended, input: args, output: result };
  });
}

/** The messages that an entry stands for. Most entries are a message already, and are given back as they are. */
export function asPlainMessages(entry: Json): Json[] {
  if (!isObject(entry)) return [entry];
  const parts = objectsOf(entry.parts);
  if ((entry.kind === 'request' || entry.kind === 'response') && Array.isArray(entry.parts))
    return parts.flatMap(fromPydanticPart);
  const uiParts = uiPartsOf(entry);
  if (uiParts.some(isUiCall)) return uiParts.flatMap(fromUiPart);
  if (typeof entry.content === 'string' && parts.some(({ type }) => type === 'text'))
    return [{ ...entry, content: null }];
  return fromResponsesItem(entry) ?? [withPlainCalls(entry)];
}
