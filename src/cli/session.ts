import { refuseBlankNames, refuseBlankSetting } from '../sdk/blank-settings.ts';
import { openConnection } from '../sdk/connection.ts';
import { notice } from '../sdk/notice.ts';
import { Session } from '../sdk/session.ts';
import { blankSettingOf } from './environment.ts';
import type { ClientOptions } from './options.ts';
import { storageSettings } from './options.ts';
import { tuneForShortLife } from './short-lived.ts';

/** The flags, of any command, that name a baseline or move an alias. */
interface StoredNames {
  baseline?: string;
  promote?: string;
  alias?: string;
}

/** For what relies on data from earlier commands. `need` names it in the error. */
export const requireStoredData = (options: ClientOptions, need: string): void =>
  refuseBlankSetting(blankSettingOf(options), need);

export async function inSession(
  options: ClientOptions & StoredNames,
  work: (session: Session) => Promise<void>,
): Promise<void> {
  for (const flag of ['baseline', 'promote', 'alias'] as const) {
    refuseBlankNames({ [`--${flag}`]: options[flag] });
    if (options[flag] !== undefined) requireStoredData(options, `--${flag}`);
  }
  if (!options.url) tuneForShortLife();
  const connection = await openConnection({
    ...storageSettings(options),
    url: options.url,
    apiKey: process.env.EVALGRAPH_API_KEY,
    direct: true,
    onNotice: notice,
  });
  const session = new Session(connection, options.project);
  try {
    await work(session);
  } catch (error) {
    await session.undo();
    throw error;
  } finally {
    await connection.close();
  }
}
