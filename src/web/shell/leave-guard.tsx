import { useCallback, useEffect, useRef } from 'react';
import { type BlockerFunction, useBeforeUnload, useBlocker } from 'react-router';
import { editedForms, type GuardedForm, mayDiscard } from '../api/unsaved.ts';

/** A form that is being sent may lead elsewhere by itself, as to what it has created. */
const waitingForms = (): GuardedForm[] => editedForms().filter((form) => !form.isSending());

function formsLostBy({ currentLocation, nextLocation, historyAction }: Parameters<BlockerFunction>[0]): GuardedForm[] {
  if (currentLocation.pathname !== nextLocation.pathname) return waitingForms();
  // Within a page, a filter replaces the address and takes nothing away. Back or a link can close a drawer.
  if (historyAction === 'REPLACE') return [];
  return waitingForms().filter(({ element }) => element.closest('[role=dialog]'));
}

function warnOfEdits(event: BeforeUnloadEvent): void {
  if (editedForms().length > 0) event.preventDefault();
}

/** Asks before Back, a link, a reload or closing the tab discards an edited form. */
export function LeaveGuard() {
  const atStake = useRef<GuardedForm[]>([]);
  const blocker = useBlocker(
    useCallback<BlockerFunction>((move) => {
      atStake.current = formsLostBy(move);
      return atStake.current.length > 0;
    }, []),
  );
  useEffect(() => {
    if (blocker.state !== 'blocked') return;
    void mayDiscard(atStake.current).then((agreed) => (agreed ? blocker.proceed() : blocker.reset()));
  }, [blocker]);
  useBeforeUnload(warnOfEdits);
  return null;
}
