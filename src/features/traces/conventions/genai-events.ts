// GenAI content that comes as events, on the span or as log records, and not in the span's attributes.
import { isObject, type Json, type JsonObject } from '../../../base/json.ts';
import { asList, asName, asObject, parsed } from '../../../formats/messages/values.ts';
import type { SpanEvent } from '../otlp/decode.ts';
import { asAmount } from './attributes.ts';
import type { Side } from './convention.ts';

type Event = Pick<SpanEvent, 'name' | 'attributes' | 'logId'>;

/** The part of a span that its content is read from. */
export type Recorded = { attributes: JsonObject; events?: Event[] };

const MESSAGE_EVENT = /^gen_ai\.(system|developer|user|assistant|tool)\.message$/;
/** These hold the attributes that the span would otherwise have. */
const DETAIL_EVENTS = [
  'gen_ai.client.inference.operation.details',
  'gen_ai.content.prompt',
  'gen_ai.content.completion',
];

export const isGenAiEvent = (name: string): boolean => name.startsWith('gen_ai.');

/** A log record has a body. A span event has none, so tracers put it in one attribute or spread it over several. */
function bodyOf({ attributes }: Event): JsonObject {
  const body = attributes.body ?? attributes['gen_ai.event.content'];
  if (body == null) return attributes;
  const fields = parsed(body);
  return isObject(fields) ? { ...attributes, ...fields } : { ...attributes, content: body };
}

function choiceOf(body: JsonObject): JsonObject {
  const message = parsed(body.message);
  if (isObject(message)) return { role: 'assistant', tool_calls: body.tool_calls ?? null, ...message };
  return { role: 'assistant', content: body.message ?? body.content ?? null, tool_calls: body.tool_calls ?? null };
}

/** With content capture off, the events are still sent, with nothing in them. */
const saysAnything = ({ content, parts, tool_calls }: JsonObject): boolean =>
  (content ?? parts) != null || asList(tool_calls).length > 0;

/** The messages of the convention that has an event for each. */
function messagesInEvents(events: Event[], side: Side): Json[] {
  if (side === 'output') {
    const choices = events.filter(({ name }) => name === 'gen_ai.choice').map(bodyOf);
    const inOrder = choices.toSorted((a, b) => (asAmount(a.index) ?? 0) - (asAmount(b.index) ?? 0));
    return inOrder.map(choiceOf).filter(saysAnything);
  }
  return events.flatMap((event) => {
    const [, role] = MESSAGE_EVENT.exec(event.name) ?? [];
    if (!role) return [];
    const body = bodyOf(event);
    const message = {
      role,
      ...(role === 'tool' && { tool_call_id: body.id ?? null }),
      ...body,
      ...asObject(body.message),
    };
    return saysAnything(message) ? [message] : [];
  });
}

/** The first version of Pydantic AI's format lists the events in one attribute. */
const eventsInAttribute = (attributes: JsonObject): Event[] =>
  asList(attributes.events)
    .map(asObject)
    .map((event) => ({ name: asName(event['event.name']) ?? '', attributes: event }));

/** A span's attributes, with what its events say where the attributes are silent. */
export function attributesWithEvents({ attributes, events: own = [] }: Recorded): JsonObject {
  const events = attributes.events === undefined ? own : [...own, ...eventsInAttribute(attributes)];
  if (!events.some(({ name }) => isGenAiEvent(name))) return attributes;
  const details = events.filter(({ name }) => DETAIL_EVENTS.includes(name));
  const said = details.flatMap((event) => Object.entries(bodyOf(event)));
  for (const side of ['input', 'output'] as const) {
    // A tracer that sends its messages both ways must not have them read twice.
    const onSpan = messagesInEvents(
      events.filter(({ logId }) => !logId),
      side,
    );
    const messages = onSpan.length > 0 ? onSpan : messagesInEvents(events, side);
    if (messages.length > 0) said.unshift([`gen_ai.${side}.messages`, messages]);
  }
  return { ...Object.fromEntries(said), ...attributes };
}
