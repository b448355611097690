import { readFileSync } from 'node:fs';
import { DATASET } from './project.js';
import { example } from './server.js';
import { sentencesOf } from './simulated-model.js';

/** Makes the dataset's second version: a picture on one case, one case archived, and three from production. */
export async function curate({ client, read }) {
  const { dataset: known, liveInteractions } = await read(`
    dataset(name: "${DATASET}") { version { number item(key: "broken-zip") { key input expectedOutput metadata } } }
    liveInteractions(first: 3, filter: { score: { name: "groundedness", passed: false } }) {
      nodes { id answer documents { documentId } }
    }
  `);
  if (known.version.number > 1) return;

  const dataset = await client.dataset(DATASET);
  const { referenceString } = await client.uploadMedia(readFileSync(example('broken-zip.svg')), 'image/svg+xml');
  const { item } = known.version;
  await dataset.upsert([{ ...item, metadata: { ...item.metadata, picture: referenceString } }]);
  await dataset.archive(['largest-jacket']);
  await dataset.promoteLiveInteractions(
    liveInteractions.nodes.map(({ id, answer, documents }) => ({
      liveInteractionId: id,
      expectedOutput: sentencesOf(answer)[0],
      expectedDocIds: [documents[0].documentId],
      tags: ['simulated-traffic'],
    })),
    // The example's bot answers one question at a time.
    { withHistory: false },
  );
}
