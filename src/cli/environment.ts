import { blankSetting, fromEnvironment, isBlank, type Setting } from '../sdk/blank-settings.ts';
import type { ClientOptions } from './options.ts';

const asGiven = { ...process.env };

/** A variable that CI leaves empty means "not set", so it must not reach the flags that it stands in for. */
export function dropBlankVariables(): void {
  for (const [name, value] of Object.entries(asGiven))
    if (name.startsWith('EVALGRAPH_') && isBlank(value)) delete process.env[name];
}

/** The flag or variable that was left empty, if it bears on where the command's data is. */
export function blankSettingOf({ url, data, project }: ClientOptions): string | undefined {
  const variable = (name: string): Setting => fromEnvironment(name, asGiven);
  // Without its flag, an option holds its variable or its default.
  const flag = (name: string, value: string | undefined, ...spellings: string[]): Setting => {
    const typed = process.argv.some((word) => [name, ...spellings].includes(word.replace(/=.*/s, '')));
    return [name, typed ? value : undefined];
  };
  return blankSetting({
    url: [flag('--url', url), variable('EVALGRAPH_URL')],
    database: [variable('EVALGRAPH_DATABASE_URL'), variable('DATABASE_URL')],
    data: [flag('--data', data), variable('EVALGRAPH_DATA')],
    project: [flag('--project', project, '-p'), variable('EVALGRAPH_PROJECT')],
  });
}
