// Puts an entry of the activity log into words, so that every client says the same.
import type { JsonObject } from '../../base/json.ts';
import { counted, quoted } from '../../base/words.ts';
import type { Activity } from '../../db/client.ts';
import { tableOf } from '../../graphql/global-id.ts';

const NOUNS: Record<string, string> = {
  ApiKey: 'API key',
  ExperimentAlias: 'alias',
  ReleasePolicy: 'policy',
  User: 'account',
};

const nounOf = (type: string): string => NOUNS[type] ?? tableOf(type).replaceAll('_', ' ');

/** `after` holds only the settings that changed. */
function accountChange(name: string, after: JsonObject): string {
  const [changed, more] = Object.keys(after);
  switch (more ? undefined : changed) {
    case 'password':
      return `${after.password === 'removed' ? 'Removed' : 'Changed'} the password of ${name}`;
    case 'disabled':
      return `${after.disabled ? 'Disabled' : 'Enabled'} the account ${name}`;
    case 'isAdmin':
      return after.isAdmin ? `Made ${name} an admin of the server` : `Demoted ${name} from admin of the server`;
    default:
      return `Changed the account ${name}`;
  }
}

export function summaryOf({ action, subjectType, subjectName, ...entry }: Activity): string {
  const before = (entry.before ?? {}) as JsonObject;
  const after = (entry.after ?? {}) as JsonObject;
  const name = quoted(subjectName);
  const subject = `the ${nounOf(subjectType)} ${name}`;
  const items = counted(Number(after.items), 'item');
  switch (action) {
    case 'MOVED': {
      const [from, to] = [before, after].map(({ experiment, appConfig }) => experiment ?? appConfig);
      return `Moved ${subject}${from ? ` from ${quoted(from)}` : ''}${to ? ` to ${quoted(to)}` : ''}`;
    }
    case 'RECORDED':
      if (subjectType !== 'ReleaseDecision') return `Recorded ${subjectName}`;
      return `Recorded that ${name} ${after.passed ? 'passed' : 'failed'} its release check`;
    case 'PROMOTED':
      return `Promoted ${after.items === undefined ? 'items' : items} to ${subject}`;
    case 'ARCHIVED':
      return `Archived ${items} of ${subject}`;
    case 'RESTORED':
      return `Restored ${items} of ${subject}`;
  }
  const [was, is] = [before, after].map(({ role }) => String(role).toLowerCase());
  if (subjectType === 'Member' && action === 'CREATED') return `Added ${name} as ${is}`;
  if (subjectType === 'Member' && action === 'CHANGED') return `Changed the role of ${name} from ${was} to ${is}`;
  if (subjectType === 'Member') return `Removed ${subject}`;
  if (subjectType === 'Invitation')
    return action === 'CREATED' ? `Invited ${name} as ${is}` : `Revoked the invitation of ${name}`;
  if (subjectType === 'User' && action === 'CHANGED') return accountChange(name, after);
  if (subjectType === 'ReleaseDecision' && action === 'CHANGED')
    return `Changed the note of a release decision on ${name}`;
  if (subjectType === 'ReleaseDecision') return `Deleted a release decision on ${name}`;
  if (subjectType === 'PasswordReset') return `Made a link that sets the password of ${name}`;
  if (subjectType === 'UserSession') return `Ended ${counted(Number(before.sessions), 'session')} of ${name}`;
  if (subjectType === 'ModelCache') return `Cleared the model cache of ${name}`;
  return `${action[0]}${action.slice(1).toLowerCase()} ${subject}`;
}
