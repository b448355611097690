import { useCallback, useEffect, useState } from 'react';
import { useSearchParams } from 'react-router';
import { type AnyVariables, stringifyVariables, type TypedDocumentNode, useQuery } from 'urql';
import { client, errorText } from './client.ts';
import { refreshViews, revision } from './connection.ts';

export interface View<Data> {
  data: Data | undefined;
  error: string | undefined;
  fetching: boolean;
  refresh(): void;
  /** What "Open in GraphiQL" opens. */
  operation: Operation;
}

export interface Operation {
  query: Pick<TypedDocumentNode, 'kind' | 'definitions'>;
  variables: AnyVariables;
}

/** A query that is asked again after every mutation and reconnection. */
export function useView<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { pause = false, pollMs }: { pause?: boolean; pollMs?: number } = {},
): View<Data> {
  const [{ data, error, fetching, stale, operation }, execute] = useQuery<Data>({ query, variables, pause });
  const refresh = useCallback(() => {
    if (!pause) execute({ requestPolicy: 'network-only' });
  }, [execute, pause]);
  // urql merges a request into one that is under way, whose answer may predate the change. So that one ends first.
  const [outdated, setOutdated] = useState(false);
  useEffect(() => revision.subscribe(() => setOutdated(true)), []);
  useEffect(() => {
    if (!outdated || fetching || stale) return;
    setOutdated(false);
    refresh();
  }, [outdated, fetching, stale, refresh]);
  useEffect(() => {
    if (!pollMs || fetching) return;
    const timer = setInterval(() => document.hidden || refresh(), pollMs);
    return () => clearInterval(timer);
  }, [pollMs, fetching, refresh]);

  // An answer outlives a lost connection, but is never shown for other variables.
  const asked = stringifyVariables(variables);
  const answered = stringifyVariables(operation?.variables) === asked;
  const [kept, keep] = useState<{ asked: string; data: Data }>();
  if (answered && data && kept?.data !== data) keep({ asked, data });
  const last = kept?.asked === asked && error?.networkError ? kept.data : undefined;
  return {
    data: (answered && data) || last,
    error: answered && error && !last ? errorText(error) : undefined,
    fetching,
    refresh,
    operation: { query, variables },
  };
}

/** A mutation. `run` gives its data, or undefined once `error` says why not. */
export function useAction<Data, Variables extends AnyVariables>(
  mutation: TypedDocumentNode<Data, Variables>,
  { refresh = true } = {},
) {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  const run = useCallback(
    async (variables: Variables): Promise<Data | undefined> => {
      setState({ busy: true });
      const { data, error } = await client.mutation(mutation, variables);
      setState({ busy: false, error: error && errorText(error) });
      if (error) return undefined;
      if (refresh) refreshViews();
      return data;
    },
    [mutation, refresh],
  );
  return { ...state, run };
}

/** Sets parameters of the query string. Null or "" removes one. */
export function useSetParams(): (changes: Record<string, string | null>) => void {
  const [, setParams] = useSearchParams();
  return (changes) => {
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value) next.set(name, value);
      else next.delete(name);
    }
    setParams(next, { replace: true, preventScrollReset: true, flushSync: true });
  };
}

/** State that lives in the query string, so that the view can be shared. */
export function useParam(name: string, fallback = ''): [string, (value: string | null) => void] {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  return [params.get(name) ?? fallback, (value) => setParams({ [name]: value === fallback ? null : value })];
}
