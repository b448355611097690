import { graphql } from '../../../sdk/graphql.ts';
import { formatCost, formatCount, formatScore } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { Value } from '../../ui/value.tsx';
import { configSummary } from '../settings/metric-form.tsx';
import { ExperimentStatus } from './early-stop.tsx';
import { againstOf, type Experiment } from './experiment.ts';
import { ReportButtons } from './report-buttons.tsx';

const DeleteRun = graphql(`mutation DeleteRun($id: ID!) { deleteEvaluationRun(id: $id) { deletedId } }`);
const DeleteMetric = graphql(
  `mutation DeleteMetric($id: ID!, $name: String!) { deleteMetricRuns(input: { experimentId: $id, name: $name }) { id } }`,
);
const RenameMetric = graphql(
  `mutation RenameMetric($input: RenameMetricRunsInput!) { renameMetricRuns(input: $input) { id } }`,
);

const ALSO_DELETED =
  'The results go too, with their reviews and the figures computed from them. A run that a recorded decision rests on cannot be deleted.';

function RunEntry({ run, isCurrent }: { run: Experiment['runHistory']['nodes'][number]; isCurrent: boolean }) {
  const { name, kind, status, done, total, config, threshold, judgeModel, sourceHash, summary } = run;
  const noScore = run.onlySkips ?? run.onlyErrors;
  const settings = [
    kind,
    sourceHash && `version ${run.pluginVersion}, source ${sourceHash.slice(0, 12)}`,
    judgeModel,
    threshold !== null && `passes from ${threshold}`,
  ];
  return (
    <li>
      <div className="row spread">
        <span className="row">
          <ExperimentStatus
            status={status}
            stoppedEarly={run.notRun > 0 && status === 'COMPLETED'}
            scoredNothing={noScore}
          />{' '}
          {status === 'COMPLETED' ? formatScore(summary.mean) : `${formatCount(done)} of ${formatCount(total)} results`}{' '}
          <Ago time={run.createdAt} />
          <small>{settings.filter(Boolean).join(' · ')}</small>
          {run.pairwise && summary.mean !== null && <small>{againstOf(run)}</small>}
          {isCurrent && <small>current</small>}
          {run.forComparison && <small>scored again for a comparison</small>}
        </span>
        <RemoveButton
          mutation={DeleteRun}
          id={run.id}
          what={`this run of ${name}`}
          warning={`${ALSO_DELETED} Comparisons and gates use the latest completed run that remains.`}
        />
      </div>
      {(noScore ?? run.error) && <p className="muted">{noScore ?? run.error}</p>}
      {configSummary(config) && (
        <details>
          <summary>Config</summary>
          <Value label={`Config of ${name}`} value={config} />
        </details>
      )}
    </li>
  );
}

function Scorings({ scorings }: { scorings: Experiment['scorings']['nodes'] }) {
  if (scorings.length === 0) return null;
  return (
    <Card title="Latest scorings">
      <ul className="plain-list">
        {scorings.map(({ id, done, total, runs, runEvaluations, metricsSet, maxCostUsd, createdAt, ...scoring }) => (
          <li key={id}>
            <span className="row">
              <ExperimentStatus {...scoring} /> {formatCount(done)} of {formatCount(total)} results{' '}
              <Ago time={createdAt} />
              <small>
                {metricsSet && `${metricsSet.label}: `}
                {runs.map(({ name }) => name).join(', ')}
                {maxCostUsd !== null && ` · capped at ${formatCost(maxCostUsd)}`}
              </small>
            </span>
            {runEvaluations.map(({ name, kind, config, status, error, skipReason }) => (
              <span key={name} className="row">
                Run evaluator {name} <ExperimentStatus status={status} scoredNothing={skipReason} />
                <small>{error ?? skipReason ?? `${kind} ${configSummary(config)}`}</small>
              </span>
            ))}
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** The latest runs of each metric, newest first, and the scorings that made them. */
export function RunHistory({ experiment }: { experiment: Experiment }) {
  const { id, runs, runHistory, aliases, scorings } = experiment;
  const metrics = [...new Set([...runs, ...runHistory.nodes].map(({ name }) => name))];
  const gate = `a gate against ${aliases.map(({ name }) => name).join(' or ') || 'this experiment'}`;
  return (
    <div className="stack">
      {metrics.map((name) => (
        <Card
          key={name}
          title={name}
          actions={
            <>
              <RenameButton
                mutation={RenameMetric}
                what={`the metric ${name}`}
                name={name}
                hint={`Only in this experiment. Comparisons and policies go by the name, so ${gate} looks for the new one. Figures that run evaluators computed from it are deleted.`}
                variables={({ name: newName }) => ({ input: { experimentId: id, name, newName } })}
              />
              <RemoveButton
                mutation={DeleteMetric}
                id={id}
                variables={{ name }}
                verb="Remove"
                what={`the metric ${name}`}
                warning={`Every run of ${name} in this experiment is deleted, and ${gate} stops checking ${name}. ${ALSO_DELETED}`}
              />
            </>
          }
        >
          <ul className="plain-list">
            {runHistory.nodes
              .filter((run) => run.name === name)
              .map((run) => (
                <RunEntry key={run.id} run={run} isCurrent={runs.some((current) => current.id === run.id)} />
              ))}
          </ul>
        </Card>
      ))}
      <Scorings scorings={scorings.nodes} />
      <ReportButtons experiment={experiment} />
    </div>
  );
}
