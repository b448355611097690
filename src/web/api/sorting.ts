import { useSearchParams } from 'react-router';
import { useSetParams } from './hooks.ts';

type Direction = 'ASC' | 'DESC';

/**
 * A list's order, kept in the query string as in `?sort=score&direction=asc`. `fields` gives each field the direction
 * of its first click. The list starts in the order of the first field, as it does when the address names no known one.
 */
export function useSort<Field extends string>(fields: Record<Field, Direction>) {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  const names = Object.keys(fields) as [Field, ...Field[]];
  const named = names.find((name) => name.toLowerCase() === params.get('sort'));
  const field = named ?? names[0];
  const asked = params.get('direction')?.toUpperCase();
  const direction: Direction = named && (asked === 'ASC' || asked === 'DESC') ? asked : fields[field];
  const reversed = direction === 'ASC' ? 'DESC' : 'ASC';
  return {
    orderBy: { field, direction },
    /** The `sort` of a table's column. */
    sortOf: (name: Field) => ({
      direction: name === field ? direction : undefined,
      toggle: () =>
        setParams({ sort: name.toLowerCase(), direction: (name === field ? reversed : fields[name]).toLowerCase() }),
    }),
  };
}
