// Where the reader was on each page, for when they come back by Back or by the link above a page's title.
import { useEffect, useLayoutEffect, useState } from 'react';
import { useLocation, useNavigationType } from 'react-router';

const searches = new Map<string, string>();
const pageOffsets = new Map<string, number>();
const tableOffsets = new Map<string, number>();

/** The props of a link to a list as the reader left it. */
export const returnTo = (path: string) => ({ to: path + (searches.get(path) ?? ''), state: { returning: true } });

function useIsReturning(): boolean {
  const { state } = useLocation();
  return useNavigationType() === 'POP' || Boolean(state?.returning);
}

/** How far a table was scrolled, in pixels, if the reader has come back to it. Call `arrived` once it is there again. */
export function useTablePlace(label: string) {
  const { pathname, search } = useLocation();
  const key = `${pathname}${search} ${label}`;
  const isReturning = useIsReturning();
  const [left, setLeft] = useState(() => (isReturning ? { key, offset: tableOffsets.get(key) } : undefined));
  return {
    offset: left?.key === key ? left.offset : undefined,
    arrived: () => setLeft(undefined),
    remember: (offset: number) => void tableOffsets.set(key, offset),
  };
}

/** The router scrolls a page back at once, before its data has made it long enough. This follows it as it grows. */
export function usePagePlace(): void {
  const { pathname, search } = useLocation();
  const isReturning = useIsReturning();
  useEffect(() => void searches.set(pathname, search), [pathname, search]);

  // biome-ignore lint/correctness/useExhaustiveDependencies: only how the reader came to the page matters.
  useLayoutEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const offset = isReturning ? (pageOffsets.get(pathname) ?? 0) : 0;
    const growth = new ResizeObserver(() => {
      scrollTo(0, offset);
      if (scrollY >= offset) growth.disconnect();
    });
    if (offset) growth.observe(document.body);
    for (const type of ['wheel', 'pointerdown', 'keydown'])
      addEventListener(type, () => growth.disconnect(), { signal });
    addEventListener('scroll', () => pageOffsets.set(pathname, scrollY), { signal });
    return () => {
      leaving.abort();
      growth.disconnect();
    };
  }, [pathname]);
}
