import { smallerPage } from '../base/page-size.ts';
import { hasCode } from './errors.ts';

interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/**
 * Every node of a connection. `readPage` gives the page after a cursor, and the next is fetched while one is in use.
 * Its `first` is undefined until a page is too large for the server, and is then the size to ask for.
 */
export async function* paginate<Node>(
  readPage: (after: string | null, first?: number) => Promise<Page<Node> | null | undefined>,
): AsyncGenerator<Node> {
  let first: number | undefined;
  const read = (after: string | null): ReturnType<typeof readPage> =>
    readPage(after, first).catch((error: unknown) => {
      const tooLarge = hasCode(error, 'LIMIT_EXCEEDED') && !error.busy;
      first = smallerPage(first);
      if (!tooLarge || !first) throw error;
      return read(after);
    });
  for (let page = await read(null); page; ) {
    const next = page.pageInfo.hasNextPage ? read(page.pageInfo.endCursor) : undefined;
    // The reader may stop before it gets there.
    next?.catch(() => {});
    yield* page.nodes;
    page = await next;
  }
}

/** The same, for a list that is short enough to hold. */
export async function allNodes<Node>(readPage: Parameters<typeof paginate<Node>>[0]): Promise<Node[]> {
  const nodes: Node[] = [];
  for await (const node of paginate(readPage)) nodes.push(node);
  return nodes;
}
