import { useNavigate, useSearchParams } from 'react-router';
import { type ParamChanges, searchWith, useSetParams } from './hooks.ts';

/**
 * Keeps an open drawer in the query string, as in `?item=refund`. Opening it adds an entry to the history, so that Back
 * closes it. `others` names further parameters of the drawer, which closing removes too.
 */
export function useDrawer(
  name: string,
  ...others: string[]
): [string, (value: string | null, more?: ParamChanges) => void] {
  const [params] = useSearchParams();
  const navigate = useNavigate();
  const setParams = useSetParams();
  const cleared = Object.fromEntries(others.map((other) => [other, null]));

  function show(value: string | null, more?: ParamChanges): void {
    const changes = { ...cleared, [name]: value, ...more };
    const search = searchWith(changes);
    const isOpen = new URLSearchParams(location.search).has(name);
    if (value && !isOpen) {
      void navigate({ search }, { state: { openedOver: searchWith({}) }, preventScrollReset: true, flushSync: true });
    } else if (isOpen && history.state?.usr?.openedOver === search) {
      // Going back leaves no second entry for the same list. It would undo anything else that changed meanwhile.
      void navigate(-1);
    } else setParams(changes);
  }
  return [params.get(name) ?? '', show];
}
