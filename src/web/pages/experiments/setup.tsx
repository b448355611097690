// The Set-up tab: what an experiment records about itself, and the forms that change it.
import { type ReactNode, useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, parseJsonField, parseObjectField, TextArea, TextField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';
import { Card, Facts } from '../../ui/page.tsx';
import { Value } from '../../ui/value.tsx';
import { BaselineChoice } from './baseline-choice.tsx';
import type { Experiment } from './experiment.ts';

export const UpdateExperiment = graphql(
  `mutation UpdateExperiment($input: UpdateExperimentInput!) { updateExperiment(input: $input) { id } }`,
);
const LogParameters = graphql(
  `mutation LogParameters($input: LogParametersInput!) { logParameters(input: $input) { id } }`,
);
const LogMetrics = graphql(
  `mutation LogMetrics($input: LogExperimentMetricsInput!) { logExperimentMetrics(input: $input) { id } }`,
);

interface FormProps {
  experiment: Experiment;
  onDone(): void;
}

function DetailsForm({ experiment: { id, dataset, baseline, metadata }, onDone }: FormProps) {
  const [baselineId, setBaselineId] = useState(baseline?.id ?? '');
  const [text, setText] = useState(asText(metadata));
  const { run, error } = useAction(UpdateExperiment);
  async function submit() {
    if (await run({ input: { id, baselineId: baselineId || null, metadata: parseJsonField('The metadata', text) } }))
      onDone();
  }
  return (
    <Form needs="WRITE" onSubmit={submit} submitLabel="Save" error={error}>
      <BaselineChoice
        datasetId={dataset.id}
        except={[id]}
        hint="What it is compared with, unless another is named."
        value={baselineId}
        onChange={setBaselineId}
      />
      <TextArea label="Metadata" className="mono" rows={6} placeholder="{}" value={text} onChange={setText} />
    </Form>
  );
}

function ParametersForm({ experiment, onDone }: FormProps) {
  const [text, setText] = useState('');
  const { run, error } = useAction(LogParameters);
  async function submit() {
    if (await run({ input: { experimentId: experiment.id, parameters: parseObjectField('The parameters', text) } }))
      onDone();
  }
  return (
    <Form needs="WRITE" onSubmit={submit} submitLabel="Save" error={error}>
      <TextArea
        label="Parameters"
        hint="A JSON object. A key that is there already gets the new value."
        className="mono"
        placeholder='{"temperature": 0.2}'
        required
        value={text}
        onChange={setText}
      />
    </Form>
  );
}

function LoggedMetricForm({ experiment, onDone }: FormProps) {
  const [name, setName] = useState('');
  const [value, setValue] = useState('');
  const { run, error } = useAction(LogMetrics);
  const old = experiment.experimentMetrics.find((metric) => metric.name === name);
  async function submit() {
    if (await run({ input: { experimentId: experiment.id, metrics: [{ name, value: Number(value) }] } })) onDone();
  }
  return (
    <Form needs="WRITE" onSubmit={submit} submitLabel={old ? `Replace ${old.value}` : 'Save'} error={error}>
      <TextField label="Name" required value={name} onChange={setName} />
      <TextField label="Value" type="number" step="any" required value={value} onChange={setValue} />
    </Form>
  );
}

function FormButton({ label, children }: { label: string; children(close: () => void): ReactNode }) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <Button needs="WRITE" onClick={() => setOpen(true)}>
        {label}
      </Button>
      {open && (
        <Dialog title={label} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

export function Setup({ experiment }: { experiment: Experiment }) {
  const { baseline, metricsSet, metadata, parameters, modelConfig, git, appConfig, experimentMetrics } = experiment;
  const lockedBy = appConfig
    ? 'it was made from an app config'
    : experiment.runHistory.nodes.length > 0 && 'it has been scored';
  const button = (label: string, Fields: (props: FormProps) => ReactNode) => (
    <FormButton label={label}>{(close) => <Fields experiment={experiment} onDone={close} />}</FormButton>
  );
  return (
    <>
      <Card title="Baseline and metadata" actions={button('Edit baseline and metadata', DetailsForm)}>
        <Facts
          facts={{ 'Its own baseline': baseline?.name ?? 'None', 'Pinned metrics set': metricsSet?.label ?? 'None' }}
        />
        <Value label="Metadata" value={metadata} />
      </Card>
      <Card
        title="What was run"
        actions={
          lockedBy ? (
            <small>Its parameters are locked, because {lockedBy}.</small>
          ) : (
            button('Add parameters', ParametersForm)
          )
        }
      >
        <div className="halves">
          <Value label="Parameters" value={parameters} />
          <Value label="Model config" value={modelConfig} />
          <Value label="Code" value={git} />
        </div>
      </Card>
      <Card title="Experiment metrics" actions={button('Log a metric', LoggedMetricForm)}>
        <p className="muted">
          Figures about the whole experiment, logged or computed by run evaluators. A policy’s{' '}
          <code>experiment_metrics</code> gates them.
        </p>
        <Facts facts={Object.fromEntries(experimentMetrics.map(({ name, value }) => [name, String(value)]))} />
      </Card>
    </>
  );
}
