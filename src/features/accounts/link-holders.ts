import { forbidden } from '../../base/errors.ts';
import type { Services } from '../../graphql/context.ts';
import { holderOf, type Link } from '../../graphql/links.ts';
import { callerOfSession } from './sessions.ts';

/** Verifies a signed link. One that a browser asked for works only while its session and its roles last. */
export async function openLink({ db, links }: Pick<Services, 'db' | 'links'>, path: string): Promise<Link> {
  const link = links.verify(path);
  if (!link.holder) return link;
  const caller = await callerOfSession(db, link.holder.sessionId);
  if (caller && holderOf(caller)?.access === link.holder.access) return link;
  throw forbidden('Whoever asked for this link has signed out, or their roles have changed. Ask for a new one.');
}
