// The spans that every tool is sent: OTLP/protobuf traces of 5 spans, each with about 1 KB of attributes.
import { randomBytes } from 'node:crypto';
import protobuf from 'protobufjs';

const message = (...fields) => {
  const writer = protobuf.Writer.create();
  for (const [number, bytes] of fields) writer.uint32(number * 8 + 2).bytes(Buffer.from(bytes));
  return writer.finish();
};
const attribute = (key, value) => [
  9,
  message([1, key], [2, typeof value === 'string' ? message([1, value]) : [24, value]]),
];

function traceSpans() {
  const [traceId, root, now] = [randomBytes(16), randomBytes(8), Date.now() * 1e6];
  const times = protobuf.Writer.create()
    .uint32(57)
    .fixed64(now)
    .uint32(65)
    .fixed64(now + 1e8)
    .finish();
  return Array.from({ length: 5 }, (_, at) => {
    const text = () => randomBytes(250).toString('hex');
    const values = {
      'gen_ai.request.model': 'mock',
      'input.value': text(),
      'output.value': text(),
      'gen_ai.usage.input_tokens': 125,
      'gen_ai.usage.output_tokens': 125,
    };
    const ids = [
      [1, traceId],
      [2, at ? randomBytes(8) : root],
      [4, at ? root : ''],
      [5, `step-${at}`],
    ];
    return [2, Buffer.concat([message(...ids, ...Object.entries(values).map((entry) => attribute(...entry))), times])];
  });
}

export const exportOf = (traces) =>
  message([1, message([2, message(...Array.from({ length: traces }, traceSpans).flat())])]);
