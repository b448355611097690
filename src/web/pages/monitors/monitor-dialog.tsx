import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction } from '../../api/hooks.ts';
import { useWarnings } from '../../api/warnings.ts';
import { useProject } from '../../shell/project.ts';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';
import { Conditions, TRACE_CONDITIONS } from '../settings/rule-conditions.tsx';
import { ValuePicker } from '../traces/value-picker.tsx';
import type { Monitor } from './monitor.tsx';
import { formOf, inputOf, isAmount, isScore, type MonitorForm } from './monitor-form.ts';

const Save = graphql('mutation SaveMonitor($input: SetMonitorInput!) { setMonitor(input: $input) { secret } }');
const Warnings = graphql(`
  query MonitorWarnings($slug: String!, $scoreName: String!) { project(slug: $slug) { monitorWarnings(scoreName: $scoreName) } }
`);

const choices = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }));

const FIGURES = choices({
  ERROR_RATE: 'The error rate',
  PASS_RATE: 'A score’s pass rate',
  SCORE_MEAN: 'A score’s mean',
  LATENCY: 'Latency',
  COST: 'Cost of a trace',
});
const BOUNDS: Record<string, string> = {
  ERROR_RATE: 'Highest error rate, in percent',
  PASS_RATE: 'Lowest pass rate, in percent',
  SCORE_MEAN: 'Worst mean',
  LATENCY: 'Highest latency, in ms',
  COST: 'Highest cost, in US dollars',
};
const PERIODS = choices({ 1: 'The last day', 7: 'The last 7 days', 28: 'The last 28 days' });
const UNITS = choices({ USER: 'A user’s visit', SESSION: 'A session', TRACE: 'Each trace' });
const FORMATS = choices({ '': 'By the URL', JSON: 'JSON', SLACK: 'Slack message' });
const CONDITIONS = { ...TRACE_CONDITIONS, model: 'Model' };
const NUMBER = { type: 'number', step: 'any' };

type TextKey = { [Key in keyof MonitorForm]: MonitorForm[Key] extends string ? Key : never }[keyof MonitorForm];

interface MonitorDialogProps {
  monitor?: Monitor;
  onClose(): void;
}

export function MonitorDialog({ monitor, onClose }: MonitorDialogProps) {
  const { id: projectId, slug } = useProject();
  const [form, setForm] = useState(() => formOf(monitor));
  const [secret, setSecret] = useState<string>();
  const { run, error } = useAction(Save);
  // The page goes on polling, so the revision is the one that the form was filled from.
  const [guard] = useState(monitor ? { ifRevision: monitor.revision } : { ifNew: true });
  const change = (changes: Partial<MonitorForm>) => setForm({ ...form, ...changes });
  const bind = (key: TextKey) => ({ value: form[key], onChange: (value: string) => change({ [key]: value }) });
  const { figure, scoreName } = form;
  const asked = isScore(figure) ? { slug, scoreName } : undefined;
  const { warnings, confirmed } = useWarnings(Warnings, asked, (data) => data.project?.monitorWarnings);

  async function submit() {
    if (!(await confirmed())) return;
    const saved = (await run({ input: { ...inputOf(form, projectId, monitor), ...guard } }))?.setMonitor;
    if (saved?.secret) setSecret(saved.secret);
    else if (saved) onClose();
  }
  if (secret) {
    return (
      <Dialog title="Signing secret" description="Calls are signed with it. It is not shown again." onClose={onClose}>
        <Form onSubmit={onClose} submitLabel="Done">
          <TextField label="Secret" className="mono" readOnly value={secret} onChange={() => {}} />
        </Form>
      </Dialog>
    );
  }
  return (
    <Dialog
      title={monitor?.name ?? 'New monitor'}
      description={monitor && 'A change to what it watches starts its test again, and closes any alarm.'}
      onClose={onClose}
    >
      <Form needs="WRITE" onSubmit={submit} submitLabel={warnings ? 'Save all the same' : 'Save monitor'} error={error}>
        {!monitor && <TextField label="Name" {...bind('name')} required />}
        <Select
          label="What it watches"
          options={FIGURES}
          value={figure}
          onChange={(value) => change({ figure: value, bound: '', tolerance: '' })}
        />
        {isScore(figure) && <ValuePicker field="SCORE_NAME" label="Score name" {...bind('scoreName')} required />}
        {figure === 'SCORE_MEAN' && (
          <>
            <TextField label="Worst possible score" {...NUMBER} {...bind('worst')} required />
            <TextField label="Best possible score" {...NUMBER} {...bind('best')} required />
          </>
        )}
        {isAmount(figure) && <TextField label="Percentile" {...NUMBER} {...bind('percentile')} required />}
        <Select
          label="Compared with"
          hint={form.against !== 'bound' && 'The period is measured once, and does not move afterwards.'}
          options={[
            ...choices({ bound: 'A fixed bound', ...(monitor?.earlier && { kept: 'Its period' }) }),
            ...PERIODS,
          ]}
          {...bind('against')}
        />
        {form.against === 'bound' ? (
          <TextField label={BOUNDS[figure] ?? 'Bound'} {...NUMBER} {...bind('bound')} required />
        ) : (
          <TextField
            label={`Tolerance, in ${isAmount(figure) ? 'percent' : figure === 'SCORE_MEAN' ? 'the score’s units' : 'percentage points'}`}
            hint="How much worse is still in order."
            placeholder="The default"
            {...NUMBER}
            {...bind('tolerance')}
          />
        )}
        <TextField
          label="False alarms a year"
          hint="The most to expect while all is well, at any traffic. Fewer make it a little slower to fire."
          {...NUMBER}
          {...bind('falseAlarmsPerYear')}
          required
        />
        <TextField
          label="Webhook URL"
          type="url"
          autoComplete="off"
          hint="On a host that the operator allows. It is not shown again."
          placeholder={monitor?.webhookHost ? `Keep the one at ${monitor.webhookHost}` : 'None'}
          {...bind('webhookUrl')}
        />
        <details>
          <summary>Which traces, and more</summary>
          <div className="stack">
            <Conditions labels={CONDITIONS} filter={form.filter} onChange={(filter) => change({ filter })} />
            <Select label="What counts once" options={UNITS} {...bind('unit')} />
            <TextField label="Seconds of quiet before it counts" type="number" {...bind('quietSeconds')} />
            {isScore(figure) && (
              <TextField label="Seconds that traces may come with no score" type="number" {...bind('silenceSeconds')} />
            )}
            <Select label="Webhook format" options={FORMATS} {...bind('webhookFormat')} />
            {monitor?.webhookHost && (
              <>
                <Checkbox
                  label="Make a new signing secret"
                  checked={form.rotateSecret}
                  onChange={(rotateSecret) => change({ rotateSecret })}
                />
                <Checkbox
                  label="Remove the webhook"
                  checked={form.removeWebhook}
                  onChange={(removeWebhook) => change({ removeWebhook })}
                />
              </>
            )}
          </div>
        </details>
        <div aria-live="polite">
          <Notice tone="unsure">{warnings && `Not saved yet. ${warnings}`}</Notice>
        </div>
      </Form>
    </Dialog>
  );
}
