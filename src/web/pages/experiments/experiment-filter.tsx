// The filters of the list of experiments, which are kept in the query string.
import { ListFilter, X } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import type { Json } from '../../../base/json.ts';
import { useParam, useSetParams, useView } from '../../api/hooks.ts';
import { useProject } from '../../shell/project.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, parseJsonField, Select, TextField } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { SearchBox } from '../../ui/search-box.tsx';
import { ExperimentPins } from './experiment-options.tsx';
import { DatasetNames } from './new-experiment.tsx';

const STATUSES = ['CREATED', 'RUNNING', 'COMPLETED', 'FAILED', 'CANCELLED'] as const;

const MORE = {
  branch: 'Branch',
  commit: 'Commit',
  parameters: 'Parameters',
  appConfig: 'App config',
  from: 'First day',
  to: 'Last day',
};
const MORE_NAMES = Object.keys(MORE) as (keyof typeof MORE)[];

/** The start of a day, or of one after it, in the browser's time zone. */
function startOf(day: string | null, daysLater = 0): string | null {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + daysLater);
  return Number.isNaN(date.getTime()) ? null : date.toISOString();
}

function parametersOf(text: string | null): Json {
  try {
    return JSON.parse(text ?? 'null');
  } catch {
    // The server says that it must be an object.
    return text;
  }
}

export function useExperimentFilter() {
  const [params] = useSearchParams();
  const status = STATUSES.find((each) => each === params.get('status'));
  return {
    search: params.get('search'),
    datasetId: params.get('dataset'),
    status: status ? [status] : null,
    branch: params.get('branch'),
    commit: params.get('commit'),
    parameters: parametersOf(params.get('parameters')),
    appConfigId: params.get('appConfig'),
    from: startOf(params.get('from')),
    to: startOf(params.get('to'), 1),
  };
}

function MoreFilters({ appConfigs, onClose }: { appConfigs: { value: string; label: string }[]; onClose(): void }) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [typed, setTyped] = useState(Object.fromEntries(MORE_NAMES.map((name) => [name, params.get(name) ?? ''])));
  const field = (name: keyof typeof MORE) => ({
    label: MORE[name],
    value: typed[name] ?? '',
    onChange: (text: string) => setTyped({ ...typed, [name]: text }),
  });
  function apply() {
    parseJsonField('The parameters', typed.parameters ?? '');
    setParams(typed);
    onClose();
  }
  return (
    <Dialog title="More filters" onClose={onClose}>
      <Form onSubmit={apply} submitLabel="Apply">
        <TextField {...field('branch')} />
        <TextField {...field('commit')} hint="Its hash, or the start of it." />
        <TextField {...field('parameters')} className="mono" placeholder='{"model": "small"}' />
        <Select {...field('appConfig')} options={[{ value: '', label: 'Any' }, ...appConfigs]} />
        <TextField {...field('from')} type="date" />
        <TextField {...field('to')} type="date" />
      </Form>
    </Dialog>
  );
}

export function ExperimentFilterFields() {
  const { slug } = useProject();
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [datasetId, setDatasetId] = useParam('dataset');
  const [status, setStatus] = useParam('status');
  const [more, setMore] = useState(false);
  const datasets = useView(DatasetNames, { slug }).data?.project?.datasets.nodes ?? [];
  const pins = useView(ExperimentPins, { slug }, { pause: !more && !params.has('appConfig') }).data?.project;
  const appConfigs = (pins?.appConfigs.nodes ?? []).map(({ id, name, version }) => ({
    value: id,
    label: `${name} v${version}`,
  }));
  const shown = (value: string | null) => appConfigs.find((config) => config.value === value)?.label ?? value;
  const all = { value: '', label: 'All' };
  return (
    <div className="row">
      <SearchBox label="Search experiments" />
      <Select
        inline
        label="Dataset"
        value={datasetId}
        onChange={setDatasetId}
        options={[all, ...datasets.map(({ id, name }) => ({ value: id, label: name }))]}
      />
      <Select
        inline
        label="Status"
        value={status}
        onChange={setStatus}
        options={[all, ...STATUSES.map((value) => ({ value, label: sentenceCase(value) }))]}
      />
      <Button icon={ListFilter} onClick={() => setMore(true)}>
        More filters
      </Button>
      {MORE_NAMES.filter((name) => params.has(name)).map((name) => (
        <Button key={name} icon={X} title="Remove this filter" onClick={() => setParams({ [name]: null })}>
          {MORE[name]}: {shown(params.get(name))}
        </Button>
      ))}
      {more && <MoreFilters appConfigs={appConfigs} onClose={() => setMore(false)} />}
    </div>
  );
}
