import { X } from 'lucide-react';
import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { MAX_GROUPINGS, SPAN_FIELDS, TIME_FIELDS, TRACE_FIELDS } from '../../../base/group-fields.ts';
import { useSetParams } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Form, Select, TextField } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';
import { Segmented } from '../../ui/tabs.tsx';

export interface Grouping<Field = (typeof SPAN_FIELDS)[number]> {
  field: Field;
  key?: string;
}

export const labelOf = ({ field, key }: Grouping): string =>
  key === undefined ? sentenceCase(field) : `Metadata: ${key}`;

const textOf = (by: Grouping[]): string =>
  by.map(({ field, key }) => field.toLowerCase() + (key === undefined ? '' : `.${encodeURIComponent(key)}`)).join() ||
  'none';

/** Reads a list such as "day,metadata.plan", and leaves out what is not among `fields`. */
export function groupingsIn<Field extends string>(text: string, fields: readonly Field[]): Grouping<Field>[] {
  return [...new Set(text.split(','))].flatMap((entry) => {
    const [name, ...rest] = entry.split('.');
    const field = fields.find((known) => known.toLowerCase() === name);
    const key = field === 'METADATA' ? (new URLSearchParams(`key=${rest.join('.')}`).get('key') ?? '') : undefined;
    return field ? [{ field, key }] : [];
  });
}

export function useGroupings() {
  const [params] = useSearchParams();
  const ofSpans = params.get('of') === 'spans';
  const text = params.get('by') ?? (ofSpans ? 'name' : 'model');
  return { ofSpans, text, by: groupingsIn(text, ofSpans ? SPAN_FIELDS : TRACE_FIELDS) };
}

export function GroupingFields() {
  const { ofSpans, by } = useGroupings();
  const setParams = useSetParams();
  const [key, setKey] = useState<string>();
  const group = (next: Grouping[]) => setParams({ by: textOf(next) });
  const unused = (ofSpans ? SPAN_FIELDS : TRACE_FIELDS).filter(
    (field) => field === 'METADATA' || !by.some((grouping) => grouping.field === field),
  );
  const isTime = ({ field }: Grouping) => TIME_FIELDS.some((unit) => unit === field);
  function add(name: string) {
    const field = unused.find((known) => known === name);
    if (field === 'METADATA') setKey('');
    // One unit of time takes the place of another.
    else if (field) group([...by.filter((other) => !(isTime(other) && isTime({ field }))), { field }]);
  }
  return (
    <div className="row">
      <Segmented
        label="What to group"
        value={ofSpans ? 'spans' : 'traces'}
        onChange={(of) => setParams({ of, by: null })}
        options={[
          { value: 'traces', label: 'Traces' },
          { value: 'spans', label: 'Spans' },
        ]}
      />
      <Select
        inline
        label="Group by"
        value=""
        disabled={by.length >= MAX_GROUPINGS}
        onChange={add}
        options={[
          { value: '', label: 'Add a field…' },
          ...unused.map((value) => ({ value, label: sentenceCase(value) })),
        ]}
      />
      {by.map((grouping) => (
        <Button
          key={labelOf(grouping)}
          icon={X}
          title="Do not group by this"
          onClick={() => group(by.filter((other) => other !== grouping))}
        >
          {labelOf(grouping)}
        </Button>
      ))}
      {key !== undefined && (
        <Dialog title="Group by a metadata field" onClose={() => setKey(undefined)}>
          <Form
            submitLabel="Group"
            onSubmit={() => {
              group([...by, { field: 'METADATA', key }]);
              setKey(undefined);
            }}
          >
            <TextField label="Key" required value={key} onChange={setKey} />
          </Form>
        </Dialog>
      )}
    </div>
  );
}
