import { useEffect, useLayoutEffect, useState } from 'react';

/** The narrowest that one share of the remaining width gets, before the table scrolls sideways. */
const MIN_SHARE_PX = 104;
/** How far a column of words may outgrow its stated width. A column of numbers grows as far as it must. */
const MOST_GROWTH = 1.5;
const CELL_PADDING_PX = 12;

interface Sized {
  header: string;
  /** Pixels at the usual font size, or a share of what is left, as in "2fr". */
  width?: number | `${number}fr`;
  numeric?: boolean;
}

const textScale = (): number => Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;

/** How much larger than usual the reader has set their text. A table's head changes its height when that changes. */
export function useTextScale(table: HTMLElement | null): number {
  const [scale, setScale] = useState(textScale);
  useEffect(() => {
    if (!table?.firstElementChild) return;
    const observer = new ResizeObserver(() => setScale(textScale()));
    observer.observe(table.firstElementChild);
    return () => observer.disconnect();
  }, [table]);
  return scale;
}

/** The grid of a table's rows. Columns widen to the values that have been in sight, and never narrow again. */
export function useColumnWidths(table: HTMLElement | null, columns: Sized[], scale: number) {
  const [grown, setGrown] = useState(new Map<string, number>());
  const leastOf = ({ header, width = '1fr' }: Sized): number =>
    Math.max(
      grown.get(header) ?? 0,
      scale * (typeof width === 'number' ? width : Number.parseFloat(width) * MIN_SHARE_PX),
    );

  useLayoutEffect(() => {
    if (!table) return;
    const rows = [...table.querySelectorAll('.table-row')];
    function widen(): void {
      const wider = columns.flatMap((column, at): [string, number][] => {
        const { header, width, numeric } = column;
        if (!numeric && typeof width !== 'number') return [];
        const clipped = rows.flatMap((row) => row.children[at] ?? []).filter(isClipped);
        const needed = Math.max(0, ...clipped.map((cell) => cell.scrollWidth + CELL_PADDING_PX));
        const allowed = numeric ? needed : Math.min(needed, Number(width) * scale * MOST_GROWTH);
        return allowed > leastOf(column) ? [[header, allowed]] : [];
      });
      if (wider.length > 0) setGrown(new Map([...grown, ...wider]));
    }
    widen();
    document.fonts.addEventListener('loadingdone', widen);
    return () => document.fonts.removeEventListener('loadingdone', widen);
  });

  const tracks = columns.map((column) =>
    typeof column.width === 'number'
      ? `${leastOf(column)}px`
      : `minmax(${leastOf(column)}px, ${column.width ?? '1fr'})`,
  );
  return { gridTemplateColumns: tracks.join(' '), minWidth: columns.reduce((sum, column) => sum + leastOf(column), 0) };
}

export const isClipped = ({ scrollWidth, clientWidth }: Element): boolean => scrollWidth > clientWidth;
