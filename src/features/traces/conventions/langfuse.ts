// What Langfuse's SDKs write.
import { asName, parsed } from '../../../formats/messages/values.ts';
import { type Convention, kindAt, USUAL_KINDS } from './convention.ts';

export const langfuse: Convention = {
  keys: {
    input: ['langfuse.observation.input', 'langfuse.trace.input'],
    output: ['langfuse.observation.output', 'langfuse.trace.output'],
    model: ['langfuse.observation.model.name'],
    usage: ['langfuse.observation.usage_details'],
    costUsd: ['langfuse.observation.cost_details'],
    userId: ['langfuse.user.id'],
    sessionId: ['langfuse.session.id'],
    environment: ['langfuse.environment'],
    release: ['langfuse.release'],
    traceName: ['langfuse.trace.name'],
    tags: ['langfuse.trace.tags'],
    metadata: ['langfuse.trace.metadata'],
  },
  prefixes: { metadata: ['langfuse.trace.metadata'] },
  kind: kindAt('langfuse.observation.type', USUAL_KINDS),
  // The JavaScript SDK sets the span's status only when it catches an exception itself.
  failure: (attributes) =>
    attributes['langfuse.observation.level'] === 'ERROR'
      ? { message: asName(attributes['langfuse.observation.status_message']) }
      : undefined,
  value: (attributes, side) =>
    parsed(attributes[`langfuse.observation.${side}`] ?? attributes[`langfuse.trace.${side}`]),
};
