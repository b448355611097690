import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select } from '../../ui/form.tsx';
import { Notice, QueryState } from '../../ui/states.tsx';
import { type EditedMetric, MetricForm } from '../settings/metric-form.tsx';
import { BaselineChoice } from './baseline-choice.tsx';
import { metricsToFinish } from './early-stop.tsx';
import { type Choice, EvaluatorChoices } from './evaluator-choices.tsx';
import type { Experiment } from './experiment.ts';
import { BudgetField } from './resuming.tsx';
import { PreviewWarning, ScoringPreview, scoresNothing } from './scoring-preview.tsx';
import { StopEarlyChoice } from './stop-early-choice.tsx';

const Scorers = graphql(`
  query Scorers($slug: String!, $id: ID!) {
    project(slug: $slug) {
      defaultMetricsSet { id label }
      metricsSets(filter: { latest: true }) { nodes { id label } }
      evaluators(filter: { latest: true }, first: 1000) { nodes { id name kind config threshold } }
    }
    node(id: $id) {
      __typename
      ... on Experiment { defaultBaseline { experiment { name runs { source onlySkips evaluator { name } } } } }
    }
  }
`);

const StartScoring = graphql(
  `mutation StartScoring($input: ScoreExperimentInput!) { scoreExperiment(input: $input) { id } }`,
);

type Offered = NonNullable<ResultOf<typeof Scorers>['project']>;

/** The evaluators that are ticked at first, and the experiment that they come from. */
interface Precedent {
  name: string;
  evaluators: Choice[];
}

/** A first scoring starts from the baseline's evaluators, since only metrics that both sides have can be compared. */
function precedentFor(experiment: Experiment, { project, node }: ResultOf<typeof Scorers>): Precedent | undefined {
  const baseline = node?.__typename === 'Experiment' ? node.defaultBaseline?.experiment : undefined;
  if (!baseline || experiment.metricsSet || experiment.runs.some(({ onlySkips }) => !onlySkips)) return undefined;
  const runs = baseline.runs.filter(({ source, onlySkips }) => source === 'SERVER' && !onlySkips);
  const evaluators =
    project?.evaluators.nodes.filter(({ name }) => runs.some(({ evaluator }) => evaluator?.name === name)) ?? [];
  // Ticking only some would turn off the metrics set that gave the others.
  return runs.length > 0 && evaluators.length === runs.length ? { name: baseline.name, evaluators } : undefined;
}

interface ConfigureProps {
  start?: Choice;
  /** The names of the saved and the chosen evaluators, but for the one that is being changed. */
  taken: string[];
  onDone(choice: Choice): void;
  onClose(): void;
}

function ConfigureDialog({ start, taken, onDone, onClose }: ConfigureProps) {
  async function submit(metric: EditedMetric) {
    if (taken.includes(metric.name))
      throw new Error(`An evaluator is named ${metric.name} already, and stays as it is. Give this one another name.`);
    onDone(metric);
  }
  return (
    <Dialog
      title="Configure an evaluator"
      description="It is saved in the project once the scoring starts."
      onClose={onClose}
    >
      <MetricForm
        initial={start}
        renamable
        submitLabel="Use this evaluator"
        action={{ busy: false }}
        onSubmit={submit}
      />
    </Dialog>
  );
}

interface ScoreFormProps {
  experiment: Experiment;
  offered: Offered;
  precedent: Precedent | undefined;
  onDone(): void;
}

