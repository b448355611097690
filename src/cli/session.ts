import { openConnection } from '../sdk/connection.ts';
import { notice } from '../sdk/notice.ts';
import { Session } from '../sdk/session.ts';
import type { ClientOptions } from './options.ts';
import { storageSettings } from './options.ts';

export async function inSession(options: ClientOptions, work: (session: Session) => Promise<void>): Promise<void> {
  const connection = await openConnection({
    ...storageSettings(options),
    url: options.url,
    apiKey: process.env.EVALGRAPH_API_KEY,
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
