// CI gives a variable that is missing as empty text. Most commands take that as "not set", but one that relies on a
// stored baseline would then find an empty database or project, skip the comparison and pass.
import { badInput } from './errors.ts';

export const isBlank = (value: string | undefined): boolean => value?.trim() === '';

/** A setting's name as the user knows it, and its value. */
export type Setting = [name: string, value: string | undefined];

export const fromEnvironment = (name: string, environment = process.env): Setting => [name, environment[name]];

/** Of settings that stand in for each other, in order: the name of a blank one that is passed over. */
function passedOver(settings: Setting[]): string | undefined {
  const [name, value] = settings.find(([, given]) => given !== undefined) ?? [];
  return isBlank(value) ? name : undefined;
}

/** The blank setting, if any, that leaves it in doubt whether the data is where the user means. */
export function blankSetting(given: Record<'url' | 'database' | 'data' | 'project', Setting[]>): string | undefined {
  const isSet = (settings: Setting[]): boolean => settings.some(([, value]) => value?.trim());
  // Emptying DATABASE_URL and naming a folder is a usual way to ask for the embedded database.
  const database = isSet(given.data) && !isSet(given.database) ? undefined : passedOver(given.database);
  const storage = database ?? (isSet(given.database) ? undefined : passedOver(given.data));
  return passedOver(given.url) ?? (isSet(given.url) ? undefined : storage) ?? passedOver(given.project);
}

/** `need` is what relies on stored data, such as `--baseline`. */
export function refuseBlankSetting(setting: string | undefined, need: string): void {
  if (setting === undefined) return;
  throw badInput(
    `${setting} is set but empty, as when a CI variable is missing, so ${need} would not reach your stored experiments. Give it a value, or remove it to use the default.`,
  );
}

/** An empty name would otherwise read as "no baseline", and leave a run without its gate. */
export function refuseBlankNames(names: Record<string, unknown>): void {
  for (const [name, value] of Object.entries(names))
    if (typeof value === 'string' && isBlank(value))
      throw badInput(`${name} is empty, as when a CI variable is missing. Give it a value, or leave it out.`);
}
