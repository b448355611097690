import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Notice } from '../../ui/states.tsx';

export const ScoringPreview = graphql(`
  query ScoringPreview($id: ID!, $evaluators: [PlannedEvaluatorInput!]!, $metricsSetId: ID, $baselineId: ID) {
    node(id: $id) {
      __typename
      ... on Experiment {
        scoringPreview(evaluators: $evaluators, metricsSetId: $metricsSetId, baselineId: $baselineId) {
          name outputs sampledOutputs whyNot
        }
      }
    }
  }
`);

type Metrics = Extract<ResultOf<typeof ScoringPreview>['node'], { __typename: 'Experiment' }>['scoringPreview'];

export const scoresNothing = (metrics: Metrics): boolean =>
  metrics.length > 0 && metrics.every(({ outputs }) => outputs === 0);

/** Says which of the chosen metrics would leave outputs unscored, and why. */
export function PreviewWarning({ metrics }: { metrics: Metrics }) {
  const short = metrics.filter(
    ({ outputs, sampledOutputs }) => outputs === 0 || (outputs ?? Infinity) < sampledOutputs,
  );
  if (short.length === 0) return null;
  const reasons = short.map(({ name, outputs, sampledOutputs, whyNot }) => (
    <p key={name}>
      {name}
      {outputs !== 0 && ` would score ${outputs} of ${sampledOutputs} sampled outputs`}: {whyNot}
    </p>
  ));
  const headline = scoresNothing(metrics)
    ? 'Going by a sample of the outputs, this would score nothing. Choose an evaluator that fits.'
    : `Going by a sample, ${short.map(({ name }) => name).join(', ')} would leave outputs unscored.`;
  return (
    <Notice tone="unsure">
      {headline}
      <details open={short.length === 1}>
        <summary>Why</summary>
        {reasons}
      </details>
    </Notice>
  );
}
