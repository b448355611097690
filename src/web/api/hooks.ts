import { useCallback, useEffect, useState } from 'react';
import { useSearchParams } from 'react-router';
import { type AnyVariables, type CombinedError, stringifyVariables, type TypedDocumentNode, useQuery } from 'urql';
import { client, errorText, refusalOf } from './client.ts';
import { refreshViews, revision } from './connection.ts';

export interface View<Data> {
  data: Data | undefined;
  error: string | undefined;
  /** Why the server now refuses the reader what `data` shows. */
  forbidden?: string;
  fetching: boolean;
  refresh(): void;
  /** What "Open in GraphiQL" opens. */
  operation: Operation;
}

export interface Operation {
  query: Pick<TypedDocumentNode, 'kind' | 'definitions'>;
  variables: AnyVariables;
}

const CHECKS_RIGHTS = { checksRights: true };

/** A query that is asked again after every mutation and reconnection. */
export function useView<Data, Variables extends AnyVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  { pause = false, pollMs, checksRights }: { pause?: boolean; pollMs?: number; checksRights?: boolean } = {},
): View<Data> {
  const [{ data, error: latestError, fetching, stale, operation }, execute] = useQuery<Data>({
    query,
    variables,
    pause,
    context: checksRights ? CHECKS_RIGHTS : undefined,
  });
  // urql drops an error when a view is asked again or hidden, but keeps the empty data that came with it.
  const [failed, setFailed] = useState<{ data?: Data; error: CombinedError }>();
  if (latestError && latestError !== failed?.error) setFailed({ data, error: latestError });
  const error = latestError ?? (failed?.data === data ? failed?.error : undefined);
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

  // An answer outlives a lost connection, session or role, since an error in its place would take down the forms that
  // stand on it. It is never shown for other variables.
  const refusal = refusalOf(error);
  const asked = stringifyVariables(variables);
  const answered = stringifyVariables(operation?.variables) === asked;
  const [kept, keep] = useState<{ asked: string; data: Data }>();
  if (answered && data && !refusal && kept?.data !== data) keep({ asked, data });
  const last = kept?.asked === asked && (error?.networkError || refusal) ? kept.data : undefined;
  return {
    data: last ?? ((answered && data) || undefined),
    error: answered && error && !last ? errorText(error) : undefined,
    forbidden: last && error && refusal === 'FORBIDDEN' ? errorText(error) : undefined,
    fetching,
    refresh,
    operation: { query, variables },
  };
}

/** The reader sees this only after signing in again. */
const NOT_SENT = 'Your session had ended, so this was not done. Try again.';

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
      setState({ busy: false, error: error && (refusalOf(error) === 'UNAUTHENTICATED' ? NOT_SENT : errorText(error)) });
      if (error) return undefined;
      if (refresh) refreshViews();
      return data;
    },
    [mutation, refresh],
  );
  return { ...state, run };
}

/** Values for parameters of the query string. Null or "" removes one. */
export type ParamChanges = Record<string, string | null>;

export function searchWith(changes: ParamChanges): string {
  const next = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) next.set(name, value);
    else next.delete(name);
  }
  return next.toString();
}

/** Changes the query string in place, with no new entry in the history. */
export function useSetParams(): (changes: ParamChanges) => void {
  const [, setParams] = useSearchParams();
  return (changes) =>
    setParams(searchWith(changes), {
      replace: true,
      state: history.state?.usr,
      preventScrollReset: true,
      flushSync: true,
    });
}

/** State that lives in the query string, so that the view can be shared. */
export function useParam(name: string, fallback = ''): [string, (value: string | null) => void] {
  const [params] = useSearchParams();
  const setParams = useSetParams();
  return [params.get(name) ?? fallback, (value) => setParams({ [name]: value === fallback ? null : value })];
}
