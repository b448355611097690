// Turns reviewed failures into test cases. It is safe to run every night, or twice.
//
//   EVALGRAPH_URL=http://127.0.0.1:4000 node promote-nightly.js PROJECT DATASET [--dry-run]
//
// A failure counts once its reviewers have agreed with the judge and one of them has written the right answer as the comment.
import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'dry-run': { type: 'boolean' } } });
const [slug, datasetName] = positionals;
const { EVALGRAPH_URL = 'http://127.0.0.1:4000', EVALGRAPH_API_KEY = '' } = process.env;

async function request(query, variables) {
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${EVALGRAPH_API_KEY}` };
  const reply = await fetch(`${EVALGRAPH_URL}/graphql`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = await reply.json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

const FAILURES = `query ($slug: String!, $datasetName: String!, $after: String) {
  project(slug: $slug) {
    dataset(name: $datasetName) { id version { number } }
    liveInteractions(first: 1000, after: $after, filter: { score: { passed: false, agreed: true } }) {
      nodes { id scores { name passed review { verdict comment } reviews { verdict comment } } }
      pageInfo { hasNextPage endCursor }
    }
  }
}`;
const PROMOTE = `mutation ($input: PromoteLiveInteractionsInput!) {
  promoteLiveInteractions(input: $input) { created unchanged version { number } }
}`;

for (let page = { hasNextPage: true }; page.hasNextPage; ) {
  const { project } = await request(FAILURES, { slug, datasetName, after: page.endCursor });
  if (!project?.dataset) throw new Error(`There is no dataset "${datasetName}" in a project "${slug}".`);
  page = project.liveInteractions.pageInfo;

  const promotions = project.liveInteractions.nodes.flatMap(({ id, scores }) => {
    // `review` is the one that counts. It is null while the reviewers are tied.
    const upheld = scores.filter(({ passed, review }) => passed === false && review?.verdict === 'AGREE');
    for (const { name, review, reviews } of upheld) {
      const answered = [review, ...reviews].find(({ verdict, comment }) => verdict === 'AGREE' && comment);
      if (answered) return { liveInteractionId: id, expectedOutput: answered.comment, tags: [name] };
    }
    return [];
  });
  const { id: datasetId, version } = project.dataset;
  // keepExisting leaves alone the cases that somebody has edited or archived since an earlier night.
  const input = {
    datasetId,
    promotions,
    keepExisting: true,
    expectedVersion: version.number,
    dryRun: values['dry-run'],
  };
  const { promoteLiveInteractions: change } = await request(PROMOTE, { input });
  console.log(`${change.created} new, ${change.unchanged} already there; version ${change.version.number}`);
}
