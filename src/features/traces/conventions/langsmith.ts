// LangSmith's OpenTelemetry export. It keeps a run's inputs and outputs in gen_ai.prompt and gen_ai.completion.
import { isObject } from '../../../base/json.ts';
import { parsed } from '../../../formats/messages/values.ts';
import { hasOnlyKeys } from './attributes.ts';
import { type Convention, kindAt, USUAL_KINDS } from './convention.ts';

export const langSmith: Convention = {
  keys: {
    model: ['langsmith.metadata.ls_model_name'],
    vendor: ['langsmith.metadata.ls_provider'],
    usage: ['langsmith.metadata.usage_metadata'],
    tags: ['langsmith.span.tags'],
    toolCallId: ['langsmith.metadata.lc_tool_call_id'],
  },
  prefixes: { metadata: ['langsmith.metadata'] },
  // Its gen_ai.operation.name calls a prompt template "chat", and a retriever "embeddings".
  kind: kindAt('langsmith.span.kind', USUAL_KINDS),
  value(attributes, side) {
    if (!('langsmith.span.kind' in attributes)) return undefined;
    const value = parsed(attributes[side === 'input' ? 'gen_ai.prompt' : 'gen_ai.completion']);
    if (!isObject(value)) return value;
    // It makes an object of any other value, as { input } or { output }. A tool may really have that one argument.
    if (side === 'input' && attributes['langsmith.span.kind'] === 'tool') return value;
    const wrapper = [side, `${side}s`].find((key) => key in value && hasOnlyKeys(value, key));
    return wrapper ? value[wrapper] : value;
  },
};
