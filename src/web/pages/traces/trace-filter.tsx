import { ListFilter, X } from 'lucide-react';
import { useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, SearchField, Select, TextField } from '../../ui/form.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { commaList } from './promote-dialog.tsx';

const RANGES = [
  { value: '', label: 'Any time', hours: 0, per: 'HOUR' },
  { value: '1h', label: 'Last hour', hours: 1, per: 'MINUTE' },
  { value: '24h', label: 'Last 24 hours', hours: 24, per: 'HOUR' },
  { value: '7d', label: 'Last 7 days', hours: 168, per: 'HOUR' },
  { value: '30d', label: 'Last 30 days', hours: 720, per: 'DAY' },
] as const;

const FIELDS = {
  environment: 'Environment',
  release: 'Release',
  userId: 'User',
  sessionId: 'Session',
  tags: 'Tags',
  minDurationMs: 'Slower than, in ms',
};

/** The filter that the query string describes, and the unit of time that suits it. */
export function useTraceFilter() {
  const [params] = useSearchParams();
  return useMemo(() => {
    const given = (name: string) => params.get(name) || undefined;
    const range = RANGES.find(({ value }) => value === given('range')) ?? RANGES[0];
    const filter: SchemaType<'TraceFilter'> = {
      search: given('search'),
      environment: given('environment'),
      release: given('release'),
      userId: given('userId'),
      sessionId: given('sessionId'),
      tags: given('tags') ? commaList(given('tags') ?? '') : undefined,
      minDurationMs: Number(given('minDurationMs')) || undefined,
      status: given('show') === 'errors' ? ['ERROR'] : undefined,
      score: given('show') === 'failed' ? { passed: false } : undefined,
      from: range.hours ? new Date(Date.now() - range.hours * 3_600_000).toISOString() : undefined,
    };
    return { filter, per: range.per, period: range.hours ? range.label : 'Last 48 hours' };
  }, [params]);
}

function MoreFilters({ onClose }: { onClose(): void }) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [typed, setTyped] = useState<Record<string, string>>({});
  function apply() {
    setParams(typed);
    onClose();
  }
  return (
    <Dialog title="Filter traces" description="A trace must meet every condition that is given." onClose={onClose}>
      <Form onSubmit={apply} submitLabel="Apply">
        {Object.entries(FIELDS).map(([name, label]) => (
          <TextField
            key={name}
            label={label}
            type={name === 'minDurationMs' ? 'number' : 'text'}
            value={typed[name] ?? params.get(name) ?? ''}
            onChange={(value) => setTyped({ ...typed, [name]: value })}
          />
        ))}
      </Form>
    </Dialog>
  );
}

export function TraceFilterBar() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [search, setSearch] = useParam('search');
  const [show, setShow] = useParam('show', 'all');
  const [range, setRange] = useParam('range');
  const [open, setOpen] = useState(false);
  const shows = [
    { value: 'all', label: 'All' },
    { value: 'errors', label: 'Errors' },
    { value: 'failed', label: 'Failed a score' },
  ];
  return (
    <div className="row">
      <SearchField label="Search by name or trace id" value={search} onChange={setSearch} />
      <Segmented label="Show" value={show} onChange={setShow} options={shows} />
      <Select inline label="Time" value={range} onChange={setRange} options={[...RANGES]} />
      <Button icon={ListFilter} onClick={() => setOpen(true)}>
        More filters
      </Button>
      {Object.entries(FIELDS)
        .filter(([name]) => params.get(name))
        .map(([name, label]) => (
          <Button key={name} icon={X} title="Remove this filter" onClick={() => setParams({ [name]: null })}>
            {label}: {params.get(name)}
          </Button>
        ))}
      {open && <MoreFilters onClose={() => setOpen(false)} />}
    </div>
  );
}
