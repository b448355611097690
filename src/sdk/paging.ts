interface Page<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

/** Every node of a connection. `read` gives the page after a cursor, and the next is fetched while one is in use. */
export async function* paginate<Node>(
  read: (after: string | null) => Promise<Page<Node> | null | undefined>,
): AsyncGenerator<Node> {
  for (let page = await read(null); page; ) {
    const next = page.pageInfo.hasNextPage ? read(page.pageInfo.endCursor) : undefined;
    // The reader may stop before it gets there.
    next?.catch(() => {});
    yield* page.nodes;
    page = await next;
  }
}