function ScoreForm({ experiment, offered, precedent, onDone }: ScoreFormProps) {
  const { id, dataset, baseline, metricsSet: pinned } = experiment;
  const [setId, setSetId] = useState('');
  const [chosen, setChosen] = useState(precedent?.evaluators ?? []);
  const [untouched] = useState(chosen);
  const [configuring, setConfiguring] = useState<{ start?: Choice }>();
  const [baselineId, setBaselineId] = useState('');
  const [stopFor, setStopFor] = useState('');
  const [budget, setBudget] = useState('');
  const [bypassCache, setBypassCache] = useState(false);
  const { run, error } = useAction(StartScoring);
  const saved = offered.evaluators.nodes;
  const unfinished = metricsToFinish(experiment);
  const finishes = unfinished.length > 0 && chosen.length === 0 && !setId;
  const scorers = {
    evaluators: chosen.map(({ id, name, kind, config, threshold }) => ({ id, name, kind, config, threshold })),
    metricsSetId: setId || null,
    baselineId: baselineId || null,
  };
  const preview = useView(ScoringPreview, { id, ...scorers }, { pause: finishes });
  const metrics = !finishes && preview.data?.node?.__typename === 'Experiment' ? preview.data.node.scoringPreview : [];

  async function submit() {
    const stopEarly = stopFor ? { policy: stopFor, baselineId: scorers.baselineId } : null;
    const spending = { bypassCache, maxCostUsd: budget ? Number(budget) : null };
    if (await run({ input: { experimentId: id, ...scorers, ...spending, stopEarly } })) onDone();
  }
  function unsetLabel(): string {
    if (chosen.length > 0) return 'None: only the evaluators that are ticked';
    if (unfinished.length > 0) return `What stopped early: ${unfinished.join(', ')}`;
    return pinned ? `${pinned.label} (pinned)` : `${offered.defaultMetricsSet.label} (the project’s default)`;
  }
  const sets = [offered.defaultMetricsSet, ...(pinned ? [pinned] : []), ...offered.metricsSets.nodes];
  const setOptions = [...new Map(sets.map(({ id, label }) => [id, { value: id, label }])).values()];
  const others = chosen.filter(({ name }) => name !== configuring?.start?.name);
  return (
    <>
      <Form
        needs="WRITE"
        onSubmit={submit}
        submitLabel={scoresNothing(metrics) ? 'Score anyway' : 'Start scoring'}
        error={error}
        outcome={
          <>
            <PreviewWarning metrics={metrics} />
            <Notice tone="unsure">{preview.error}</Notice>
          </>
        }
      >
        <Select
          label="Metrics set"
          value={setId}
          onChange={setSetId}
          options={[{ value: '', label: unsetLabel() }, ...setOptions]}
        />
        <Notice>
          {precedent &&
            chosen.length > 0 &&
            chosen === untouched &&
            `The evaluators that scored ${precedent.name} are ticked, so that the two can be compared.`}
        </Notice>
        <EvaluatorChoices
          experimentId={id}
          saved={saved}
          chosen={chosen}
          onChange={setChosen}
          onConfigure={(start) => setConfiguring({ start })}
        />
        <div className="halves">
          <BaselineChoice
            datasetId={dataset.id}
            except={[id, baseline?.id]}
            unset={baseline ? `${baseline.name} (its own)` : undefined}
            hint="Pairwise evaluators need one, and so does stopping early for a regression."
            value={baselineId}
            onChange={setBaselineId}
          />
          <StopEarlyChoice
            experimentId={id}
            hasBaseline={Boolean(baselineId || baseline)}
            value={stopFor}
            onChange={setStopFor}
          />
          <BudgetField value={budget} onChange={setBudget} />
        </div>
        <Checkbox label="Ask judges again, ignoring cached replies" checked={bypassCache} onChange={setBypassCache} />
      </Form>
      {configuring && (
        <ConfigureDialog
          start={configuring.start}
          taken={[...saved, ...others].map(({ name }) => name)}
          onClose={() => setConfiguring(undefined)}
          onDone={(choice) => {
            setChosen([...others, choice]);
            setConfiguring(undefined);
          }}
        />
      )}
    </>
  );
}

export function ScoreDialog({ experiment, onClose }: { experiment: Experiment; onClose(): void }) {
  const view = useView(Scorers, { slug: useProject().slug, id: experiment.id });
  return (
    <Dialog shape="wide" title={`Score ${experiment.name}`} description="Earlier runs are kept." onClose={onClose}>
      <QueryState view={view}>
        {(data) =>
          data.project && (
            <ScoreForm
              experiment={experiment}
              offered={data.project}
              precedent={precedentFor(experiment, data)}
              onDone={onClose}
            />
          )
        }
      </QueryState>
    </Dialog>
  );
}
