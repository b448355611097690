import { useEffect, useEffectEvent } from 'react';
import { checks } from '../../api/viewer.ts';

/** Reads a list again whenever the reader's own rights are checked, since people join and leave from other browsers. */
export function useKeptFresh(list: { refresh(): void }): void {
  const refresh = useEffectEvent(list.refresh);
  useEffect(() => checks.subscribe(() => refresh()), []);
}
