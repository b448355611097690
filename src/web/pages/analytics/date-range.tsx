import { useSearchParams } from 'react-router';
import { useSetParams } from '../../api/hooks.ts';
import { Select, TextField } from '../../ui/form.tsx';

const DAY_MS = 86_400_000;
const USUAL_DAYS = 30;
const PRESETS = [1, 7, 30, 90, 365];

export const timeZone = Intl.DateTimeFormat().resolvedOptions().timeZone;

export type TimeUnit = 'MINUTE' | 'HOUR' | 'DAY' | 'WEEK' | 'MONTH';

/** By the browser's calendar, in which a day can have 23 or 25 hours. */
function daysAfter(start: Date, days: number): Date {
  return new Date(start.getFullYear(), start.getMonth(), start.getDate() + days);
}

export function endOfPeriod(start: Date, unit: TimeUnit): Date {
  if (unit === 'MONTH') return new Date(start.getFullYear(), start.getMonth() + 1);
  if (unit === 'DAY' || unit === 'WEEK') return daysAfter(start, unit === 'DAY' ? 1 : 7);
  return new Date(start.getTime() + (unit === 'HOUR' ? 3_600_000 : 60_000));
}

const dateText = (day: Date): string =>
  new Date(Date.UTC(day.getFullYear(), day.getMonth(), day.getDate())).toISOString().slice(0, 10);

function dayOf(text: string | null): Date | undefined {
  const day = new Date(`${text}T00:00`);
  return day.getFullYear() >= 1970 && day.getFullYear() < 9999 ? day : undefined;
}

/** Whole days of the browser's time zone: the last `days`, or `first` to `last`. */
export function useDateRange() {
  const [params] = useSearchParams();
  const preset = PRESETS.find((days) => String(days) === params.get('days')) ?? USUAL_DAYS;
  const [first, last] = [dayOf(params.get('first')), dayOf(params.get('last'))];
  const to = daysAfter(last ?? new Date(), 1);
  const from = first ?? daysAfter(to, -preset);
  const days = Math.round((to.getTime() - from.getTime()) / DAY_MS);
  const unit: TimeUnit = days <= 2 ? 'HOUR' : days <= 120 ? 'DAY' : days <= 730 ? 'WEEK' : 'MONTH';
  return { from, to, unit, preset: first || last ? undefined : preset };
}

export type DateRange = ReturnType<typeof useDateRange>;

export function DateRangeFields() {
  const { from, to, preset } = useDateRange();
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const first = params.get('first') ?? dateText(from);
  const last = params.get('last') ?? dateText(daysAfter(to, -1));
  const options = PRESETS.map((days) => ({ value: String(days), label: days === 1 ? 'Today' : `Last ${days} days` }));
  return (
    <>
      <Select
        inline
        label="Time"
        value={String(preset ?? '')}
        options={preset ? options : [{ value: '', label: 'These dates' }, ...options]}
        onChange={(days) => setParams({ days, first: null, last: null })}
      />
      <TextField
        inline
        type="date"
        label="From"
        value={first}
        max={last}
        onChange={(day) => setParams({ first: day, last })}
      />
      <TextField
        inline
        type="date"
        label="To"
        value={last}
        min={first}
        onChange={(day) => setParams({ first, last: day })}
      />
    </>
  );
}
