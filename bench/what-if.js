// Re-ranking a stored arena of ten mock models, at two sizes.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { graphql, median, onServer, round, seconds, serving, writeJsonLines } from './support.js';

const models = Array.from({ length: 10 }, (_, at) => ({
  model: `mock:m${at}`,
  params: { mode: 'flaky', accuracy: 50 + 5 * at, latency_ms: 100 * at },
}));
const WHAT_IF = `query ($id: ID!) { node(id: $id) { ... on Arena {
  ranking(weights: [{ name: "accuracy", value: 1 }, { name: "latency", value: 1 }]) { standings { key composite rankRange { best worst } } } } } }`;

export default () =>
  onServer((place) =>
    serving(place, async ({ url }) => {
      const [ids, row] = [{}, {}];
      for (const cases of [100, 10_000]) {
        await writeFile(
          join(place.folder, 'config.yaml'),
          JSON.stringify({ project: `of ${cases}`, models, run: { concurrency: 64 }, output: { formats: [] } }),
        );
        await writeJsonLines(
          join(place.folder, 'tests.jsonl'),
          Array.from({ length: cases }, (_, at) => ({ input: `Case ${at}`, reference: 'yes' })),
        );
        ids[cases] = (await place.evalgraph('arena', 'run', '--url', url)).id;
      }
      for (const [cases, id] of Object.entries(ids)) {
        const times = [];
        for (let nth = 0; nth < 200; nth++) times.push(await seconds(() => graphql(url, WHAT_IF, { id })));
        row[`${cases} cases, ms`] = round(1000 * median(times));
      }
      return row;
    }),
  );
