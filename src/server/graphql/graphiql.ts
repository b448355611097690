/** The tabs that GraphiQL opens with. A test runs each against the schema. */
export const EXAMPLE_OPERATIONS = [
  `# Start here: run this, then copy an id into the other tabs' variables.
# If the server is closed, sign in to the dashboard first. This page uses that session.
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
 * It runs before GraphiQL does. Earlier releases let GraphiQL keep headers, and so keys, with its tabs and its history.
 * The dashboard announces a sign-out, and this page then leaves, with whatever it was showing.
 */
const SESSION_SCRIPT = `<script>
  localStorage.removeItem('graphiql:headers');
  for (const name of ['graphiql:tabState', 'graphiql:queries', 'graphiql:favorites']) {
    try {
      const kept = JSON.parse(localStorage.getItem(name), (key, value) => (key === 'headers' ? null : value));
      if (kept) localStorage.setItem(name, JSON.stringify(kept));
    } catch {
      localStorage.removeItem(name);
    }
  }
  new BroadcastChannel('evalgraph.session').onmessage = ({ data }) => data === 'signed-out' && location.replace('/');
</script>`;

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
    // Its history keeps headers whatever it is told, so there is nowhere to type one.
    isHeadersEditorEnabled: false,
    shouldPersistHeaders: false,
    ...opening,
  })
    .replace('<title>', `${SESSION_SCRIPT}<title>`)
    .replace(JSON.stringify(LINKED_VARIABLES), "new URLSearchParams(location.search).get('variables') ?? ''");
}
