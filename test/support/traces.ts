import { randomBytes } from 'node:crypto';

const START_MS = Date.now() - 60_000;
const anyValue = (value) =>
  Array.isArray(value)
    ? { arrayValue: { values: value.map(anyValue) } }
    : typeof value === 'object'
      ? { kvlistValue: { values: keyValues(value) } }
      : {
          [{ string: 'stringValue', boolean: 'boolValue' }[typeof value] ??
            (Number.isInteger(value) ? 'intValue' : 'doubleValue')]: value,
        };

export const keyValues = (object) => Object.entries(object).map(([key, value]) => ({ key, value: anyValue(value) }));

export const newTraceId = () => randomBytes(16).toString('hex');
export const spanIdOf = (number) => number.toString(16).padStart(16, '0');

/** An OTLP/JSON span. Ids are small numbers, and times are milliseconds from a minute ago. */
export const span = (traceId, id, parent, attributes = {}, { at = 0, ms = 100, ...fields } = {}) => ({
  traceId,
  spanId: spanIdOf(id),
  parentSpanId: parent ? spanIdOf(parent) : '',
  name: `step ${id}`,
  startTimeUnixNano: `${START_MS + at}000000`,
  endTimeUnixNano: `${START_MS + at + ms}000000`,
  attributes: keyValues(attributes),
  ...fields,
});

export const exportOf = (spans) => JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] });

export const post = ({ api, slug }, body, headers = {}, signal = 'traces') =>
  fetch(`${api.url}/v1/${signal}`, {
    method: 'POST',
    body,
    headers: { 'content-type': 'application/json', 'x-project-slug': slug, ...api.headers, ...headers },
  });

export const send = async (project, ...spans) => (await post(project, exportOf(spans))).json();

/** An OTLP/JSON log record of a span. */
export const logRecord = (traceId, id, eventName, body, { at = 0, ...fields } = {}) => ({
  traceId,
  spanId: spanIdOf(id),
  eventName,
  timeUnixNano: `${START_MS + at}000000`,
  body: anyValue(body),
  ...fields,
});

export async function sendLogs(project, ...logRecords) {
  return (await post(project, JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }), {}, 'logs')).json();
}

export const traceOf = async ({ api, id }, traceId, selection) =>
  (await api.node(id, `trace(traceId: "${traceId}") { ${selection} }`)).trace;
