// The fields of OTLP that are read or written here, by their numbers in opentelemetry-proto.

import protobuf from 'protobufjs';
import { limitExceeded } from '../../../base/errors.ts';

// Spans stay bytes at first, so that a broken one costs no other and their number is known before they are decoded.
const { root } = protobuf.parse(`
  syntax = "proto3";
  message Request { repeated ResourceSpans resourceSpans = 1; }
  message ResourceSpans { Resource resource = 1; repeated ScopeSpans scopeSpans = 2; }
  message Resource { repeated KeyValue attributes = 1; }
  message ScopeSpans { repeated bytes spans = 2; }
  message Span {
    bytes traceId = 1; bytes spanId = 2; bytes parentSpanId = 4; string name = 5;
    fixed64 startTimeUnixNano = 7; fixed64 endTimeUnixNano = 8;
    repeated KeyValue attributes = 9; repeated Event events = 11; SpanStatus status = 15;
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
  message Status { int32 code = 1; string message = 2; }
`);

const DECODED = { Request: root.lookupType('Request'), Span: root.lookupType('Span') };

/** Two bytes can become an object, so the bytes of a request do not bound its memory. An attribute takes three fields. */
const MAX_FIELDS = 2_000_000;

/** Decodes the messages of one request, within one allowance. */
export function messageDecoder(): (type: 'Request' | 'Span', bytes: Uint8Array) => unknown {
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
  limitExceeded('The request has too many attributes and events. Send fewer spans at once.');

export function encodeMessage(type: 'Response' | 'Status', value: object): Uint8Array {
  const message = root.lookupType(type);
  return message.encode(message.fromObject(value)).finish();
}
