import { graphql } from '../../../sdk/graphql.ts';
import { formatScore } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { ExperimentStatus } from './early-stop.tsx';
import { againstOf, type Experiment } from './experiment.ts';

const DeleteRun = graphql(`mutation DeleteRun($id: ID!) { deleteEvaluationRun(id: $id) { deletedId } }`);
const DeleteMetric = graphql(
  `mutation DeleteMetric($id: ID!, $name: String!) { deleteMetricRuns(input: { experimentId: $id, name: $name }) { id } }`,
);

const ALSO_DELETED = 'The results go too, with their reviews and the figures computed from them.';

/** The latest runs of each metric, newest first, each with a Delete button. */
export function RunHistory({ experiment: { id, runs, runHistory } }: { experiment: Experiment }) {
  const metrics = [...new Set([...runs, ...runHistory.nodes].map(({ name }) => name))];
  return metrics.map((name) => (
    <Card
      key={name}
      title={name}
      actions={
        <RemoveButton
          mutation={DeleteMetric}
          id={id}
          variables={{ name }}
          verb="Remove"
          what={`the metric ${name}`}
          warning={`Every run of ${name} in this experiment is deleted, and a gate against it stops checking ${name}. ${ALSO_DELETED}`}
        />
      }
    >
      <ul className="plain-list">
        {runHistory.nodes
          .filter((run) => run.name === name)
          .map((run) => (
            <li key={run.id}>
              <div className="row spread">
                <span className="row">
                  <ExperimentStatus status={run.status} stoppedEarly={run.notRun > 0 && run.status === 'COMPLETED'} />{' '}
                  {formatScore(run.summary.mean)} <Ago time={run.createdAt} />
                  {run.sourceHash && (
                    <small>
                      version {run.pluginVersion}, source {run.sourceHash.slice(0, 12)}
                    </small>
                  )}
                  {run.pairwise && run.summary.mean !== null && <small>{againstOf(run)}</small>}
                  {runs.some((current) => current.id === run.id) && <small>current</small>}
                  {run.forComparison && <small>scored again for a comparison</small>}
                </span>
                <RemoveButton
                  mutation={DeleteRun}
                  id={run.id}
                  what={`this run of ${name}`}
                  warning={`${ALSO_DELETED} Comparisons and gates use the latest completed run that remains.`}
                />
              </div>
            </li>
          ))}
      </ul>
    </Card>
  ));
}
