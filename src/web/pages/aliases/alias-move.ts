import { graphql } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';

const AliasMove = graphql(`
  query AliasMove($slug: String!, $name: String!, $candidate: ID!, $baseline: ID) {
    project(slug: $slug) { experimentAlias(name: $name) { experiment { id name } } }
    node(id: $candidate) {
      __typename
      ... on Experiment {
        promotionWarning(alias: $name, baselineId: $baseline)
        releaseDecisions(first: 1) { nodes { id passed } }
      }
    }
  }
`);

/** What moving an alias to a candidate would do. `move` is undefined until that is known, or while there is no name. */
export function useAliasMove(alias: string, sides: { candidate: string; baseline?: string }) {
  const name = alias.trim();
  const pause = !name || !sides.candidate;
  const { data, error, refresh } = useView(AliasMove, { slug: useProject().slug, name, ...sides }, { pause });
  const candidate = !pause && data?.node?.__typename === 'Experiment' ? data.node : undefined;
  const move = candidate && {
    holder: data?.project?.experimentAlias?.experiment,
    warning: candidate.promotionWarning,
    lastDecision: candidate.releaseDecisions.nodes[0],
  };
  return { name, move, error, refresh };
}
