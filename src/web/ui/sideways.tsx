import { MoveHorizontal } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';

/** Says so when `scroller` is wider than its room, since many systems hide scroll bars. */
export function SidewaysHint({ scroller }: { scroller: HTMLElement | null }) {
  const [overflows, setOverflows] = useState(false);
  useEffect(() => {
    if (!scroller) return;
    const observer = new ResizeObserver(() => setOverflows(scroller.scrollWidth > scroller.clientWidth + 1));
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    return () => observer.disconnect();
  }, [scroller]);
  if (!overflows) return null;
  return (
    <p className="sideways-hint">
      <MoveHorizontal /> Scroll sideways for more columns
    </p>
  );
}

/** Holds a plain table that may be wider than its card. */
export function Sideways({ children }: { children: ReactNode }) {
  const [scroller, setScroller] = useState<HTMLElement | null>(null);
  return (
    <div className="sideways">
      <SidewaysHint scroller={scroller} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard. */}
      <div ref={setScroller} tabIndex={0}>
        {children}
      </div>
    </div>
  );
}
