import { useEffect, useEffectEvent } from 'react';

const EVERY_MS = 3_000;

/** Reads a list again and again while it waits for something, such as its first row or a score. */
export function useRefreshWhile(isWaiting: boolean, refresh: () => void): void {
  const tick = useEffectEvent(() => document.hidden || refresh());
  useEffect(() => {
    if (!isWaiting) return;
    const timer = setInterval(() => tick(), EVERY_MS);
    return () => clearInterval(timer);
  }, [isWaiting]);
}
