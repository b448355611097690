import { useEffect, useEffectEvent } from 'react';

const TYPED_INTO = 'input:not([type=radio], [type=checkbox]), textarea, select, [role=menu]';

/**
 * Binds single keys, in lower case, and `mod+enter`. Single keys are ignored while the reader types, and Escape leaves
 * the field. None acts while a dialog is open, and a held key acts once.
 */
export function useReviewKeys(actions: Record<string, (() => unknown) | undefined>): void {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (event.repeat || event.isComposing || event.altKey || document.querySelector('[role=dialog]')) return;
    const field = event.target instanceof Element ? event.target.closest<HTMLElement>(TYPED_INTO) : null;
    if (event.key === 'Escape') return field?.blur();
    const modified = event.ctrlKey || event.metaKey;
    const action = actions[`${modified ? 'mod+' : ''}${event.key.toLowerCase()}`];
    if (!action || (field && !modified)) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKeyDown(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
}
