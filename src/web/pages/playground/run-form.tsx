import { useState } from 'react';
import { messageOf } from '../../../base/errors.ts';
import { canonicalJson } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useParam, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { counted, formatCost } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { choiceLabel } from '../experiments/early-stop.tsx';
import type { Dataset } from './dataset.ts';
import { contentOf, type Draft } from './draft.ts';
import { MetricChoice, type Metrics } from './metric-choice.tsx';

const Baselines = graphql(`
  query PlaygroundBaselines($slug: String!, $datasetId: ID!) {
    project(slug: $slug) {
      experiments(first: 500, filter: { datasetId: $datasetId }) {
        nodes { id name status stoppedEarly aliases { name } }
      }
    }
    node(id: $datasetId) {
      __typename
      ... on Dataset { defaultBaseline { experiment { id name stoppedEarly aliases { name } } } }
    }
  }
`);
const Run = graphql(`mutation RunPrompt($input: RunPromptInput!) { runPrompt(input: $input) { experiment { id } } }`);
const Estimate = graphql(
  `mutation EstimatePrompt($input: RunPromptInput!) { estimatePrompt(input: $input) { key calls costUsd } }`,
);

const NONE = 'none';

/** A draft that is still its app config is run as that, so that the experiment names it. */
function promptOf(draft: Draft) {
  const content = contentOf(draft);
  const { origin } = draft;
  const unchanged = origin && canonicalJson(content) === canonicalJson({ prompt: origin.prompt, model: origin.model });
  return unchanged ? { appConfigId: origin.id } : content;
}

interface RunFormProps {
  dataset: Dataset;
  draft: Draft;
  onStarted(experimentId: string): void;
}

export function RunForm({ dataset, draft, onStarted }: RunFormProps) {
  const { data } = useView(Baselines, { slug: useProject().slug, datasetId: dataset.id });
  const scored = (data?.project?.experiments.nodes ?? []).filter(
    ({ status, stoppedEarly, aliases }) => (status === 'COMPLETED' || aliases.length > 0) && !stoppedEarly,
  );
  const usual = data?.node?.__typename === 'Dataset' ? data.node.defaultBaseline?.experiment : undefined;
  const offered = !usual || scored.some(({ id }) => id === usual.id) ? scored : [...scored, usual];
  const [asked, setBaseline] = useParam('baseline');
  const baseline = asked === NONE ? undefined : (offered.find(({ id }) => id === asked) ?? usual);
  const [chosen, setMetrics] = useState<Metrics>();
  const metrics = chosen ?? { evaluators: baseline ? [] : [{ name: 'exact_match', kind: 'exact_match' }] };
  const [typed, setTyped] = useState({ name: '', tag: '', trials: '', budget: '' });
  const field = (key: keyof typeof typed) => ({
    value: typed[key],
    onChange: (text: string) => setTyped({ ...typed, [key]: text }),
  });
  const usualName = `${draft.origin?.name ?? 'prompt'}-${dataset.promptExperiments.totalCount + 1}`;
  const settings = {
    datasetId: dataset.id,
    name: typed.name.trim() || usualName,
    baselineId: baseline?.id,
    evaluators: metrics.evaluators,
    metricsSetId: metrics.set?.id,
    selection: typed.tag.trim() ? { tags: [typed.tag.trim()] } : null,
    trials: typed.trials ? Number(typed.trials) : null,
    maxCostUsd: typed.budget ? Number(typed.budget) : null,
  };
  const starting = useAction(Run);
  const estimating = useAction(Estimate, { refresh: false });
  const [estimate, setEstimate] = useState<{ of: string; text?: string; error?: string }>();
  const current = JSON.stringify([draft, settings]);
  const shown = estimate?.of === current ? estimate : undefined;

  async function start() {
    setEstimate(undefined);
    const started = await starting.run({ input: { ...settings, ...promptOf(draft) } });
    if (!started) return;
    setTyped({ ...typed, name: '' });
    onStarted(started.runPrompt.experiment.id);
  }
  async function showEstimate() {
    try {
      const found = (await estimating.run({ input: { ...settings, ...promptOf(draft) } }))?.estimatePrompt;
      const cost = found?.costUsd == null ? 'which has no known price' : `about ${formatCost(found.costUsd)}`;
      setEstimate({ of: current, text: found && `${counted(found.calls, 'call')} of ${found.key}, ${cost}.` });
    } catch (error) {
      setEstimate({ of: current, error: messageOf(error) });
    }
  }
  return (
    <Card
      title={`Run it on ${dataset.name}`}
      actions={<small>{counted(dataset.version?.itemCount ?? 0, 'item')}</small>}
    >
      <Form
        needs="WRITE"
        keepsDraft
        onSubmit={start}
        submitLabel="Run"
        busy={starting.busy}
        disabled={!data || !draft.model}
        error={shown ? (shown.error ?? estimating.error) : starting.error}
        actions={
          draft.model ? (
            <Button needs="WRITE" busy={estimating.busy} onClick={showEstimate}>
              Estimate
            </Button>
          ) : (
            <small>Name a model first.</small>
          )
        }
      >
        <div className="field-grid">
          <Select
            label="Baseline"
            value={baseline?.id ?? NONE}
            onChange={setBaseline}
            options={[
              { value: NONE, label: 'None' },
              ...offered.map((each) => ({ value: each.id, label: choiceLabel(each) })),
            ]}
          />
          <TextField label="Name of the run" placeholder={usualName} {...field('name')} />
          <TextField label="Only items tagged" placeholder="All items" {...field('tag')} />
          <TextField label="Trials" type="number" min={1} max={100} placeholder="1" {...field('trials')} />
          <TextField label="Budget, USD" type="number" min={0} step="any" placeholder="No limit" {...field('budget')} />
        </div>
        <MetricChoice
          value={metrics}
          onChange={setMetrics}
          otherwise={baseline ? 'The same as the baseline' : 'The default metrics set'}
        />
        <Notice>{shown?.text && `${shown.text} Judges and hidden reasoning are not counted.`}</Notice>
      </Form>
    </Card>
  );
}
