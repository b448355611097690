import { type Command, InvalidArgumentError, Option } from 'commander';
import { didYouMean } from '../base/suggest.ts';
import {
  CONFIG_FILE,
  type StorageOptions as Storage,
  storageSettings as settingsOf,
  variable,
} from '../sdk/settings.ts';

export type StorageOptions = Storage & { data?: string };

export const storageSettings = (options: StorageOptions) =>
  settingsOf({
    ...options,
    dataDir: options.data,
    databaseUrl: variable('EVALGRAPH_DATABASE_URL') ?? variable('DATABASE_URL'),
  });

export interface ClientOptions extends StorageOptions {
  url?: string;
  project: string;
  json?: boolean;
}

export const repeated = (value: string, before: string[] = []): string[] => [...before, value];

export const wholeNumber =
  (min: number, max = 2 ** 31 - 1) =>
  (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const namesMax = max < 2 ** 31 - 1 || Number(text) > max;
    throw new InvalidArgumentError(`It must be a whole number from ${min}${namesMax ? ` to ${max}` : ''}.`);
  };

export function amount(text: string): number {
  if (/^\$?\d*\.?\d+$/.test(text)) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('It must be a number, as in 2.50.');
}

/** One of some upper-case names, typed in any case and with "-" for "_". */
export const oneOf =
  <Name extends string>(names: readonly Name[]) =>
  (text: string): Name => {
    const name = names.find((known) => known === text.trim().toUpperCase().replaceAll('-', '_'));
    if (name) return name;
    const typeable = names.map((known) => known.toLowerCase());
    throw new InvalidArgumentError(`It must be one of: ${typeable.join(', ')}.${didYouMean(text, typeable)}`);
  };

/** Collects NAME=VALUE. */
export function pairs(text: string, before: [string, string][] = []): [string, string][] {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name || value === undefined) throw new InvalidArgumentError('Write it as name=value.');
  return [...before, [name.trim(), value]];
}

export const dataOption = (description: string): Option =>
  new Option('--data <dir>', description).env('EVALGRAPH_DATA').default('.evalgraph');

export function withStorage(command: Command): Command {
  return command
    .addOption(dataOption('folder of the embedded database, used unless DATABASE_URL is set'))
    .option(
      '--plugins <dir>',
      'a folder or an installed package of evaluators; repeatable (env: EVALGRAPH_PLUGINS)',
      repeated,
    )
    .addOption(
      new Option('--config <file>', `providers, the judge and prices; ./${CONFIG_FILE} if it exists`).env(
        'EVALGRAPH_CONFIG',
      ),
    )
    .addOption(new Option('--judge <model>', 'the model that judges, such as gpt-4o-mini').env('EVALGRAPH_JUDGE'))
    .addOption(
      new Option('--threads <n>', 'threads for plugins; one for each core, up to 8, unless given')
        .env('EVALGRAPH_THREADS')
        .argParser(wholeNumber(1, 256)),
    );
}

export function withConnection(command: Command): Command {
  command
    .optionsGroup('Where:')
    .addOption(
      new Option('--url <url>', 'a running server; its key is read from EVALGRAPH_API_KEY').env('EVALGRAPH_URL'),
    )
    .addOption(
      new Option('-p, --project <slug>', 'the project, made when first written to')
        .env('EVALGRAPH_PROJECT')
        .default('default'),
    );
  return withStorage(command).optionsGroup('Options:').option('--json', 'print the result as JSON');
}

export const examples = (...lines: string[]): string =>
  `\nExample${lines.length > 1 ? 's' : ''}:\n${lines.map((line) => `  evalgraph ${line}`).join('\n')}`;

export const commaList = (text: string, before: string[] = []): string[] => [
  ...before,
  ...text
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean),
];
