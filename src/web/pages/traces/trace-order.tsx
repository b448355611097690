import { useSearchParams } from 'react-router';
import type { SchemaType } from '../../../sdk/graphql.ts';
import { useSetParams } from '../../api/hooks.ts';
import { Select } from '../../ui/form.tsx';
import { useTraceValues } from './value-picker.tsx';

const FIELDS = { start: 'START_TIME', duration: 'DURATION', cost: 'COST' } as const;
const SCORE = 'score.';

/** The order that the query string describes: `sort=cost` or `sort=score.NAME`, with `direction=asc` or without. */
export function useTraceOrder() {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const sort = params.get('sort') ?? 'start';
  const direction: SchemaType<'SortDirection'> = params.get('direction') === 'asc' ? 'ASC' : 'DESC';
  const score = sort.startsWith(SCORE) ? sort.slice(SCORE.length) : undefined;
  const field = Object.entries(FIELDS).find(([name]) => name === sort)?.[1] ?? 'START_TIME';
  const orderBy: SchemaType<'TraceOrder'> = score ? { field: 'SCORE', score, direction } : { field, direction };
  const sortBy = (name: string, ascending: boolean) =>
    setParams({ sort: name === 'start' ? null : name, direction: ascending ? 'asc' : null });
  return {
    orderBy,
    /** The lowest come first, since those are the ones to read. */
    sortByScore: (name: string) => (name ? sortBy(SCORE + name, true) : sortBy('start', false)),
    /** For a table's column. */
    sortOf: (name: string) => ({
      direction: sort === name ? direction : undefined,
      toggle: () => sortBy(name, sort === name && direction === 'DESC'),
    }),
    scoreSort: score && SCORE + score,
  };
}

export function ScoreOrder({ orderBy: { score }, sortByScore }: ReturnType<typeof useTraceOrder>) {
  const names = [...new Set([...useTraceValues('SCORE_NAME', { first: 1000 }), ...(score ? [score] : [])])];
  if (names.length === 0) return null;
  const options = [{ value: '', label: 'None' }, ...names];
  return <Select inline label="Sort by score" value={score ?? ''} onChange={sortByScore} options={options} />;
}
