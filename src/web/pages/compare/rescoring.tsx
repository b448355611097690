import { useEffect } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { refreshViews } from '../../api/connection.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { ScoringProgress } from '../experiments/scoring-progress.tsx';
import { type Comparison, pairOf } from './comparison.ts';

const Plan = graphql(`
  query RescoringPlan($candidate: ID!, $baseline: ID!) {
    node(id: $candidate) {
      __typename
      ... on Experiment {
        scorings(first: 5, status: [QUEUED, RUNNING]) { nodes { id } }
        rescoringPlan(baselineId: $baseline) {
          baseline { scorings(first: 5, status: [QUEUED, RUNNING]) { nodes { id } } }
          steps { experiment { id name } metric reason callsModel byUpgrade byClient pairwise obstacle }
        }
      }
    }
  }
`);
const Rescore = graphql(`mutation Rescore($input: RescoreInput!) { rescore(input: $input) { started { id } } }`);

/** Shown where the two sides were scored differently. */
export function Rescoring({ comparison }: { comparison: Comparison }) {
  const { candidate, baseline } = pairOf(comparison);
  const { data } = useView(Plan, { candidate, baseline });
  const can = useCan();
  const { run, busy, error } = useAction(Rescore);
  const experiment = data?.node?.__typename === 'Experiment' ? data.node : undefined;
  const plan = experiment?.rescoringPlan;
  // A short scoring can end after the comparison was read but before the plan was, and then no progress is followed.
  const behind = plan?.steps.length === 0 && comparison.metrics.some(({ status }) => status === 'CONFIG_MISMATCH');
  useEffect(() => {
    if (behind) refreshViews();
  }, [behind]);
  const notes = comparison.metrics.flatMap(({ rescoringNote }) => rescoringNote ?? []);
  const noted = notes.map((note) => <Notice key={note}>{note}</Notice>);
  if (!experiment || !plan?.steps.length) return noted;

  const possible = plan.steps.filter(({ obstacle, byClient }) => !obstacle && !byClient);
  // The server does these steps whichever button is pressed, so none may look free.
  const upgradeCallsModel = possible.some(({ callsModel, byUpgrade }) => callsModel && byUpgrade);
  const active = [...experiment.scorings.nodes, ...plan.baseline.scorings.nodes];
  const button = (label: string, judges: boolean) => (
    <Button
      needs="WRITE"
      variant={judges ? undefined : 'primary'}
      busy={busy}
      disabled={active.length > 0}
      onClick={() => run({ input: { experimentId: candidate, baselineId: baseline, judges } })}
    >
      {label}
    </Button>
  );
  return (
    <>
      {noted}
      <Card
        title={
          plan.steps.every(({ pairwise }) => pairwise)
            ? 'The two have not been compared head to head'
            : 'The two sides were scored differently'
        }
      >
        <div className="stack">
          {plan.steps.map(({ experiment: side, metric, reason, byClient, obstacle }) => (
            <p key={`${side.id} ${metric}`}>
              <strong>{metric}:</strong> {side.name} must be scored again, because {reason}.{' '}
              {obstacle ?? (byClient && 'Only the program that has this evaluator can do that.')}
            </p>
          ))}
          <div className="row">
            {possible.some(({ callsModel }) => !callsModel) && !upgradeCallsModel && button('Score again', false)}
            {possible.some(({ callsModel }) => callsModel) && button('Score again, calling models', true)}
            {possible.length > 0 && !can('WRITE') && <small>An editor can score them again.</small>}
          </div>
          {active.map(({ id }) => (
            <ScoringProgress key={id} id={id} />
          ))}
          <Notice tone="bad">{error}</Notice>
        </div>
      </Card>
    </>
  );
}
