import './experiments.css';
import { GitCompareArrows, Play } from 'lucide-react';
import { useState } from 'react';
import { Link, useParams } from 'react-router';
import { graphql, type SchemaType } from '../../../sdk/graphql.ts';
import { client } from '../../api/client.ts';
import { type Operation, useParam, useView } from '../../api/hooks.ts';
import { NotFound } from '../../shell/dead-ends.tsx';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { ExportMenu } from '../../ui/export-menu.tsx';
import { formatCost, formatCount, formatDuration } from '../../ui/format.ts';
import { Ago, Card, Facts, PageHeader } from '../../ui/page.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { Value } from '../../ui/value.tsx';
import { comparePath } from '../compare/change.tsx';
import { EarlyStop, ExperimentStatus } from './early-stop.tsx';
import { type Experiment, ExperimentView } from './experiment.ts';
import { Outputs } from './outputs.tsx';
import { Results } from './results.tsx';
import { RetryButton, RunCard } from './run-card.tsx';
import { RunHistory } from './run-history.tsx';
import { ScoreDialog } from './score-dialog.tsx';
import { ScoringProgress } from './scoring-progress.tsx';

/** How often to look for outputs and scorings that arrive from elsewhere. */
import { SimulatedUserCard } from './simulated-user.tsx';

const POLL_MS = 10_000;

const Export = graphql(`
  query ExportExperiment($id: ID!, $format: FileFormat!) {
    node(id: $id) {
      __typename
      ... on Experiment { exportResults(format: $format) { url } exportOutputs(format: $format) { url } }
    }
  }
`);

const exporter = (id: string, field: 'exportResults' | 'exportOutputs') => async (format: SchemaType<'FileFormat'>) => {
  const { data, error } = await client.query(Export, { id, format });
  return data?.node?.__typename === 'Experiment' ? data.node[field].url : error;
};

function Overview({ experiment }: { experiment: Experiment }) {
  const { path } = useProject();
  const { dataset, datasetVersion, usage, appConfig, trials, failedOutputCount, missingOutputCount } = experiment;
  const notRun = experiment.earlyStop?.savedTasks ?? 0;
  const facts = {
    Dataset: (
      <Link to={`${path}/datasets/${dataset.id}?version=${datasetVersion.number}`}>
        {dataset.name} v{datasetVersion.number}
      </Link>
    ),
    Items: formatCount(experiment.itemCount) + (trials > 1 ? ` × ${trials} trials` : ''),
    'Failed outputs': failedOutputCount > 0 && formatCount(failedOutputCount),
    'Missing outputs': missingOutputCount > notRun && formatCount(missingOutputCount - notRun),
    'Tasks not run': notRun > 0 && formatCount(notRun),
    'Latency p50, p95':
      usage.p50LatencyMs !== null && `${formatDuration(usage.p50LatencyMs)}, ${formatDuration(usage.p95LatencyMs)}`,
    'Total cost': usage.totalCostUsd !== null && formatCost(usage.totalCostUsd),
    'App config': appConfig && `${appConfig.name} v${appConfig.version}`,
    Version: experiment.versionLabel,
    ...Object.fromEntries(experiment.experimentMetrics.map(({ name, value }) => [name, value.toLocaleString('en-US')])),
    Created: <Ago time={experiment.createdAt} />,
  };
  return <Facts facts={facts} />;
}

/** The metrics whose newest run did not finish, which `runs` leaves out. */
function Failures({ experiment: { runHistory } }: { experiment: Experiment }) {
  return runHistory.nodes
    .filter((run, _, all) => run.status === 'FAILED' && all.find(({ name }) => name === run.name) === run)
    .map(({ id, name, error }) => (
      <Notice key={id} tone="bad">
        <div className="row">
          {name} failed: {error} <RetryButton runId={id}>Retry</RetryButton>
        </div>
      </Notice>
    ));
}

