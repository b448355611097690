// Separates a model's reasoning from its answer. Outputs are stored as they came, and split when they are read.
import { isObject, type Json, type JsonObject } from './json.ts';
import { splitTags } from './reasoning-tags.ts';

interface Split {
  answer: Json;
  thoughts: string[];
}

const REASONING_TYPES = new Set<Json | undefined>(['reasoning', 'reasoning_text', 'thinking', 'redacted_thinking']);
const TEXT_TYPES = new Set<Json | undefined>(['text', 'output_text', undefined]);
/** Where providers put reasoning in a message, beside its content. */
const REASONING_FIELDS = ['reasoning_content', 'reasoning', 'thinking', 'reasoning_details'];
/** Where a reasoning part keeps its text, which may be a list of further parts. */
const TEXT_FIELDS = ['text', 'thinking', 'reasoning', 'summary', 'content', 'reasoningContent', 'reasoningText'];
const DEEPEST_TEXT = 4;

const isReasoningPart = (part: JsonObject): boolean =>
  REASONING_TYPES.has(part.type) || part.thought === true || isObject(part.reasoningContent);

function textsIn(value: Json | undefined, depth = 0): string[] {
  if (typeof value === 'string') return [value];
  if (depth >= DEEPEST_TEXT) return [];
  if (Array.isArray(value)) return value.flatMap((entry) => textsIn(entry, depth + 1));
  return isObject(value) ? TEXT_FIELDS.flatMap((field) => textsIn(value[field], depth + 1)) : [];
}

/** Undefined for any other part, such as a tool call. */
function textOfPart(part: JsonObject): string | undefined {
  if (part.type === 'message' && Array.isArray(part.content)) return textsIn(part.content).join('');
  const text = part.type === 'text' ? (part.text ?? part.content) : part.text;
  return TEXT_TYPES.has(part.type) && typeof text === 'string' ? text : undefined;
}

function splitPart(part: JsonObject): { answer?: JsonObject; thoughts: string[] } {
  if (isReasoningPart(part)) return { thoughts: textsIn(part) };
  const split = TEXT_TYPES.has(part.type) && typeof part.text === 'string' ? splitTags(part.text) : undefined;
  return split ? { ...split, answer: { ...part, text: split.answer } } : { answer: part, thoughts: [] };
}

/** What is left of a content array becomes one text if it is all text. */
function splitParts(parts: JsonObject[]): Split | undefined {
  const splits = parts.map(splitPart);
  if (splits.every(({ answer }, at) => answer === parts[at])) return undefined;
  const rest = splits.flatMap(({ answer }) => (answer ? [answer] : []));
  const texts = rest.map(textOfPart);
  return {
    answer: texts.includes(undefined) ? rest : texts.join(''),
    thoughts: splits.flatMap(({ thoughts }) => thoughts),
  };
}

function splitContent(content: Json | undefined): Split | undefined {
  if (typeof content === 'string') return isJsonText(content) ? undefined : splitTags(content);
  return Array.isArray(content) && content.every(isObject) ? splitParts(content) : undefined;
}

/** Tags inside a JSON document belong to its values, and cutting them out would break it. */
function isJsonText(text: string): boolean {
  if (!/^\s*[{["]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** A message stays a message. Any other object is a structured answer, even if it has a field named "reasoning". */
function splitMessage(message: JsonObject): Split | undefined {
  if (message.role !== 'assistant') return undefined;
  const fields = REASONING_FIELDS.filter((field) => message[field] != null);
  const content = splitContent(message.content);
  if (fields.length === 0 && !content) return undefined;
  const rest = Object.fromEntries(Object.entries(message).filter(([field]) => !fields.includes(field)));
  // OpenRouter gives the same reasoning in two fields.
  const beside = new Set(fields.flatMap((field) => textsIn(message[field])));
  return {
    answer: content ? { ...rest, content: content.answer } : rest,
    thoughts: [...beside, ...(content?.thoughts ?? [])],
  };
}

function splitConversation(messages: JsonObject[]): Split | undefined {
  const splits = messages.map(splitMessage);
  if (!splits.some(Boolean)) return undefined;
  return {
    answer: messages.map((message, at) => splits[at]?.answer ?? message),
    thoughts: splits.flatMap((split) => split?.thoughts ?? []),
  };
}

function splitValue(output: Json | undefined): Split | undefined {
  if (isObject(output)) return splitMessage(output);
  if (Array.isArray(output) && output.every(isObject) && output.every(({ role }) => typeof role === 'string'))
    return splitConversation(output);
  return splitContent(output);
}

/**
 * The answer, the reasoning, and the output as it was recorded if that differs from the answer.
 * Reasoning that a provider returns apart from the answer is recorded as text in the output's `metadata.reasoning`.
 */
export function splitReasoning(
  recorded: Json | undefined,
  metadata?: JsonObject | null,
): { output?: Json; reasoning?: string; rawOutput?: Json } {
  const output = recorded ?? undefined;
  const split = splitValue(output);
  const apart = typeof metadata?.reasoning === 'string' ? [metadata.reasoning] : [];
  const thoughts = [...apart, ...(split?.thoughts ?? [])].map((thought) => thought.trim()).filter(Boolean);
  return {
    output: split ? split.answer : output,
    ...(thoughts.length > 0 && { reasoning: thoughts.join('\n\n') }),
    ...(split && { rawOutput: output }),
  };
}
