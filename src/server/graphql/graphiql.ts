/** The tabs that GraphiQL opens with. A test runs each against the schema. */
export const EXAMPLE_OPERATIONS = [
  `# Start here: run this, then copy an id into the other tabs' variables.
# If the server needs a key, add {"Authorization": "Bearer KEY"} under Headers.
query Overview {
  projects {
    nodes {
      id
      slug
      datasets { nodes { id name version { number itemCount } } }
      evaluators { nodes { id name } }
      experiments(first: 10) {
        nodes { id name status runs { id name summary { mean errors } } }
      }
    }
  }
}`,
  `query Compare($candidate: ID!, $baseline: ID!) {
  node(id: $candidate) {
    ... on Experiment {
      comparison(baselineId: $baseline) {
        headline
        metrics {
          name
          status
          delta
          interval { low high }
          items(first: 3, change: WORSE) {
            nodes { item { key input } candidateResults { explanation output { output } } }
          }
        }
      }
    }
  }
}`,
  `query Gate($candidate: ID!, $baseline: ID!) {
  node(id: $candidate) {
    ... on Experiment {
      releaseCheck(policy: "regression: {}", baselineId: $baseline) {
        passed
        checks { name status reason }
      }
    }
  }
}`,
  `query EvaluatorKinds {
  evaluatorKinds { kind description configSchema }
  pluginProblems { file message }
}`,
  `mutation Score($experiment: ID!, $evaluator: ID!) {
  startScoring(input: { experimentId: $experiment, evaluatorIds: [$evaluator] }) { id }
}`,
  `subscription Progress($scoring: ID!) {
  scoringProgress(id: $scoring) { status done total }
}`,
];

function tabFor(query: string): { query: string; variables?: string } {
  const names = [...new Set(query.match(/(?<=\$)\w+/g))];
  const variables = JSON.stringify(Object.fromEntries(names.map((name) => [name, 'paste an id here'])), null, 2);
  return names.length > 0 ? { query, variables } : { query };
}

const LINKED_VARIABLES = 'the variables of the link';

/**
 * The whole application is in the page, so it works offline. It is large, and loaded only when asked for.
 * A link may give `query` and `variables`. The browser reads both, so nothing of the request is put in the page.
 */
export async function graphiqlPage({ searchParams }: URL): Promise<string> {
  const { renderGraphiQL } = await import('@graphql-yoga/render-graphiql');
  const opening = searchParams.has('query')
    ? { variables: LINKED_VARIABLES }
    : { defaultTabs: EXAMPLE_OPERATIONS.map(tabFor) };
  return renderGraphiQL({
    title: 'Evalgraph',
    endpoint: '/graphql',
    subscriptionsProtocol: 'SSE',
    defaultQuery: EXAMPLE_OPERATIONS[0],
    ...opening,
  }).replace(JSON.stringify(LINKED_VARIABLES), "new URLSearchParams(location.search).get('variables') ?? ''");
}
