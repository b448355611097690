import { useState } from 'react';
import { useSearchParams } from 'react-router';
import { useSetParams } from '../../api/hooks.ts';
import { Select, TextField } from '../../ui/form.tsx';
import { Notice } from '../../ui/states.tsx';

const HOUR_MS = 3_600_000;
const RANGES = [
  { value: '', label: 'Any time', hours: 0 },
  { value: '1h', label: 'Last hour', hours: 1 },
  { value: '24h', label: 'Last 24 hours', hours: 24 },
  { value: '7d', label: 'Last 7 days', hours: 168 },
  { value: '30d', label: 'Last 30 days', hours: 720 },
  { value: 'between', label: 'Between…', hours: 0 },
] as const;

const instantOf = (text: string | null): string | undefined =>
  text && !Number.isNaN(Date.parse(text)) ? new Date(text).toISOString() : undefined;

interface Times {
  from?: string;
  to?: string;
  /** What a chart of them covers. */
  period: string;
}

/** The query string has either `range`, or the instants `from` and `to`. */
export function timeRangeIn(params: URLSearchParams): Times {
  const from = instantOf(params.get('from'));
  const to = instantOf(params.get('to'));
  if (from || to) return { from, to, period: 'The chosen time' };
  const { hours, label } = RANGES.find(({ value }) => value === params.get('range')) ?? RANGES[0];
  if (!hours) return { period: RANGES[0].label };
  return { from: new Date(Date.now() - hours * HOUR_MS).toISOString(), period: label };
}

/** The reader types their own time. The address holds the instant, so that it means the same to others. */
function Bound({ label, name }: { label: string; name: 'from' | 'to' }) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  // A year is typed digit by digit, and what stands there meanwhile must not be rewritten.
  const [typed, setTyped] = useState<string>();
  const instant = new Date(instantOf(params.get(name)) ?? Number.NaN);
  const local = new Date(instant.getTime() - instant.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16) ?? '';
  function change(text: string) {
    setTyped(text);
    if (!text.startsWith('0')) setParams({ range: 'between', [name]: instantOf(text) ?? null });
  }
  return (
    <TextField
      inline
      type="datetime-local"
      max="9999-12-31T23:59"
      label={label}
      value={typed ?? local}
      onChange={change}
      onBlur={() => setTyped(undefined)}
    />
  );
}

export function TimeRange() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const range = params.has('from') || params.has('to') ? 'between' : (params.get('range') ?? '');
  const { from, to } = timeRangeIn(params);
  return (
    <>
      <Select
        inline
        label="Time"
        value={range}
        onChange={(value) => setParams({ range: value, from: null, to: null })}
        options={[...RANGES]}
      />
      {range === 'between' && (
        <div className="row">
          <Bound label="From" name="from" />
          <Bound label="Before" name="to" />
          <Notice tone="unsure">{from && to && from >= to && 'This range ends before it begins.'}</Notice>
        </div>
      )}
    </>
  );
}
