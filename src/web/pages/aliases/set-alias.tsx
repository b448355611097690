import { Tag } from 'lucide-react';
import { useState } from 'react';
import { graphql } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, SearchField, Select, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';
import { useAliasMove } from './alias-move.ts';

const OFFERED = 100;

const SetAlias = graphql(
  'mutation SetAlias($input: SetExperimentAliasInput!) { setExperimentAlias(input: $input) { id } }',
);

const Targets = graphql(`
  query AliasTargets($slug: String!, $search: String, $first: Int!) {
    project(slug: $slug) { experiments(first: $first, filter: { search: $search }) { nodes { id name dataset { name } } } }
  }
`);

function ExperimentPicker({ value, onChange }: { value: string; onChange(id: string): void }) {
  const [search, setSearch] = useState('');
  const experiments =
    useView(Targets, { slug: useProject().slug, search, first: OFFERED }).data?.project?.experiments.nodes ?? [];
  function find(text: string): void {
    setSearch(text);
    onChange('');
  }
  return (
    <>
      {(search || experiments.length === OFFERED) && (
        <SearchField label="Search experiments" value={search} onChange={find} />
      )}
      <Select
        label="Experiment"
        required
        value={value}
        onChange={onChange}
        options={[
          { value: '', label: 'Choose…' },
          ...experiments.map(({ id, name, dataset }) => ({ value: id, label: `${name}, on ${dataset.name}` })),
        ]}
      />
    </>
  );
}

/** The dialog asks for whichever of the two is not given. */
interface SetAliasProps {
  alias?: string;
  experiment?: { id: string; name: string };
}

function SetAliasForm({ alias, experiment, onDone }: SetAliasProps & { onDone(): void }) {
  const [typed, setTyped] = useState(alias ?? 'main');
  const [experimentId, setExperimentId] = useState(experiment?.id ?? '');
  const [note, setNote] = useState('');
  const [force, setForce] = useState(false);
  const { name, move, error: unknown, refresh } = useAliasMove(typed, { candidate: experimentId });
  const { run, error } = useAction(SetAlias);
  const replaced = move?.holder?.id === experimentId ? undefined : move?.holder;
  async function submit() {
    const expectedExperimentId = move?.holder?.id ?? null;
    if (await run({ input: { name, experimentId, expectedExperimentId, force, note: note || null } })) onDone();
    else refresh();
  }
  return (
    <Form
      needs="WRITE"
      onSubmit={submit}
      submitLabel={replaced ? 'Move alias' : 'Set alias'}
      error={error ?? unknown}
      disabled={!move}
    >
      {!alias && <TextField label="Alias" required value={typed} onChange={setTyped} />}
      {!experiment && <ExperimentPicker value={experimentId} onChange={setExperimentId} />}
      <TextField label="Note" hint="Why, for its history." value={note} onChange={setNote} />
      {move?.lastDecision?.passed === false && (
        <Notice tone="bad">The last decision on this experiment blocked it.</Notice>
      )}
      {replaced && (
        <>
          <Notice tone="unsure">
            {name} now points at {replaced.name}, and this moves it with no check against that. To move it only on a
            pass, record a decision in Compare.
          </Notice>
          <Checkbox label="Allow another dataset or metrics set" checked={force} onChange={setForce} />
        </>
      )}
    </Form>
  );
}

export function SetAliasButton(props: SetAliasProps) {
  const { alias, experiment } = props;
  const [asking, setAsking] = useState(false);
  const title = alias
    ? `Move the alias ${alias}`
    : experiment
      ? `Point an alias at ${experiment.name}`
      : 'Set an alias';
  return (
    <>
      <Button needs="WRITE" icon={alias ? undefined : Tag} aria-label={alias && title} onClick={() => setAsking(true)}>
        {alias ? 'Move' : 'Set alias'}
      </Button>
      {asking && (
        <Dialog title={title} onClose={() => setAsking(false)}>
          <SetAliasForm {...props} onDone={() => setAsking(false)} />
        </Dialog>
      )}
    </>
  );
}
