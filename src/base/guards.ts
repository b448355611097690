// Conditions that a caller can put on a write, so that it never replaces what the caller has not seen.
import { conflict } from './errors.ts';
import { quoted } from './words.ts';

export interface VersionGuard {
  ifNew?: boolean | null;
  ifLatestVersion?: number | null;
}

export interface RevisionGuard {
  ifNew?: boolean | null;
  ifRevision?: string | null;
}

const taken = (noun: string, name: string): Error =>
  conflict(`The ${noun} ${quoted(name)} already exists. Choose another name, or open that one to change it.`);

/** `latest` is 0 when the name has no version. */
export function checkVersion(noun: string, name: string, latest: number, guard: VersionGuard): void {
  const { ifNew, ifLatestVersion: seen } = guard;
  if (ifNew && latest > 0) throw taken(noun, name);
  if (seen == null || seen === latest) return;
  throw conflict(
    latest > seen
      ? `The ${noun} ${quoted(name)} is at version ${latest} now, and saving over version ${seen} would undo that change. Nothing was saved.`
      : `The ${noun} ${quoted(name)} has no version ${seen}. It may have been deleted. Nothing was saved.`,
  );
}

/** `revision` is undefined when nothing has the name. */
export function checkRevision(noun: string, name: string, revision: string | undefined, guard: RevisionGuard): void {
  const { ifNew, ifRevision: seen } = guard;
  if (ifNew && revision !== undefined) throw taken(noun, name);
  if (seen == null || seen === revision) return;
  throw conflict(
    revision === undefined
      ? `The ${noun} ${quoted(name)} was deleted after you opened it. Nothing was saved.`
      : `The ${noun} ${quoted(name)} was changed after you opened it, and saving would undo that change. Nothing was saved. Open it again to see the change.`,
  );
}
