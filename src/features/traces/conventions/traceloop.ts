// Traceloop's OpenLLMetry: its decorators, and its instrumentation of LangChain. Its model calls are GenAI spans.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { asName } from '../../../formats/messages/values.ts';
import { decoded, hasOnlyKeys } from './attributes.ts';
import { type Convention, kindAt, USUAL_KINDS } from './convention.ts';
import { operationKind } from './genai.ts';

const entityKind = kindAt('traceloop.span.kind', USUAL_KINDS);
const requestKind = kindAt('llm.request.type', USUAL_KINDS);

/** What a decorated function was called with. */
function callArguments(args: Json[], kwargs: JsonObject, isTool: boolean): Json {
  if (args.length === 0) return kwargs;
  if (args.length === 1 && Object.keys(kwargs).length === 0) return args[0] as Json;
  // Positional arguments have no names, but the only text among them is what was asked.
  const [text, ...others] = args.filter((arg) => typeof arg === 'string');
  if (isTool || text === undefined || others.length > 0) return { args, kwargs };
  return { input: text, ...kwargs, ...(args.length > 1 && { args }) };
}

function inputOf(value: JsonObject, isTool: boolean): Json | undefined {
  const { args, kwargs } = value;
  if (!isObject(kwargs)) return value;
  if (Array.isArray(args) && hasOnlyKeys(value, 'args', 'kwargs')) return callArguments(args, kwargs, isTool);
  // These are the arguments of LangChain's callbacks, for a chain, a tool and a retriever.
  return 'tags' in value ? (value.inputs ?? value.input_str ?? value.query ?? value) : value;
}

function outputOf(value: JsonObject): Json | undefined {
  const fromCallback = isObject(value.kwargs) && hasOnlyKeys(value, 'outputs', 'output', 'kwargs');
  return fromCallback ? (value.outputs ?? value.output) : value;
}

export const traceloop: Convention = {
  keys: {
    input: ['traceloop.entity.input'],
    output: ['traceloop.entity.output'],
    toolCallId: ['traceloop.association.properties.lc_tool_call_id'],
  },
  prefixes: { usage: ['llm.usage'], metadata: ['traceloop.association.properties'] },
  kind(attributes) {
    const kind = entityKind(attributes);
    if (kind === 'CHAIN' && asName(attributes['traceloop.entity.name'])?.endsWith('PromptTemplate')) return 'PROMPT';
    return operationKind(attributes) ?? requestKind(attributes) ?? kind;
  },
  value(attributes, side) {
    const value = decoded(attributes[`traceloop.entity.${side}`]);
    if (!isObject(value)) return value;
    return side === 'input' ? inputOf(value, entityKind(attributes) === 'TOOL') : outputOf(value);
  },
};
