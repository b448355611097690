import { type ReactNode, useMemo, useState } from 'react';
import type { Json, JsonObject } from '../../../base/json.ts';
import { graphql } from '../../../sdk/graphql.ts';
import { useDryRun } from '../../api/dry-run.ts';
import { useView } from '../../api/hooks.ts';
import { Form, parseObjectField, Select, TextArea, TextField } from '../../ui/form.tsx';
import { asText } from '../../ui/format.ts';
import { Notice, QueryState } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { type ConfigField, edited, fieldsOf, textOf } from './config-schema.ts';

const Kinds = graphql('query Kinds { evaluatorKinds { kind description configSchema uses } }');

// `evaluatorConfig` makes the query fail for a config that is not finished, so that nothing is said of it yet.
const Warnings = graphql(`
  query Warnings($kind: String!, $config: JSON) {
    evaluatorConfig(kind: $kind, config: $config)
    evaluatorObstacle(kind: $kind, config: $config)
    evaluatorWarnings(kind: $kind, config: $config)
  }
`);

export interface Metric {
  name: string;
  kind: string;
  config: Json;
  threshold: number | null;
}

export type EditedMetric = Omit<Metric, 'config'> & { config: JsonObject };

export const configSummary = (config: Json): string =>
  Object.entries(isObject(config) ? config : {})
    .map(([name, value]) => `${name}: ${textOf(value)}`)
    .join(', ');

function ConfigControl({ field, ...state }: { field: ConfigField; value: string; onChange(text: string): void }) {
  const { name, control, choices, required, description, fallback } = field;
  const shared = { ...state, label: name, required, hint: description.replaceAll('`', '') };
  const placeholder = textOf(fallback);
  if (control === 'choice') {
    const unset = { value: '', label: placeholder ? `Default (${placeholder})` : 'Not set' };
    return <Select {...shared} options={[unset, ...choices.map(textOf)]} />;
  }
  if (control === 'number') return <TextField {...shared} type="number" step="any" placeholder={placeholder} />;
  const json = control === 'json' && !field.takesText;
  return <TextArea {...shared} rows={required || json ? 3 : 1} placeholder={placeholder || (json ? 'JSON' : '')} />;
}

function ConfigWarnings({ kind, typedConfig }: { kind: string; typedConfig(): JsonObject }) {
  let typed: string | undefined;
  try {
    typed = JSON.stringify(typedConfig());
  } catch {
    // Submitting the form says what is wrong with it.
  }
  const variables = useMemo(() => (typed ? { kind, config: JSON.parse(typed) } : undefined), [kind, typed]);
  const { data } = useDryRun(Warnings, variables);
  return (
    <Notice tone="unsure">{data && [data.evaluatorObstacle ?? [], data.evaluatorWarnings].flat().join('\n')}</Notice>
  );
}

interface MetricFormProps {
  initial?: Metric;
  /** The kind that is chosen at first, when there is no `initial`. */
  firstKind?: string;
  /** Lets the name of `initial` be changed, for a metric that is not stored yet. */
  renamable?: boolean;
  /** Asks for no name, for a metric that will not be kept. */
  unnamed?: boolean;
  submitLabel: string;
  action: { busy: boolean; error?: string };
  actions?: ReactNode;
  onSubmit(metric: EditedMetric): Promise<void>;
  /** Fields that come before the metric's own. */
  before?: ReactNode;
  /** More fields, after the metric's own. */
  children?: ReactNode;
}

/** A kind, a name and a threshold, with a control for each property of the kind's config schema. */
export function MetricForm(props: MetricFormProps) {
  const {
    initial,
    firstKind = 'exact_match',
    unnamed,
    submitLabel,
    action,
    actions,
    onSubmit,
    before,
    children,
  } = props;
  const view = useView(Kinds, {});
  const [kind, setKind] = useState(initial?.kind ?? firstKind);
  const [name, setName] = useState(initial?.name ?? '');
  const [threshold, setThreshold] = useState(String(initial?.threshold ?? ''));
  const [edits, setEdits] = useState<Record<string, string>>({});
  const [whole, setWhole] = useState(asText(initial?.config));
  const config = kind === initial?.kind && isObject(initial.config) ? initial.config : {};
  const chosen = view.data?.evaluatorKinds.find((known) => known.kind === kind);
  const fields = fieldsOf(chosen?.configSchema);

  const typedConfig = (): JsonObject =>
    fields ? edited(config, fields, edits) : parseObjectField('The config', whole);
  function submit() {
    return onSubmit({
      name: name || kind,
      kind,
      config: typedConfig(),
      threshold: threshold ? Number(threshold) : null,
    });
  }
  function choose(next: string) {
    setKind(next);
    setEdits({});
  }
  return (
    <QueryState view={view}>
      {({ evaluatorKinds }) => (
        <Form
          needs="WRITE"
          onSubmit={submit}
          submitLabel={submitLabel}
          busy={action.busy}
          error={action.error}
          actions={actions}
        >
          {before}
          <Select
            label="Kind"
            hint={chosen?.description.replaceAll('`', '') ?? 'This server has not loaded its plugin.'}
            value={kind}
            onChange={choose}
            disabled={Boolean(initial)}
            options={[...new Set([kind, ...evaluatorKinds.map((known) => known.kind)])].sort()}
          />
          <Notice>{chosen?.uses.includes('judge') && 'It asks the judge that this server is configured with.'}</Notice>
          {!unnamed && (
            <TextField
              label="Metric name"
              placeholder={kind}
              value={name}
              onChange={setName}
              disabled={Boolean(initial) && !props.renamable}
            />
          )}
          {fields?.map((field) => (
            <ConfigControl
              key={`${kind} ${field.name}`}
              field={field}
              value={edits[field.name] ?? textOf(config[field.name])}
              onChange={(text) => setEdits({ ...edits, [field.name]: text })}
            />
          )) ?? <TextArea label="Config" className="mono" placeholder="{}" value={whole} onChange={setWhole} />}
          <ConfigWarnings kind={kind} typedConfig={typedConfig} />
          <TextField
            label="Threshold"
            hint="The lowest score that passes. Without one, the plugin decides, or else any score above 0 passes."
            type="number"
            min={0}
            max={1}
            step="any"
            value={threshold}
            onChange={setThreshold}
          />
          {children}
        </Form>
      )}
    </QueryState>
  );
}