function Details({ experiment, operation }: { experiment: Experiment; operation: Operation }) {
  const { path } = useProject();
  const { id, runs, baseline, parameters, modelConfig, git, metadata } = experiment;
  const stoppedFor = experiment.stoppedEarly ? experiment.earlyStop?.baseline : undefined;
  const [scoring, setScoring] = useState(false);
  const [tab, setTab] = useParam('tab');
  const [metric, setMetric] = useParam('metric');
  const ran = runs.filter(({ skipReason }) => !skipReason);
  const run =
    ran.find(({ name }) => name === metric) ??
    ran.toSorted((a, b) => (a.summary.passRate ?? 1) - (b.summary.passRate ?? 1))[0];
  const active = experiment.scorings.nodes.filter(({ status }) => status === 'QUEUED' || status === 'RUNNING');
  const setup = Object.entries({ Parameters: parameters, 'Model config': modelConfig, Code: git, Metadata: metadata });
  const tabs = [
    ...(run
      ? [{ value: 'results', label: `Results of ${run.name}`, content: <Results experiment={experiment} run={run} /> }]
      : []),
    { value: 'outputs', label: 'Outputs', content: <Outputs experiment={experiment} /> },
    ...(experiment.runHistory.nodes.length > 0
      ? [
          {
            value: 'runs',
            label: 'Runs',
            content: (
              <div className="stack">
                <RunHistory experiment={experiment} />
              </div>
            ),
          },
        ]
      : []),
    {
      value: 'setup',
      label: 'Set-up',
      content: (
        <div className="card halves">
          {setup.map(([label, value]) => (
            <Value key={label} label={label} value={value} />
          ))}
        </div>
      ),
    },
  ];
  const description = (
    <>
      <ExperimentStatus {...experiment} />
      {experiment.aliases.map(({ name }) => (
        <Badge key={name}>{name}</Badge>
      ))}
      {experiment.description}
    </>
  );
  return (
    <>
      <PageHeader
        title={experiment.name}
        parent={{ to: `${path}/experiments`, label: 'Experiments' }}
        description={description}
        operation={operation}
      >
        <ExportMenu sources={{ Results: exporter(id, 'exportResults'), Outputs: exporter(id, 'exportOutputs') }} />
        <Link className="button" to={comparePath(path, id, (stoppedFor ?? baseline)?.id)}>
          <GitCompareArrows /> Compare
        </Link>
        <Button needs="WRITE" variant="primary" icon={Play} onClick={() => setScoring(true)}>
          Score
        </Button>
      </PageHeader>
      <Notice tone="bad">{runs.flatMap(({ onlyErrors }) => onlyErrors ?? []).join('\n\n')}</Notice>
      <Overview experiment={experiment} />
      <EarlyStop experiment={experiment} />
      <SimulatedUserCard key={`${experiment.status} ${experiment.outputCount}`} experiment={experiment} />
      {active.map((each) => (
        <Card key={each.id} title="Scoring">
          <ScoringProgress id={each.id} />
        </Card>
      ))}
      <Failures experiment={experiment} />
      <Notice>
        {runs.length + active.length === 0 &&
          'This experiment has no scores yet. Choose Score to run evaluators on its outputs.'}
      </Notice>
      <Notice tone="unsure">
        {runs.some(({ stale }) => stale) &&
          'Outputs have changed since they were scored. No comparison or gate uses these scores until you score again.'}
      </Notice>
      {run && (
        <div className="grid runs">
          {ran.map((each) => (
            <RunCard key={each.id} run={each} selected={each === run} onSelect={() => setMetric(each.name)} />
          ))}
        </div>
      )}
      <Notice>
        {runs.flatMap(({ name, skipReason }) => (skipReason ? [`${name} did not run: ${skipReason}`] : [])).join('\n')}
      </Notice>
      <Tabs label="Experiment" value={tab} onChange={setTab} tabs={tabs} />
      {scoring && <ScoreDialog experiment={experiment} onClose={() => setScoring(false)} />}
    </>
  );
}

export function ExperimentPage() {
  const { id = '' } = useParams();
  const view = useView(ExperimentView, { id }, { pollMs: POLL_MS });
  return (
    <QueryState view={view}>
      {({ node }) =>
        node?.__typename === 'Experiment' ? <Details experiment={node} operation={view.operation} /> : <NotFound />
      }
    </QueryState>
  );
}
