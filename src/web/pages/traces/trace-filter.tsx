import { ListFilter, X } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { useSearchParams } from 'react-router';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useParam, useSetParams } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, TextField } from '../../ui/form.tsx';
import { commaList } from '../../ui/format.ts';
import { SearchBox } from '../../ui/search-box.tsx';
import { Segmented } from '../../ui/tabs.tsx';
import { TimeRange, timeRangeIn } from './time-range.tsx';
import { ValuePicker } from './value-picker.tsx';

const FIELDS: { name: string; label: string; field?: SchemaType<'TraceValueField'> }[] = [
  { name: 'name', label: 'Name', field: 'NAME' },
  { name: 'model', label: 'Model', field: 'MODEL' },
  { name: 'environment', label: 'Environment', field: 'ENVIRONMENT' },
  { name: 'release', label: 'Release', field: 'RELEASE' },
  { name: 'userId', label: 'User', field: 'USER' },
  { name: 'sessionId', label: 'Session', field: 'SESSION' },
  { name: 'tags', label: 'Tags', field: 'TAG' },
  { name: 'minDurationMs', label: 'Slower than, in ms' },
];

/** The query string has `metadata.plan=pro` for each field of the metadata. */
const METADATA = 'metadata.';

const metadataIn = (params: URLSearchParams): [key: string, value: string][] =>
  [...params]
    .filter(([name]) => name.startsWith(METADATA))
    .map(([name, value]) => [name.slice(METADATA.length), value]);

/** The filter that the query string describes, and its time in words. */
export function useTraceFilter() {
  const [params] = useSearchParams();
  return useMemo(() => {
    const given = (name: string) => params.get(name) || undefined;
    const { from, to, period } = timeRangeIn(params);
    const metadata = metadataIn(params);
    const filter: SchemaType<'TraceFilter'> = {
      search: given('search'),
      name: given('name'),
      model: given('model'),
      environment: given('environment'),
      release: given('release'),
      userId: given('userId'),
      sessionId: given('sessionId'),
      tags: given('tags') ? commaList(given('tags') ?? '') : undefined,
      metadata: metadata.length > 0 ? Object.fromEntries(metadata) : undefined,
      minDurationMs: Number(given('minDurationMs')) || undefined,
      status: given('show') === 'errors' ? ['ERROR'] : undefined,
      score: given('show') === 'failed' ? { passed: false } : undefined,
      from,
      to,
    };
    return { filter, period };
  }, [params]);
}

function MoreFilters({ onClose }: { onClose(): void }) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [typed, setTyped] = useState<Record<string, string>>({});
  const [key, setKey] = useState('');
  const [value, setValue] = useState('');
  function apply() {
    if (!key !== !value) throw new Error('Give both a metadata key and its value, or neither.');
    setParams({ ...typed, ...(key && { [METADATA + key]: value }) });
    onClose();
  }
  return (
    <Dialog title="Filter traces" description="A trace must meet every condition that is given." onClose={onClose}>
      <Form onSubmit={apply} submitLabel="Apply">
        <div className="filter-fields">
          {FIELDS.map(({ name, label, field }) => {
            const control = {
              label,
              value: typed[name] ?? params.get(name) ?? '',
              onChange: (text: string) => setTyped({ ...typed, [name]: text }),
            };
            return field ? (
              <ValuePicker key={name} field={field} many={field === 'TAG'} {...control} />
            ) : (
              <TextField key={name} type="number" {...control} />
            );
          })}
          <ValuePicker label="Metadata key" field="METADATA_KEY" value={key} onChange={setKey} />
          <ValuePicker label="Metadata value" field="METADATA" metadataKey={key} value={value} onChange={setValue} />
        </div>
      </Form>
    </Dialog>
  );
}

interface TraceFilterBarProps {
  /** Takes the place of the usual choice of times. */
  time?: ReactNode;
  /** Whether traces can be chosen by how they went. */
  byOutcome?: boolean;
}

export function TraceFilterBar({ time, byOutcome = true }: TraceFilterBarProps) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const [show, setShow] = useParam('show', 'all');
  const [open, setOpen] = useState(false);
  const shows = [
    { value: 'all', label: 'All' },
    { value: 'errors', label: 'Errors' },
    { value: 'failed', label: 'Failed a score' },
  ];
  const chosen = [...FIELDS, ...metadataIn(params).map(([key]) => ({ name: METADATA + key, label: key }))];
  return (
    <div className="row">
      <SearchBox label="Search words, names and ids" />
      {byOutcome && <Segmented label="Show" value={show} onChange={setShow} options={shows} />}
      {time ?? <TimeRange />}
      <Button icon={ListFilter} onClick={() => setOpen(true)}>
        More filters
      </Button>
      {chosen
        .filter(({ name }) => params.get(name))
        .map(({ name, label }) => (
          <Button key={name} icon={X} title="Remove this filter" onClick={() => setParams({ [name]: null })}>
            {label}: {params.get(name)}
          </Button>
        ))}
      {open && <MoreFilters onClose={() => setOpen(false)} />}
    </div>
  );
}
