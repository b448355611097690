import { ArrowDown, ArrowUp } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useCan } from '../../api/access.ts';
import { refreshViews } from '../../api/connection.ts';
import { useDrawer } from '../../api/drawer.ts';
import { useAction, useParam } from '../../api/hooks.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/form.tsx';
import { UNKNOWN } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';
import { Notice } from '../../ui/states.tsx';
import { configSummary } from './metric-form.tsx';
import { ProblemBadge, problemsOf } from './problems.tsx';
import {
  DescriptionDialog,
  type Entry,
  EntryDialog,
  type MetricsSet,
  SavedEvaluatorDialog,
  UpdateSet,
} from './set-dialogs.tsx';

const Copy = graphql(
  'mutation CopySet($input: CreateMetricsSetVersionInput!) { createMetricsSetVersion(input: $input) { id } }',
);
const MakeDefault = graphql('mutation MakeDefaultSet($id: ID!) { setDefaultMetricsSet(id: $id) { id } }');
const Delete = graphql('mutation DeleteSet($id: ID!) { deleteMetricsSet(id: $id) { deletedId } }');

const DIALOGS = {
  'Add a metric': EntryDialog,
  'Add a saved evaluator': SavedEvaluatorDialog,
  'Edit the description': DescriptionDialog,
};
const MOVES = [
  { step: -1, word: 'up', icon: ArrowUp },
  { step: 1, word: 'down', icon: ArrowDown },
];

interface EntryRowProps {
  entry: Entry;
  /** Absent when the set cannot be edited. */
  edits?: { open(): void; toggle(enabled: boolean): void; canMove(step: number): boolean; move(step: number): void };
}

function EntryRow({ entry: { name, kind, config, threshold, enabled, problem, evaluator }, edits }: EntryRowProps) {
  return (
    <tr>
      <th scope="row">
        {edits ? (
          <Checkbox label={name} checked={enabled} onChange={edits.toggle} />
        ) : (
          `${name}${enabled ? '' : ' (off)'}`
        )}
      </th>
      <td>
        {edits ? (
          <button type="button" className="link" title={`Edit ${name}`} onClick={edits.open}>
            {kind}
          </button>
        ) : (
          kind
        )}{' '}
        <ProblemBadge problem={problem} /> <code className="muted">{configSummary(config).slice(0, 200)}</code>{' '}
        {evaluator && <small>{`from ${evaluator.name} v${evaluator.version}`}</small>}
      </td>
      <td className="numeric">{threshold ?? UNKNOWN}</td>
      {edits && (
        <td className="numeric">
          {MOVES.map(({ step, word, icon }) => (
            <Button
              key={word}
              variant="ghost"
              icon={icon}
              aria-label={`Move ${name} ${word}`}
              disabled={!edits.canMove(step)}
              onClick={() => edits.move(step)}
            />
          ))}
        </td>
      )}
    </tr>
  );
}

/** `latest` is the latest version of the set's name. */
export function MetricsSetCard({ set, latest }: { set: MetricsSet; latest: number }) {
  const { id, label, pinned, isProjectDefault, entries } = set;
  const update = useAction(UpdateSet);
  const copy = useAction(Copy);
  const makeDefault = useAction(MakeDefault);
  const [dialog, setDialog] = useState<keyof typeof DIALOGS>();
  const [openMetric, showMetric] = useDrawer('metric', 'set');
  const [openSet] = useParam('set');
  const can = useCan();
  const editable = !pinned && can('WRITE');
  const OpenDialog = dialog && DIALOGS[dialog];
  const copying = { input: { id, ifLatestVersion: latest } };
  const names = entries.map(({ name }) => name);
  const editsOf = (name: string, at: number): EntryRowProps['edits'] => ({
    open: () => showMetric(name, { set: id }),
    toggle: (enabled) => update.run({ input: { id, entries: [{ name, enabled }] } }),
    canMove: (step) => at + step in names,
    move: (step) => update.run({ input: { id, order: names.toSpliced(at, 1).toSpliced(at + step, 0, name) } }),
  });
  const actions = (
    <>
      {isProjectDefault && <Badge>The project’s default</Badge>}
      {set.version < latest ? (
        <RemoveButton
          mutation={Copy}
          variables={copying}
          verb="Restore"
          what={label}
          description={`A copy of it becomes version ${latest + 1}, without the changes of version ${latest}.`}
        />
      ) : (
        <Button needs="WRITE" busy={copy.busy} onClick={async () => (await copy.run(copying)) ?? refreshViews()}>
          Copy to the next version
        </Button>
      )}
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
      <Notice tone="unsure">{problemsOf(entries)}</Notice>
      <Notice tone="bad">{update.error ?? copy.error ?? makeDefault.error}</Notice>
      <table className="plain-table set-entries">
        <thead>
          <tr>
            <th>Metric</th>
            <th>Kind and config</th>
            <th className="numeric">Threshold</th>
            {editable && <th className="numeric">Order</th>}
          </tr>
        </thead>
        <tbody>
          {entries.map((entry, at) => (
            <EntryRow key={entry.name} entry={entry} edits={editable ? editsOf(entry.name, at) : undefined} />
          ))}
        </tbody>
      </table>
      {editable && (
        <div className="row">
          {(Object.keys(DIALOGS) as (keyof typeof DIALOGS)[]).map((title) => (
            <Button key={title} onClick={() => setDialog(title)}>
              {title}
            </Button>
          ))}
        </div>
      )}
      {OpenDialog && <OpenDialog set={set} onClose={() => setDialog(undefined)} />}
      {openMetric && openSet === id && (
        <EntryDialog
          key={openMetric}
          set={set}
          name={openMetric}
          onRefused={refreshViews}
          onClose={() => showMetric(null)}
        />
      )}
    </Card>
  );
}
