// biome-ignore-all lint/a11y/useFocusableInteractive: the tree keeps the focus, since its rows come and go.
// biome-ignore-all lint/a11y/useKeyWithClickEvents: for the same reason, the tree takes the keys.
import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronDown, ChevronRight, CircleAlert } from 'lucide-react';
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react';
import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useTextScale } from '../../ui/column-widths.ts';
import { SearchField } from '../../ui/form.tsx';
import { counted, formatDuration } from '../../ui/format.ts';
import { treeRows, unfolded } from './span-tree.ts';

export const SpanBar = graphql(`
  fragment SpanBar on Span { spanId parentSpanId name kind status startMs durationMs }
`);
type Span = ResultOf<typeof SpanBar>;

const ROW_HEIGHT = 30;
const DEEPEST_INDENT = 10;

interface WaterfallProps {
  spans: Span[];
  selectedId: string;
  onSelect(spanId: string): void;
}

export function Waterfall({ spans, selectedId, onSelect }: WaterfallProps) {
  const [folded, setFolded] = useState(new Set<string>());
  const [search, setSearch] = useState('');
  const { tree, start, length } = useMemo(() => {
    const start = spans.reduce((least, { startMs }) => Math.min(least, startMs), Number.POSITIVE_INFINITY);
    const length = spans.reduce((most, span) => Math.max(most, span.startMs + span.durationMs - start), 0);
    return { tree: treeRows(spans), start, length };
  }, [spans]);
  const rows = useMemo(() => {
    const matches = ({ name, kind, status }: Span) =>
      `${name} ${kind} ${status}`.toLowerCase().includes(search.toLowerCase());
    return search ? tree.filter(({ span }) => matches(span)) : unfolded(tree, folded);
  }, [tree, folded, search]);

  const scroller = useRef<HTMLDivElement>(null);
  const [frame, setFrame] = useState<HTMLElement | null>(null);
  const rowHeight = ROW_HEIGHT * useTextScale(frame);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 12,
    useFlushSync: false,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the virtualizer keeps the heights that it was first given.
  useEffect(() => virtualizer.measure(), [rowHeight]);
  const place = useMemo(() => rows.findIndex(({ span }) => span.spanId === selectedId), [rows, selectedId]);
  useEffect(() => {
    if (place >= 0) virtualizer.scrollToIndex(place);
  }, [place, virtualizer]);

  function fold(spanId: string, shut: boolean) {
    const next = new Set(folded);
    if (shut) next.add(spanId);
    else next.delete(spanId);
    setFolded(next);
  }

  function onKeyDown(event: KeyboardEvent) {
    const target = { ArrowDown: place + 1, ArrowUp: place - 1, Home: 0, End: rows.length - 1 }[event.key];
    if (target !== undefined) onSelect(rows[target]?.span.spanId ?? selectedId);
    else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') fold(selectedId, event.key === 'ArrowLeft');
    else return;
    event.preventDefault();
  }

  const share = (ms: number) => `${(100 * ms) / (length || 1)}%`;
  const inSight = virtualizer.getVirtualItems();
  return (
    <section ref={setFrame} className="table-frame waterfall" aria-label="Waterfall">
      <div className="row spread waterfall-tools">
        <SearchField label="Find by name, kind or status" value={search} onChange={setSearch} />
        <small role="status">{counted(search ? rows.length : spans.length, 'span')}</small>
      </div>
      <div className="waterfall-row waterfall-axis" aria-hidden>
        <span>Span</span>
        <span className="row spread">
          <span>0</span>
          <span>{formatDuration(length / 2)}</span>
          <span>{formatDuration(length)}</span>
        </span>
      </div>
      <div
        ref={scroller}
        className="waterfall-rows"
        role="tree"
        aria-label="Spans"
        aria-activedescendant={inSight.some(({ index }) => index === place) ? `span-${selectedId}` : undefined}
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: virtualizer.getTotalSize() }}>
          {inSight.map(({ index, start: top }) => {
            const row = rows[index];
            if (!row) return null;
            const { span, depth, descendants } = row;
            const shut = folded.has(span.spanId);
            const Chevron = shut ? ChevronRight : ChevronDown;
            return (
              <div
                key={span.spanId}
                id={`span-${span.spanId}`}
                role="treeitem"
                className="waterfall-row"
                aria-level={depth + 1}
                aria-selected={index === place}
                aria-expanded={descendants > 0 ? !shut : undefined}
                style={{ top, height: rowHeight }}
                onClick={() => onSelect(span.spanId)}
              >
                <span className="span-name" style={{ paddingLeft: 12 * Math.min(depth, DEEPEST_INDENT) }}>
                  {descendants > 0 ? <Chevron onClick={() => fold(span.spanId, !shut)} /> : <i className="lucide" />}
                  <span className="truncate" title={span.name}>
                    {span.name}
                  </span>
                  {span.kind !== 'SPAN' && <small>{span.kind.toLowerCase()}</small>}
                  {span.status === 'ERROR' && <CircleAlert role="img" aria-label="Error" className="span-error" />}
                </span>
                <span className="span-track">
                  <i
                    data-kind={span.status === 'ERROR' ? 'ERROR' : span.kind}
                    style={{ left: share(span.startMs - start), width: share(span.durationMs) }}
                  />
                </span>
                <small className="numeric">{formatDuration(span.durationMs)}</small>
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}
