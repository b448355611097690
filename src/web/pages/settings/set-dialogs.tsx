// The dialogs that change one metrics set.
import { useState } from 'react';
import { canonicalJson } from '../../../base/json.ts';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextArea, TextField } from '../../ui/form.tsx';
import { Empty, Notice, QueryState } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { configSummary, type EditedMetric, MetricForm } from './metric-form.tsx';
import { useAsOpened } from './version-guard.tsx';

export const SetFields = graphql(`
  fragment SetFields on MetricsSet {
    id name version label description pinned isProjectDefault
    entries { name kind config threshold enabled revision problem evaluator { name version } }
  }
`);
export const UpdateSet = graphql(
  'mutation UpdateSet($input: UpdateMetricsSetInput!) { updateMetricsSet(input: $input) { id } }',
);
const Saved = graphql(`
  query SavedEvaluators($slug: String!) {
    project(slug: $slug) { evaluators(first: 1000) { nodes { id name version kind config } } }
  }
`);

export type MetricsSet = ResultOf<typeof SetFields>;
export type Entry = MetricsSet['entries'][number];

interface SetDialogProps {
  set: MetricsSet;
  onRefused?(): void;
  onClose(): void;
}

function changeOf(entry: Entry, { name, config, threshold }: EditedMetric) {
  const change = { name, threshold, ifRevision: entry.revision };
  // A config that is sent is checked by its plugin, which may be gone.
  if (canonicalJson(config) === canonicalJson(entry.config)) return change;
  // The server merges configs, so a key that was emptied must be taken away by name.
  const cleared = Object.fromEntries(Object.keys(isObject(entry.config) ? entry.config : {}).map((key) => [key, null]));
  return { ...change, config: { ...cleared, ...config } };
}

/** Edits the entry of that name, or without one, adds an entry. */
export function EntryDialog({ set, name, onRefused, onClose }: SetDialogProps & { name?: string }) {
  const entry = useAsOpened(set.entries.find((one) => one.name === name));
  const update = useAction(UpdateSet);
  async function save(metric: EditedMetric) {
    const entries = [entry ? changeOf(entry, metric) : { ...metric, ifNew: true }];
    if (await update.run({ input: { id: set.id, entries } })) onClose();
    else onRefused?.();
  }
  const remove = async (name: string) => (await update.run({ input: { id: set.id, remove: [name] } })) && onClose();
  return (
    <Dialog title={`${name ?? 'A new metric'} in ${set.label}`} onClose={onClose}>
      <Notice tone="unsure">{entry?.problem}</Notice>
      {name && !entry ? (
        <Empty title="The set has no such metric">It may have been removed.</Empty>
      ) : (
        <MetricForm
          initial={entry}
          submitLabel="Save"
          action={update}
          onSubmit={save}
          actions={
            entry && (
              <Button needs="WRITE" variant="danger" onClick={() => remove(entry.name)}>
                Remove from the set
              </Button>
            )
          }
        />
      )}
    </Dialog>
  );
}

export function SavedEvaluatorDialog({ set, onClose }: SetDialogProps) {
  const view = useView(Saved, { slug: useProject().slug });
  const evaluators = view.data?.project?.evaluators.nodes ?? [];
  const [id, choose] = useState('');
  const [name, setName] = useState('');
  const { run, error } = useAction(UpdateSet);
  const chosen = evaluators.find((one) => one.id === id) ?? evaluators[0];
  async function add(evaluatorId: string) {
    if (await run({ input: { id: set.id, entries: [{ evaluatorId, name: name || null, ifNew: true }] } })) onClose();
  }
  return (
    <Dialog
      title={`A saved evaluator in ${set.label}`}
      description="The set takes a copy of this version. Later versions do not change it."
      onClose={onClose}
    >
      <QueryState view={view}>
        {() =>
          chosen ? (
            <Form needs="WRITE" onSubmit={() => add(chosen.id)} submitLabel="Add" error={error}>
              <Select
                label="Evaluator"
                hint={[chosen.kind, configSummary(chosen.config).slice(0, 200)].filter(Boolean).join(' · ')}
                value={chosen.id}
                onChange={choose}
                options={evaluators.map(({ id, name, version }) => ({ value: id, label: `${name} v${version}` }))}
              />
              <TextField label="Metric name" placeholder={chosen.name} value={name} onChange={setName} />
            </Form>
          ) : (
            <Empty title="No evaluators yet">Save one on the Evaluators tab.</Empty>
          )
        }
      </QueryState>
    </Dialog>
  );
}

export function DescriptionDialog({ set, onClose }: SetDialogProps) {
  const [description, setDescription] = useState(set.description ?? '');
  const { run, error } = useAction(UpdateSet);
  const submit = async () => (await run({ input: { id: set.id, description: description || null } })) && onClose();
  return (
    <Dialog title={set.label} onClose={onClose}>
      <Form needs="WRITE" onSubmit={submit} submitLabel="Save" error={error}>
        <TextArea label="Description" value={description} onChange={setDescription} />
      </Form>
    </Dialog>
  );
}
