// The controls for a live rule's or a monitor's filter.
import { useState } from 'react';
import type { Json, JsonObject } from '../../../base/json.ts';
import { Select, TextField } from '../../ui/form.tsx';
import { sentenceCase } from '../../ui/format.ts';

export const TRACE_CONDITIONS = { environment: 'Environment', name: 'Trace name', release: 'Release' };

interface FilterProps {
  filter: JsonObject;
  onChange(filter: JsonObject): void;
}

/** Conditions that have no field here are kept as they are. */
export function Conditions({ labels, filter, onChange }: FilterProps & { labels: Record<string, string> }) {
  return Object.entries(labels).map(([key, label]) => (
    <TextField
      key={key}
      label={label}
      placeholder="Any"
      {...(key === 'minDurationMs' && { type: 'number', min: 0, step: 'any' })}
      value={[filter[key] ?? ''].flat().join(', ')}
      onChange={(value) => onChange({ ...filter, [key]: value })}
    />
  ));
}

const labelOf = (values: string): string =>
  values
    .split(',')
    .map((value) => (value === 'LLM' || value === 'OK' ? value : sentenceCase(value)))
    .join(' or ');

/** For a condition that takes any of several values of an enum. */
export function ChoiceCondition(props: FilterProps & { field: string; label: string; values: string[] }) {
  const { field, label, values, filter, onChange } = props;
  // A rule that was set through the schema may name several, which stay on offer as one choice.
  const [stored] = useState(String(filter[field] ?? ''));
  return (
    <Select
      label={label}
      value={String(filter[field] ?? '')}
      onChange={(chosen) => onChange({ ...filter, [field]: chosen === '' ? '' : chosen.split(',') })}
      options={[...new Set(['', stored, ...values])].map((value) => ({ value, label: labelOf(value) || 'Any' }))}
    />
  );
}

function typedValue(key: string, value: Json): Json {
  if (typeof value !== 'string') return value;
  if (key === 'tags') return value.split(',').flatMap((tag) => tag.trim() || []);
  return key === 'minDurationMs' ? Number(value) : value;
}

/** The filter as the schema takes it, without the conditions that were left empty. */
export const filterInput = (filter: JsonObject): JsonObject =>
  Object.fromEntries(
    Object.entries(filter).flatMap(([key, value]) => (value === '' ? [] : [[key, typedValue(key, value)]])),
  );
