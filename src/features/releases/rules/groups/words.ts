import { counted, listed, quoted } from '../../../../base/words.ts';

const GROUPS_NAMED = 10;

/** The first few groups by name, and how many more there are. */
export function someOf(groups: string[]): string {
  const names = groups.slice(0, GROUPS_NAMED).map((group) => quoted(group));
  return listed(groups.length > names.length ? [...names, counted(groups.length - names.length, 'other')] : names);
}
