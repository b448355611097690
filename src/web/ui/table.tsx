// biome-ignore-all lint/a11y/useSemanticElements: a real table cannot place its rows, which virtual scrolling needs.
// biome-ignore-all lint/a11y/useFocusableInteractive: these are a table's roles, not a grid's.
import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp } from 'lucide-react';
import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useLayoutEffect, useState } from 'react';
import type { Pages } from '../api/paging.ts';
import { useTablePlace } from '../api/places.ts';
import { isClipped, useColumnWidths, useTextScale } from './column-widths.ts';
import { formatCount } from './format.ts';
import { SidewaysHint } from './sideways.tsx';
import { ErrorState, Loading, Notice } from './states.tsx';

const ROW_HEIGHT = 40;
const ROWS_AHEAD = 40;

export interface Column<Row> {
  header: string;
  cell(row: Row): ReactNode;
  /** Pixels at the usual font size, or a share of what is left, as in "2fr". */
  width?: number | `${number}fr`;
  numeric?: boolean;
  sort?: { direction: 'ASC' | 'DESC' | undefined; toggle(): void };
}

interface TableProps<Row> {
  label: string;
  pages: Pages<Row>;
  columns: Column<Row>[];
  rowKey(row: Row): string;
  /** On a click, or on Enter. The arrow keys move between rows. */
  onOpen?(row: Row): void;
  selectedKey?: string;
  empty: ReactNode;
}

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const { nextElementSibling, previousElementSibling } = event.currentTarget;
  const row = { ArrowDown: nextElementSibling, ArrowUp: previousElementSibling }[event.key];
  if (!(row instanceof HTMLElement)) return;
  event.preventDefault();
  row.focus();
}

const onControl = ({ target }: MouseEvent) => target instanceof Element && target.closest('a, button, input, label');

/** Words that end in an ellipsis can be read whole by pointing at them. */
function showWhole({ currentTarget: cell }: MouseEvent<HTMLElement>): void {
  cell.title = [cell, ...cell.querySelectorAll('.truncate')].some(isClipped) ? cell.textContent : '';
}

function Heading<Row>({ column: { header, numeric, sort } }: { column: Column<Row> }) {
  const order = sort?.direction && (sort.direction === 'ASC' ? 'ascending' : 'descending');
  return (
    <div role="columnheader" className={numeric ? 'numeric' : undefined} aria-sort={order} title={header}>
      {sort ? (
        <button type="button" onClick={sort.toggle}>
          <span className="truncate">{header}</span>
          {order && (order === 'ascending' ? <ArrowUp /> : <ArrowDown />)}
        </button>
      ) : (
        header
      )}
    </div>
  );
}

/** Draws only the rows in sight, and fetches the next page before the reader reaches it. */
export function Table<Row>({ label, pages, columns, rowKey, onOpen, selectedKey, empty }: TableProps<Row>) {
  const { rows, totalCount, hasMore, error, loadMore } = pages;
  const [scroller, setScroller] = useState<HTMLDivElement | null>(null);
  const scale = useTextScale(scroller);
  const rowHeight = Math.round(ROW_HEIGHT * scale);
  const count = rows?.length ?? 0;
  const virtualizer = useVirtualizer({
    count,
    getScrollElement: () => scroller,
    estimateSize: () => rowHeight,
    overscan: 10,
    useFlushSync: false,
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: the virtualizer keeps the old heights until it is told.
  useLayoutEffect(() => virtualizer.measure(), [rowHeight]);
  const inSight = virtualizer.getVirtualItems();
  const nearEnd = (inSight.at(-1)?.index ?? 0) + ROWS_AHEAD >= count;
  const { gridTemplateColumns, minWidth } = useColumnWidths(scroller, columns, scale);
  const place = useTablePlace(label);
  const shortOfPlace = hasMore && place.offset !== undefined && count * rowHeight < place.offset + innerHeight;
  useEffect(() => {
    if ((nearEnd && hasMore) || shortOfPlace) loadMore();
  });
  useLayoutEffect(() => {
    if (!scroller || shortOfPlace) return;
    if (place.offset !== undefined) {
      scroller.scrollTop = place.offset;
      place.arrived();
    }
    place.remember(scroller.scrollTop);
  });

  if (!rows) return error ? <ErrorState message={error} onRetry={pages.refresh} /> : <Loading />;
  if (count === 0) return <div className="card">{empty}</div>;

  return (
    <div className="table-frame">
      <SidewaysHint scroller={scroller} />
      <div
        ref={setScroller}
        className="table"
        role="table"
        aria-label={label}
        aria-rowcount={(totalCount ?? count) + 1}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard.
        tabIndex={0}
        onScroll={({ currentTarget }) => place.remember(currentTarget.scrollTop)}
      >
        <div role="row" className="table-head" aria-rowindex={1} style={{ gridTemplateColumns, minWidth }}>
          {columns.map((column) => (
            <Heading key={column.header} column={column} />
          ))}
        </div>
        <div role="rowgroup" style={{ height: virtualizer.getTotalSize(), minWidth }}>
          {inSight.map(({ index, start }) => {
            const row = rows[index];
            if (row === undefined) return null;
            return (
              <div
                key={rowKey(row)}
                role="row"
                className="table-row"
                aria-rowindex={index + 2}
                aria-current={rowKey(row) === selectedKey || undefined}
                tabIndex={onOpen && 0}
                style={{ gridTemplateColumns, height: rowHeight, top: start }}
                onClick={(event) => onControl(event) || onOpen?.(row)}
                onKeyDown={(event) => {
                  if (event.key !== 'Enter' || event.target !== event.currentTarget) return moveFocus(event);
                  event.preventDefault();
                  onOpen?.(row);
                }}
              >
                {columns.map(({ header, cell, numeric }) => (
                  <div key={header} role="cell" className={numeric ? 'numeric' : undefined} onPointerEnter={showWhole}>
                    {cell(row)}
                  </div>
                ))}
              </div>
            );
          })}
        </div>
      </div>
      <Notice tone="bad">{error}</Notice>
      {count > 10 && totalCount !== undefined && <p className="table-foot">{formatCount(totalCount)} in all</p>}
    </div>
  );
}
