import { ENDING_WORDS, endingCounts } from '../../../base/endings.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useView } from '../../api/hooks.ts';
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import type { Experiment } from './experiment.ts';

export const SimulationFields = graphql(`
  fragment SimulationFields on Simulation { endedBy reason turns model inputTokens outputTokens costUsd durationMs }
`);

const Totals = graphql(`
  query SimulationTotals($id: ID!) {
    node(id: $id) {
      __typename
      ... on Experiment {
        simulation { conversations turns models endings { endedBy count } inputTokens outputTokens costUsd durationMs }
      }
    }
  }
`);

type Simulation = ResultOf<typeof SimulationFields>;
type Amounts = Pick<Simulation, 'inputTokens' | 'outputTokens' | 'costUsd' | 'durationMs'>;

/** A script takes nothing, so it has no such facts. */
function usageFacts(model: string | null, { inputTokens, outputTokens, costUsd, durationMs }: Amounts) {
  if (!model) return { 'Played by': 'A script' };
  return {
    'Played by': model,
    'User’s tokens': inputTokens !== null && outputTokens !== null && formatCount(inputTokens + outputTokens),
    'User’s cost': costUsd === null ? 'Unknown' : formatCost(costUsd),
    'User’s time': durationMs !== null && formatDuration(durationMs),
  };
}

/** The user's side of one conversation. */
export function SimulatedUser({ simulation }: { simulation: Simulation | null }) {
  if (!simulation) return null;
  const { endedBy, reason, turns, model } = simulation;
  return (
    <section className="stack" aria-label="Simulated user">
      <Facts facts={{ Ending: ENDING_WORDS[endedBy], Turns: formatCount(turns), ...usageFacts(model, simulation) }} />
      {endedBy === 'USER_FAILED' ? (
        <Notice tone="unsure">The simulated user failed, so the application was not scored. {reason}</Notice>
      ) : (
        reason && <p className="muted">{reason}</p>
      )}
    </section>
  );
}

/** The totals read every output, so they are not polled for with the rest of the page. */
export function SimulatedUserCard({ experiment }: { experiment: Experiment }) {
  const node = useView(Totals, { id: experiment.id }).data?.node;
  const totals = node?.__typename === 'Experiment' && node.simulation;
  if (!totals) return null;
  const { conversations, turns, endings, models } = totals;
  const facts = {
    Conversations: formatCount(conversations),
    'Mean turns': turns !== null && (turns / conversations).toFixed(1),
    Endings: endingCounts(endings),
    ...usageFacts(models.join(', '), totals),
  };
  return (
    <Card title="Simulated user">
      <Facts facts={facts} />
    </Card>
  );
}
