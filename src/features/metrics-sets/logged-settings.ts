import type { Db, MetricsSet } from '../../db/client.ts';
import type { Details } from '../../graphql/activity.ts';
import { entriesOf } from './entries.ts';

/** A set as the activity log shows it. Each entry is a setting of its own, so that a change shows only those it touched. */
export async function loggedSettings(tx: Db, { id, description }: MetricsSet): Promise<Details> {
  const entries = await entriesOf(tx, id);
  const settings = entries.map(({ name, kind, config, threshold, enabled }) => [
    `metric ${name}`,
    { kind, config, threshold, enabled },
  ]);
  return { description, metrics: entries.map(({ name }) => name).join(', '), ...Object.fromEntries(settings) };
}
