// From a group to the traces page, with the filter that lists the group's traces.
import { useSearchParams } from 'react-router';
import { TIME_FIELDS } from '../../../base/group-fields.ts';
import { useProject } from '../../shell/project.ts';
import { endOfPeriod, useDateRange } from './date-range.tsx';
import { type Grouping, useGroupings } from './groupings.tsx';

type Params = Record<string, string>;

/** The parameters of these pages alone. All others are the filter's, which the traces page shares. */
const OWN = /^(days|first|last|of|by|order|ascending|chart|baseline|candidate|cluster|equally|better\..*)$/s;

const SHARED: Params = {
  MODEL: 'model',
  USER: 'userId',
  SESSION: 'sessionId',
  ENVIRONMENT: 'environment',
  RELEASE: 'release',
};
const OF_TRACES: Params = { ...SHARED, NAME: 'name' };
const OF_SPANS: Params = { ...SHARED, TRACE_NAME: 'name' };

export function useTracesPath(): (narrowed: Params) => string {
  const { path } = useProject();
  const [params] = useSearchParams();
  const { from, to } = useDateRange();
  const filter = Object.fromEntries([...params].filter(([name]) => !OWN.test(name)));
  const range = { from: from.toISOString(), to: to.toISOString() };
  return (narrowed) => `${path}/traces?${new URLSearchParams({ ...filter, ...range, ...narrowed })}`;
}

/** A group that no filter can single out, such as the traces with no user, has no link rather than a wrong one. */
export function useLinkToTraces(): (group: { keys: (string | null)[]; start: string | null }) => string | undefined {
  const { by, ofSpans } = useGroupings();
  const [params] = useSearchParams();
  const { from, to } = useDateRange();
  const tracesPath = useTracesPath();

  function paramsOf({ field, key }: Grouping, value: string, start: string | null): Params | undefined {
    const unit = TIME_FIELDS.find((known) => known === field);
    if (unit && start) {
      const begins = new Date(start);
      const ends = endOfPeriod(begins, unit);
      return {
        from: new Date(Math.max(+begins, +from)).toISOString(),
        to: new Date(Math.min(+ends, +to)).toISOString(),
      };
    }
    if (field === 'METADATA') return { [`metadata.${key}`]: value };
    if (field === 'TAG')
      return value.includes(',') ? undefined : { tags: [params.get('tags') || [], value].flat().join() };
    if (field === 'STATUS') return value === 'ERROR' && !ofSpans ? { show: 'errors' } : undefined;
    const name = (ofSpans ? OF_SPANS : OF_TRACES)[field];
    return name ? { [name]: value } : undefined;
  }

  return ({ keys, start }) => {
    const parts = by.map((grouping, at) => (keys[at] ? paramsOf(grouping, keys[at], start) : undefined));
    return parts.every(Boolean) ? tracesPath(Object.assign({}, ...parts)) : undefined;
  };
}
