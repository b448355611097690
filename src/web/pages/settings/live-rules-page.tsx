import { useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useAction, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { useProject } from '../../shell/project.ts';
import { Badge } from '../../ui/badge.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Form, Select, TextField } from '../../ui/form.tsx';
import { asText, formatPercent } from '../../ui/format.ts';
import { Empty } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { isObject } from '../../ui/value.tsx';
import { configSummary } from './metric-form.tsx';
import { RemoveButton } from './remove-button.tsx';
import { SettingsPage } from './settings-page.tsx';

const RuleFields = graphql(`
  fragment RuleFields on LiveRule { id name enabled filter samplingRate metricsSet { id label } }
`);
const Rules = graphql('query LiveRules($slug: String!) { project(slug: $slug) { liveRules { ...RuleFields } } }', [
  RuleFields,
]);
const Sets = graphql(`
  query SetLabels($slug: String!) { project(slug: $slug) { metricsSets(first: 1000) { nodes { value: id label } } } }
`);
const Save = graphql('mutation SaveRule($input: SetLiveRuleInput!) { setLiveRule(input: $input) { id } }');
const Delete = graphql('mutation DeleteRule($id: ID!) { deleteLiveRule(id: $id) { deletedId } }');

type Rule = ResultOf<typeof RuleFields>;

const CONDITIONS = { environment: 'Environment', name: 'Trace name', release: 'Release' };
const DEFAULT_SET = { value: '', label: 'The project’s default' };
const ONE_PAGE = { hasNextPage: false, endCursor: null };

function RuleDialog({ rule, taken, onClose }: { rule?: Rule; taken: string[]; onClose(): void }) {
  const { id: projectId, slug } = useProject();
  const sets = useView(Sets, { slug }).data?.project?.metricsSets.nodes ?? [];
  const [name, setName] = useState(rule?.name ?? '');
  // Conditions that have no field here are kept as they are.
  const [filter, setFilter] = useState(isObject(rule?.filter) ? rule.filter : {});
  const [percent, setPercent] = useState(String(Number((100 * (rule?.samplingRate ?? 0.1)).toPrecision(9))));
  const [setId, chooseSet] = useState(rule?.metricsSet?.id ?? '');
  const [enabled, setEnabled] = useState(rule?.enabled ?? true);
  const { run, busy, error } = useAction(Save);
  async function submit() {
    if (!rule && taken.includes(name.trim())) throw new Error(`A rule is already named "${name}".`);
    const conditions = Object.fromEntries(Object.entries(filter).filter(([, value]) => value !== ''));
    const taking = { filter: conditions, samplingRate: Number(percent) / 100, metricsSetId: setId || null };
    if (await run({ input: { projectId, name, enabled, ...taking } })) onClose();
  }
  return (
    <Dialog title={rule?.name ?? 'New live rule'} onClose={onClose}>
      <Form
        onSubmit={submit}
        submitLabel="Save rule"
        busy={busy}
        error={error}
        actions={rule && <RemoveButton mutation={Delete} id={rule.id} what={rule.name} onDone={onClose} />}
      >
        {!rule && <TextField label="Name" value={name} onChange={setName} required />}
        {Object.entries(CONDITIONS).map(([key, label]) => (
          <TextField
            key={key}
            label={label}
            placeholder="Any"
            value={asText(filter[key])}
            onChange={(value) => setFilter({ ...filter, [key]: value })}
          />
        ))}
        <TextField
          label="Sample, in percent"
          hint="This is what bounds the judge’s cost."
          type="number"
          min={0}
          max={100}
          step="any"
          value={percent}
          onChange={setPercent}
          required
        />
        <Select label="Metrics set" value={setId} onChange={chooseSet} options={[DEFAULT_SET, ...sets]} />
        <Checkbox label="Enabled" checked={enabled} onChange={setEnabled} />
      </Form>
    </Dialog>
  );
}

export function LiveRulesPage() {
  const { slug } = useProject();
  const pages = usePages(Rules, { slug }, ({ project }) => project && { nodes: project.liveRules, pageInfo: ONE_PAGE });
  const [open, setOpen] = useState<{ rule?: Rule }>();
  return (
    <SettingsPage
      noun="live rule"
      about="Which traces are scored as they arrive. Rules are tried in this order."
      operation={pages.operation}
      onNew={() => setOpen({})}
    >
      <Table
        label="Live rules"
        pages={pages}
        rowKey={({ id }) => id}
        onOpen={(rule) => setOpen({ rule })}
        columns={[
          { header: 'Name', cell: ({ name }) => <strong>{name}</strong> },
          { header: 'Takes', width: '2fr', cell: ({ filter }) => configSummary(filter) || 'Every trace' },
          { header: 'Sample', width: 90, numeric: true, cell: ({ samplingRate }) => formatPercent(samplingRate) },
          { header: 'Metrics set', cell: ({ metricsSet }) => (metricsSet ?? DEFAULT_SET).label },
          {
            header: 'State',
            width: 90,
            cell: ({ enabled }) => (enabled ? <Badge tone="good">On</Badge> : <Badge>Off</Badge>),
          },
        ]}
        empty={<Empty title="No live rules yet">Add one to have a sample of production traces scored.</Empty>}
      />
      {open && (
        <RuleDialog {...open} taken={pages.rows?.map(({ name }) => name) ?? []} onClose={() => setOpen(undefined)} />
      )}
    </SettingsPage>
  );
}
