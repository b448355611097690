import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { Badge } from '../../ui/badge.tsx';
import { formatTime } from '../../ui/format.ts';
import { Ago, Card } from '../../ui/page.tsx';
import { RemoveButton } from '../../ui/remove-button.tsx';

export const SessionFields = graphql(
  'fragment UserSessionFields on UserSession { handle createdAt expiresAt ipAddress userAgent isCurrent }',
);
const End = graphql('mutation EndSessions($input: EndSessionsInput!) { endSessions(input: $input) }');

// Browsers name those that they descend from, so the first that matches is the one.
const BROWSERS = {
  Edge: /Edg(A|iOS)?\//,
  Opera: /OPR\//,
  Firefox: /Firefox|FxiOS/,
  Chrome: /Chrome|CriOS/,
  Safari: /Safari/,
};
const SYSTEMS = {
  Android: /Android/,
  iOS: /iPhone|iPad/,
  Windows: /Windows/,
  macOS: /Mac OS/,
  ChromeOS: /CrOS/,
  Linux: /Linux/,
};

function deviceOf(userAgent: string | null): string {
  const among = (names: Record<string, RegExp>) =>
    Object.entries(names).find(([, sign]) => sign.test(userAgent ?? ''))?.[0];
  const system = among(SYSTEMS);
  return `${among(BROWSERS) ?? 'An unknown browser'}${system ? ` on ${system}` : ''}`;
}

const AT_ONCE = 'Whoever has the browser open must sign in again.';

export function Sessions({ email, sessions }: { email: string; sessions: ResultOf<typeof SessionFields>[] }) {
  const others = sessions.filter(({ isCurrent }) => !isCurrent);
  const all = others.length < sessions.length ? 'all others' : 'all';
  const shared = { needs: 'READ', mutation: End, description: AT_ONCE } as const;
  return (
    <Card
      title="Sessions"
      actions={
        others.length > 1 && (
          <RemoveButton {...shared} variables={{ input: { email } }} verb={`End ${all}`} what="of these sessions" />
        )
      }
    >
      {sessions.length === 0 && <p className="muted">There are none.</p>}
      <ul className="plain-list">
        {sessions.map(({ handle, createdAt, expiresAt, ipAddress, userAgent, isCurrent }) => (
          <li key={handle}>
            <div className="row spread">
              <div>
                <p title={userAgent ?? undefined}>{deviceOf(userAgent)}</p>
                <small>
                  Began <Ago time={createdAt} />
                  {ipAddress && ` at ${ipAddress}`}, expires {formatTime(expiresAt)}
                </small>
              </div>
              {isCurrent ? (
                <Badge>This one</Badge>
              ) : (
                <RemoveButton
                  {...shared}
                  variables={{ input: { email, handle } }}
                  verb="End"
                  what={`the session of ${deviceOf(userAgent)}`}
                />
              )}
            </div>
          </li>
        ))}
      </ul>
    </Card>
  );
}
