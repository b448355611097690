// OTLP/protobuf from one client, one request at a time, of 100 traces each.
import assert from 'node:assert/strict';
import { exportOf } from './spans.js';
import { graphql, onEachDatabase, peerFigure, round, seconds, serving } from './support.js';

const REQUESTS = 40;

export default async function ingest({ peers }) {
  const mlflow = await peerFigure(peers, 'ingest');
  const phoenix = await peerFigure(peers, 'ingest-phoenix');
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
      return {
        'spans a second': round(rate, 0),
        ...(mlflow && { MLflow: mlflow, 'times MLflow': round(rate / mlflow, 1) }),
        ...(phoenix && { Phoenix: phoenix, 'times Phoenix': round(rate / phoenix, 1) }),
      };
    }),
  );
}
