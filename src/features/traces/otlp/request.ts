// The envelope that exports of spans and of logs share: resources, their scopes, and the records in those.
import { badInput, ExpectedError, limitExceeded, messageOf } from '../../../base/errors.ts';
import type { JsonObject } from '../../../base/json.ts';
import { holdsTooManyValues } from '../../../base/json-size.ts';
import { messageDecoder, tooManyValues } from './protobuf.ts';
import { attributesOf, type Fields, fieldsOf, listOf, textOf } from './values.ts';

const MAX_RECORDS_PER_REQUEST = 50_000;
const MAX_JSON_OBJECTS = 2_000_000;
/** Each span is stored with its resource, so a large one that many share would multiply a request. */
const MAX_RESOURCE_CHARACTERS = 256 * 2 ** 20;

const SIGNALS = {
  trace: {
    request: 'Request',
    resources: 'resourceSpans',
    scopes: 'scopeSpans',
    records: 'spans',
    record: 'Span',
    noun: 'spans',
  },
  log: {
    request: 'LogsRequest',
    resources: 'resourceLogs',
    scopes: 'scopeLogs',
    records: 'logRecords',
    record: 'LogRecord',
    noun: 'log records',
  },
} as const;
type Signal = keyof typeof SIGNALS;

/** The service and the library that sent a record. */
export type Sender = { resource: JsonObject; scope?: string };

export interface Export<Entry> {
  records: Entry[];
  /** Why each of the others was left out. */
  rejections: string[];
}

function parseJson(body: Uint8Array): unknown {
  let objects = 0;
  for (let at = body.indexOf(0x7b); at >= 0; at = body.indexOf(0x7b, at + 1))
    if (++objects > MAX_JSON_OBJECTS) throw tooManyValues();
  const text = new TextDecoder().decode(body);
  if (holdsTooManyValues(text)) throw tooManyValues();
  return JSON.parse(text || '{}');
}

function groupsOf(
  signal: Signal,
  body: Uint8Array,
  json: boolean,
  decodeMessage: ReturnType<typeof messageDecoder>,
): { place: string; sender: Sender; records: unknown[] }[] {
  const { request: type, resources, scopes, records } = SIGNALS[signal];
  try {
    const request: unknown = json ? parseJson(body) : decodeMessage(type, body);
    if (Array.isArray(request) || request !== fieldsOf(request)) throw new Error('it must be an object');
    const keys = json ? Object.keys(fieldsOf(request)) : [];
    if (keys.some((key) => key.startsWith('resource_')))
      throw new Error(`its keys must be in lowerCamelCase, as in ${resources}`);
    const foreign = keys.find((key) => key.startsWith('resource'));
    if (foreign && !keys.includes(resources))
      throw new Error(`it has ${foreign.slice(0, 30)} in place of ${resources}`);
    return listOf(fieldsOf(request)[resources], resources).flatMap((entry, r) => {
      const resource = attributesOf(fieldsOf(fieldsOf(entry).resource).attributes);
      return listOf(fieldsOf(entry)[scopes], scopes)
        .map(fieldsOf)
        .map((group, s) => ({
          place: `${resources}[${r}].${scopes}[${s}].${records}`,
          sender: { resource, scope: textOf(fieldsOf(group.scope).name) || undefined },
          records: listOf(group[records], records),
        }));
    });
  } catch (error) {
    if (error instanceof ExpectedError) throw error;
    throw badInput(`The body is not an OTLP ${signal} export in ${json ? 'JSON' : 'protobuf'}: ${messageOf(error)}.`);
  }
}

/** `read` throws for a malformed record, and returns undefined for one that is of no use here. */
export function decodeRequest<Entry>(
  signal: Signal,
  body: Uint8Array,
  json: boolean,
  read: (record: Fields, sender: Sender) => Entry | undefined,
): Export<Entry> {
  const { record: type, noun } = SIGNALS[signal];
  const decodeMessage = messageDecoder();
  const groups = groupsOf(signal, body, json, decodeMessage);
  const count = groups.reduce((sum, { records }) => sum + records.length, 0);
  if (count > MAX_RECORDS_PER_REQUEST)
    throw limitExceeded(`The request has ${count} ${noun}. Send at most ${MAX_RECORDS_PER_REQUEST} at once.`);
  const decoded: Export<Entry> = { records: [], rejections: [] };
  let resourceCharacters = 0;
  for (const { place, sender, records } of groups) {
    resourceCharacters += records.length && JSON.stringify(sender.resource).length * records.length;
    if (resourceCharacters > MAX_RESOURCE_CHARACTERS)
      throw limitExceeded(`The resource attributes are too large for this many ${noun}. Send fewer at once.`);
    for (const [at, record] of records.entries()) {
      try {
        const entry = read(fieldsOf(record instanceof Uint8Array ? decodeMessage(type, record) : record), sender);
        if (entry) decoded.records.push(entry);
      } catch (error) {
        if (error instanceof ExpectedError) throw error;
        decoded.rejections.push(`${place}[${at}]: ${messageOf(error)}.`);
      }
    }
  }
  return decoded;
}
