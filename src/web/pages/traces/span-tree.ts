interface Linked {
  spanId: string;
  parentSpanId: string | null;
}

export interface TreeRow<Span> {
  span: Span;
  depth: number;
  /** How many descendants it has. They are the rows that follow it. */
  descendants: number;
}

/** Depth first, siblings as given. A span whose parent is absent, or that is part of a cycle, becomes a root. */
export function treeRows<Span extends Linked>(spans: Span[]): TreeRow<Span>[] {
  const children = new Map(spans.map(({ spanId }): [string, Span[]] => [spanId, []]));
  const roots: Span[] = [];
  for (const span of spans) (children.get(span.parentSpanId ?? '') ?? roots).push(span);

  const rows: TreeRow<Span>[] = [];
  const seen = new Set<Span>();
  // A stack of its own, since a trace can be deeper than the call stack.
  const pending: ({ span: Span; depth: number } | { close: TreeRow<Span>; at: number })[] = [];
  for (const root of roots.concat(spans)) {
    pending.push({ span: root, depth: 0 });
    for (let next = pending.pop(); next; next = pending.pop()) {
      if ('close' in next) next.close.descendants = rows.length - next.at;
      else if (!seen.has(next.span)) {
        seen.add(next.span);
        const row = { ...next, descendants: 0 };
        pending.push({ close: row, at: rows.push(row) });
        for (const span of children.get(row.span.spanId)?.toReversed() ?? [])
          pending.push({ span, depth: row.depth + 1 });
      }
    }
  }
  return rows;
}

export function unfolded<Span extends Linked>(rows: TreeRow<Span>[], folded: Set<string>): TreeRow<Span>[] {
  let hiddenUntil = -1;
  return rows.filter(({ span, descendants }, at) => {
    if (at <= hiddenUntil) return false;
    if (folded.has(span.spanId)) hiddenUntil = at + descendants;
    return true;
  });
}
