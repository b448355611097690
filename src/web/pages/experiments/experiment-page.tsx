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
import { counted, formatCount, formatDuration } from '../../ui/format.ts';
import { Ago, Card, Facts, PageHeader } from '../../ui/page.tsx';
import { RenameButton } from '../../ui/rename-button.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { Tabs } from '../../ui/tabs.tsx';
import { SetAliasButton } from '../aliases/set-alias.tsx';
import { comparePath } from '../compare/change.tsx';
import { DeleteExperiment } from './delete-experiment.tsx';
import { EarlyStop, ExperimentStatus } from './early-stop.tsx';
import { type Experiment, ExperimentView, totalCostOf } from './experiment.ts';
import { Outputs } from './outputs.tsx';
import { ResultGroups } from './result-groups.tsx';
import { Results } from './results.tsx';
import { PromptRunNotice, UnfinishedScoring } from './resuming.tsx';
import { RunCard } from './run-card.tsx';
import { RunHistory } from './run-history.tsx';
import { ScoreDialog } from './score-dialog.tsx';
import { ScoringProgress } from './scoring-progress.tsx';

import { Setup, UpdateExperiment } from './setup.tsx';
import { SimulatedUserCard } from './simulated-user.tsx';

/** How often to look for outputs and scorings that arrive from elsewhere. */
const POLL_MS = 10_000;

const Export = graphql(`
  query ExportExperiment($id: ID!, $format: FileFormat!) {
    node(id: $id) {
      __typename
      ... on Experiment { exportResults(format: $format) { url warnings } exportOutputs(format: $format) { url warnings } }
    }
  }
`);

const exporter = (id: string, field: 'exportResults' | 'exportOutputs') => async (format: SchemaType<'FileFormat'>) => {
  const { data, error } = await client.query(Export, { id, format });
  return data?.node?.__typename === 'Experiment' ? data.node[field] : error;
};

function Overview({ experiment }: { experiment: Experiment }) {
  const { path } = useProject();
  const { dataset, datasetVersion, usage, appConfig, trials, failedOutputCount, missingOutputCount } = experiment;
  const { baseline } = experiment;
  const arena = experiment.arenaEntry?.arena;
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
    'Total cost': usage.totalCostUsd !== null && totalCostOf(experiment),
    'Tokens in, out':
      (usage.inputTokens ?? usage.outputTokens) !== null &&
      `${formatCount(usage.inputTokens)}, ${formatCount(usage.outputTokens)}`,
    'App config': appConfig && `${appConfig.name} v${appConfig.version}`,
    Baseline: baseline && <Link to={`${path}/experiments/${baseline.id}`}>{baseline.name}</Link>,
    Arena: arena && <Link to={`${path}/arenas/${arena.id}`}>{arena.name}</Link>,
    Version: experiment.versionLabel,
    ...Object.fromEntries(experiment.experimentMetrics.map(({ name, value }) => [name, value.toLocaleString('en-US')])),
    Created: <Ago time={experiment.createdAt} />,
  };
  return <Facts facts={facts} />;
}

/** The metrics whose newest run failed in a program, which `runs` leaves out and the server cannot resume. */
function Failures({ experiment: { runHistory } }: { experiment: Experiment }) {
  const failed = runHistory.nodes.filter(
    (run, _, all) =>
      run.status === 'FAILED' && run.source !== 'SERVER' && all.find(({ name }) => name === run.name) === run,
  );
  return <Notice tone="bad">{failed.map(({ name, error }) => `${name} failed: ${error}`).join('\n')}</Notice>;
}

/** The metrics that have no card, since they apply to no output. */
function NoScores({ experiment: { runs, scoredNothing } }: { experiment: Experiment }) {
  const reasons = runs.flatMap(({ onlySkips }) => onlySkips ?? []);
  // A run that gave only errors is explained at the top of the page.
  const latest = scoredNothing
    ?.split('\n')
    .filter((line) => !runs.some(({ onlyErrors }) => onlyErrors?.includes(line)));
  if (latest?.length)
    return (
      <Notice tone="unsure">
        {['The latest scoring scored nothing. Choose Score to see the evaluators that fit.', ...latest].join('\n')}
      </Notice>
    );
  if (reasons.length === 0) return null;
  return (
    <details>
      <summary>{counted(reasons.length, 'metric')} gave no score</summary>
      <Notice>{reasons.join('\n')}</Notice>
    </details>
  );
}

function Details({ experiment, operation }: { experiment: Experiment; operation: Operation }) {
  const { path } = useProject();
  const { id, name, runs } = experiment;
  const [scoring, setScoring] = useState(false);
  const [tab, setTab] = useParam('tab');
  const [metric, setMetric] = useParam('metric');
  const ran = runs.filter(({ onlySkips }) => !onlySkips);
  const run =
    ran.find(({ name }) => name === metric) ??
    ran.toSorted((a, b) => (a.summary.passRate ?? 1) - (b.summary.passRate ?? 1))[0];
  const active = experiment.scorings.nodes.filter(({ status }) => status === 'QUEUED' || status === 'RUNNING');
  const unfinished = experiment.scorings.nodes.filter(({ unfinished }) => unfinished.length > 0);
  const tabs = [
    ...(run
      ? [
          { value: 'results', label: `Results of ${run.name}`, content: <Results experiment={experiment} run={run} /> },
          { value: 'groups', label: 'Groups', content: <ResultGroups experiment={experiment} run={run} /> },
        ]
      : []),
    { value: 'outputs', label: 'Outputs', content: <Outputs experiment={experiment} /> },
    ...(experiment.runHistory.nodes.length + experiment.scorings.nodes.length > 0
      ? [{ value: 'runs', label: 'Runs', content: <RunHistory experiment={experiment} /> }]
      : []),
    { value: 'setup', label: 'Set-up', content: <Setup experiment={experiment} /> },
  ];
  const description = (
    <>
      <ExperimentStatus {...experiment} />
      {experiment.aliases.map(({ name }) => (
        <Badge key={name}>{name}</Badge>
      ))}
      <Link to={`${path}/decisions?experiment=${id}`}>Its decisions</Link>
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
        <RenameButton
          mutation={UpdateExperiment}
          what={`the experiment ${name}`}
          name={name}
          description={experiment.description}
          hint="Aliases, decisions and links follow it. Scripts that name it need the new name, and get the newest experiment that has it."
          variables={(typed) => ({ input: { id, ...typed } })}
        />
        <SetAliasButton experiment={{ id, name }} />
        <DeleteExperiment experiment={experiment} />
        <ExportMenu
          label="Export all"
          sources={{ 'All results': exporter(id, 'exportResults'), 'All outputs': exporter(id, 'exportOutputs') }}
        />
        <Link className="button" to={comparePath(path, id)}>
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
      {unfinished.map((each) => (
        <UnfinishedScoring key={each.id} scoring={each} />
      ))}
      <PromptRunNotice experiment={experiment} />
      <Failures experiment={experiment} />
      <Notice>
        {runs.length + active.length + unfinished.length === 0 &&
          !experiment.promptRun &&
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
      <NoScores experiment={experiment} />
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
