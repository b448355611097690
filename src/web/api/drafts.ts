// An unsaved review is kept in its tab, so that neither a reload nor an ended session loses it. Signing out erases it.
import { useReviewer } from './reviewer.ts';
import { useViewer } from './viewer.ts';

/** The reader's own drafts, each by the key of what it is about. */
export function useStoredDrafts<Draft>() {
  const { user } = useViewer();
  const author = useReviewer() ?? user?.id;
  const itemOf = (key: string) => `evalgraph.draft.${author} ${key}`;
  return {
    read: (key: string): Draft | null => JSON.parse(sessionStorage.getItem(itemOf(key)) ?? 'null'),
    write: (key: string, draft: Draft): void => sessionStorage.setItem(itemOf(key), JSON.stringify(draft)),
    forget: (key: string): void => sessionStorage.removeItem(itemOf(key)),
  };
}
