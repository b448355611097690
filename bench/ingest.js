// OTLP/protobuf from one client, one request at a time: 100 traces of 5 spans, each with about 1 KB of attributes.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import protobuf from 'protobufjs';
import { graphql, onEachDatabase, peerFigure, round, seconds, serving } from './support.js';

const REQUESTS = 40;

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

const exportOf = (traces) => message([1, message([2, message(...Array.from({ length: traces }, traceSpans).flat())])]);

export default async function ingest({ peers }) {
  const peer = await peerFigure(peers, 'ingest');
  return onEachDatabase((place) =>
    serving(place, async ({ url }) => {
      await graphql(url, 'mutation { createProject(input: { name: "bench" }) { id } }');
      const headers = { 'content-type': 'application/x-protobuf', 'x-project-slug': 'bench' };
      const post = async (body) =>
        assert.equal((await fetch(`${url}/v1/traces`, { method: 'POST', headers, body })).status, 200);
      await post(exportOf(10));
      const bodies = Array.from({ length: REQUESTS }, () => exportOf(100));
      const time = await seconds(async () => {
        for (const body of bodies) await post(body);
      });
      const { project } = await graphql(
        url,
        '{ project(slug: "bench") { traces(first: 1) { totalCount nodes { spanCount } } } }',
      );
      assert.deepEqual(project.traces, { totalCount: REQUESTS * 100 + 10, nodes: [{ spanCount: 5 }] });
      const rate = (REQUESTS * 500) / time;
      return { 'spans a second': round(rate, 0), ...(peer && { peer, 'times as fast': round(rate / peer, 1) }) };
    }),
  );
}
