// The fields of OTLP that are read or written here, by their numbers in opentelemetry-proto.

import protobuf from 'protobufjs';
import { limitExceeded } from '../../../base/errors.ts';

// Spans stay bytes at first, so that a broken one costs no other and their number is known before they are decoded.
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { Scope scope = 1; repeated bytes spans = 2; }
  message Scope { string name = 1; }
  message Span {
    bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5;
    fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; repeated Link links = 13; SpanStatus status = 15;
  }
  message Link { bytes traceId = 1; bytes spanId = 2; repeated KeyValue attributes = 4; }
  message LogsRequest { repeated ResourceLogs resourceLogs = 1; }
  message ResourceLogs { repeated ScopeLogs scopeLogs = 2; }
  message ScopeLogs { repeated bytes logRecords = 2; }
  message LogRecord {
    fixed64 timeUnixNano = 1; AnyValue body = 5; repeated KeyValue attributes = 6; bytes traceId = 9; bytes spanId = 10;
    fixed64 observedTimeUnixNano = 11; string eventName = 12;
  }
  message Event { fixed64 timeUnixNano = 1; string name = 2; repeated KeyValue attributes = 3; }
  message SpanStatus { string message = 2; int32 code = 3; }
  message KeyValue { string key = 1; AnyValue value = 2; }
  message AnyValue {
    oneof value {
      string stringValue = 1; bool boolValue = 2; int64 intValue = 3; double doubleValue = 4;
      ArrayValue arrayValue = 5; KeyValueList kvlistValue = 6; bytes bytesValue = 7;
    }
  }
  message ArrayValue { repeated AnyValue values = 1; }
  message KeyValueList { repeated KeyValue values = 1; }
  message Response { PartialSuccess partialSuccess = 1; }
  message PartialSuccess { int64 rejectedSpans = 1; string errorMessage = 2; }
  message LogsResponse { LogsPartialSuccess partialSuccess = 1; }
  message LogsPartialSuccess { int64 rejectedLogRecords = 1; string errorMessage = 2; }
  message Status { int32 code = 1; string message = 2; }
`);

const DECODED = {
  Request: root.lookupType('Request'),
  Span: root.lookupType('Span'),
  LogsRequest: root.lookupType('LogsRequest'),
  LogRecord: root.lookupType('LogRecord'),
};

/** Two bytes can become an object, so the bytes of a request do not bound its memory. An attribute takes three fields. */
const MAX_FIELDS = 2_000_000;

/** Decodes the messages of one request, within one allowance. */
export function messageDecoder(): (type: keyof typeof DECODED, bytes: Uint8Array) => unknown {
  let fields = 0;
  return (type, bytes) => {
    const reader = protobuf.Reader.create(bytes);
    const { tag } = reader;
    reader.tag = () => {
      if (++fields > MAX_FIELDS) throw tooManyValues();
      return tag.call(reader);
    };
    return DECODED[type].decode(reader);
  };
}

/** A decoded 64-bit number. Its own way to become text is several times slower than a bigint's. */
export const longOf = (value: unknown): bigint | undefined =>
  value instanceof protobuf.util.Long ? (value as protobuf.Long & { toBigInt(): bigint }).toBigInt() : undefined;

export const tooManyValues = (): Error =>
  limitExceeded('The request has too many attributes and events. Send fewer at once.');

export type Reply = 'Response' | 'LogsResponse' | 'Status';

export function encodeMessage(type: Reply, value: object): Uint8Array {
  const message = root.lookupType(type);
  return message.encode(message.fromObject(value)).finish();
}
