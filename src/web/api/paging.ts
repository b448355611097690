import { useEffect, useRef, useState } from 'react';
import { type AnyVariables, type OperationResult, stringifyVariables, type TypedDocumentNode } from 'urql';
import { smallerPage } from '../../base/page-size.ts';
import { client, errorText } from './client.ts';
import { revision } from './connection.ts';
import type { Operation } from './hooks.ts';

export interface Connection<Row> {
  nodes: Row[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
  totalCount?: number;
}

export interface Pages<Row> {
  /** Undefined until the first page has come. */
  rows: Row[] | undefined;
  totalCount: number | undefined;
  error: string | undefined;
  hasMore: boolean;
  loadMore(): void;
  refresh(): void;
  operation: Operation;
}

type Loaded<Row> = Pick<Pages<Row>, 'rows' | 'totalCount' | 'error' | 'hasMore'> & { asked?: string };
const NOTHING = { rows: undefined, totalCount: undefined, error: undefined, hasMore: false };

/**
 * Reads a connection a page at a time. The query takes `$after: String` and selects `nodes` and `pageInfo`. One whose
 * rows can be large also takes `$first` with a default, which is lowered when the server refuses a page.
 */
export function usePages<Data, Variables extends AnyVariables, Row>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
  connectionOf: (data: Data) => Connection<Row> | null | undefined | false,
): Pages<Row> {
  const asked = stringifyVariables(variables);
  const [loaded, setLoaded] = useState<Loaded<Row>>(NOTHING);
  const reader = useRef({ loadMore() {}, refresh() {} });

  // biome-ignore lint/correctness/useExhaustiveDependencies: `asked` stands for the variables.
  useEffect(() => {
    let rows: Row[] | undefined;
    let cursor: string | null = null;
    let closed = false;
    let busy = false;
    let outdated = false;
    let first: number | undefined;

    async function readPage(after: string | null): Promise<OperationResult<Data>> {
      const result = await client.query<Data>(query, { ...variables, after, ...(first && { first }) });
      const smaller = smallerPage(first);
      if (result.error?.graphQLErrors[0]?.extensions.code !== 'LIMIT_EXCEEDED' || !smaller) return result;
      first = smaller;
      return readPage(after);
    }

    async function read(start: Row[], from: string | null, atLeast: number): Promise<void> {
      let all = start;
      let after = from;
      let totalCount: number | undefined;
      do {
        const { data, error } = await readPage(after);
        if (closed) return;
        if (error || !data) {
          if (error?.networkError && rows) return;
          return setLoaded({ ...NOTHING, asked, rows, error: error && errorText(error) });
        }
        const page = connectionOf(data) || undefined;
        all = all.concat(page?.nodes ?? []);
        after = page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null;
        totalCount = page?.totalCount;
      } while (after && all.length < atLeast);
      [rows, cursor] = [all, after];
      setLoaded({ asked, rows, totalCount, error: undefined, hasMore: cursor !== null });
    }

    async function readAlone(start: Row[], from: string | null, atLeast: number): Promise<void> {
      [busy, outdated] = [true, false];
      await read(start, from, atLeast);
      busy = false;
      if (outdated && !closed) refresh();
    }

    /** Reading as far as before keeps the reader's place. */
    function refresh(): void {
      // urql would merge the request into the one under way, whose answer may predate the change.
      if (busy) outdated = true;
      else void readAlone([], null, rows?.length ?? 0);
    }

    reader.current = { refresh, loadMore: () => void (!busy && rows && cursor && readAlone(rows, cursor, 0)) };
    refresh();
    const unsubscribe = revision.subscribe(refresh);
    return () => {
      closed = true;
      unsubscribe();
    };
  }, [query, asked]);

  return {
    ...(loaded.asked === asked ? loaded : NOTHING),
    loadMore: () => reader.current.loadMore(),
    refresh: () => reader.current.refresh(),
    operation: { query, variables },
  };
}

/** Reads the pages again each time that `sign` changes, such as a count of the rows that have been written. */
export function useRefreshOn({ refresh }: Pick<Pages<unknown>, 'refresh'>, sign: number): void {
  const seen = useRef(sign);
  useEffect(() => {
    if (seen.current !== sign) refresh();
    seen.current = sign;
  });
}
