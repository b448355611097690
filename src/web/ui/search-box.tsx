import { useParam } from '../api/hooks.ts';
import { SearchField } from './form.tsx';

/** A search that is kept in the query string. The list reads it with `useParam('search')`. */
export function SearchBox({ label, param = 'search' }: { label: string; param?: string }) {
  const [search, setSearch] = useParam(param);
  return <SearchField label={label} value={search} onChange={setSearch} />;
}
