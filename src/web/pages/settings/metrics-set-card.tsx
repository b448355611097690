import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { useAction } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { UNKNOWN } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice } from '../../ui/states.tsx';
import { isObject } from '../../ui/value.tsx';
import { configSummary, type EditedMetric, type Metric, MetricForm } from './metric-form.tsx';

export const SetFields = graphql(`
  fragment SetFields on MetricsSet {
    id label description pinned isProjectDefault entries { name kind config threshold enabled }
  }
`);
const Update = graphql('mutation UpdateSet($input: UpdateMetricsSetInput!) { updateMetricsSet(input: $input) { id } }');
const Copy = graphql('mutation CopySet($id: ID!) { createMetricsSetVersion(input: { id: $id }) { id } }');
const MakeDefault = graphql('mutation MakeDefaultSet($id: ID!) { setDefaultMetricsSet(id: $id) { id } }');
const Delete = graphql('mutation DeleteSet($id: ID!) { deleteMetricsSet(id: $id) { deletedId } }');

type MetricsSet = ResultOf<typeof SetFields>;

function EntryDialog({ set, entry, onClose }: { set: MetricsSet; entry?: Metric; onClose(): void }) {
  const update = useAction(Update);
  async function save(metric: EditedMetric) {
    if (!entry && set.entries.some(({ name }) => name === metric.name))
      throw new Error(`${set.label} already has a metric named ${metric.name}. Choose another name.`);
    // The server merges configs, so a key that was emptied must be taken away by name.
    const cleared = Object.fromEntries(
      Object.keys(isObject(entry?.config) ? entry.config : {}).map((key) => [key, null]),
    );
    const entries = [{ ...metric, kind: entry ? undefined : metric.kind, config: { ...cleared, ...metric.config } }];
    if (await update.run({ input: { id: set.id, entries } })) onClose();
  }
  const remove = async (name: string) => (await update.run({ input: { id: set.id, remove: [name] } })) && onClose();
  return (
    <Dialog title={`${entry?.name ?? 'A new metric'} in ${set.label}`} onClose={onClose}>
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
    </Dialog>
  );
}

export function MetricsSetCard({ set }: { set: MetricsSet }) {
  const { id, label, pinned, isProjectDefault } = set;
  const update = useAction(Update);
  const copy = useAction(Copy);
  const makeDefault = useAction(MakeDefault);
  const [open, setOpen] = useState<{ entry?: Metric }>();
  const can = useCan();
  const fixed = pinned || !can('WRITE');
  const actions = (
    <>
      {isProjectDefault && <Badge>The project’s default</Badge>}
      {!pinned && (
        <Button needs="WRITE" onClick={() => setOpen({})}>
          Add a metric
        </Button>
      )}
      <Button needs="WRITE" busy={copy.busy} onClick={() => copy.run({ id })}>
        Copy to the next version
      </Button>
      {!isProjectDefault && (
        <Button needs="WRITE" onClick={() => makeDefault.run({ id })}>
          Make default
        </Button>
      )}
      {!isProjectDefault && !pinned && <RemoveButton mutation={Delete} id={id} what={label} />}
    </>
  );
  return (
    <Card title={label} actions={actions}>
      {set.description && <p className="muted">{set.description}</p>}
      <Notice>{pinned && 'An experiment pins this version. To change it, copy it to the next.'}</Notice>
      <Notice tone="bad">{update.error ?? copy.error ?? makeDefault.error}</Notice>
      <table className="plain-table set-entries">
        <thead>
          <tr>
            <th>Metric</th>
            <th>Kind and config</th>
            <th className="numeric">Threshold</th>
          </tr>
        </thead>
        <tbody>
          {set.entries.map((entry) => {
            const { name, kind, config, threshold, enabled } = entry;
            const toggle = (enabled: boolean) => update.run({ input: { id, entries: [{ name, enabled }] } });
            return (
              <tr key={name}>
                <th scope="row">
                  {fixed ? (
                    `${name}${enabled ? '' : ' (off)'}`
                  ) : (
                    <Checkbox label={name} checked={enabled} onChange={toggle} />
                  )}
                </th>
                <td>
                  {fixed ? (
                    kind
                  ) : (
                    <button type="button" className="link" title={`Edit ${name}`} onClick={() => setOpen({ entry })}>
                      {kind}
                    </button>
                  )}{' '}
                  <code className="muted">{configSummary(config).slice(0, 200)}</code>
                </td>
                <td className="numeric">{threshold ?? UNKNOWN}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
      {open && <EntryDialog set={set} {...open} onClose={() => setOpen(undefined)} />}
    </Card>
  );
}
