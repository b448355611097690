import { CircleUser, KeyRound } from 'lucide-react';
import { Link } from 'react-router';
import { useViewer } from '../api/viewer.ts';
import { SignOutButton } from './sign-out-button.tsx';

/** Shows nothing on an open server, where nobody signs in. */
export function SignedInAs() {
  const { name, user, hasSession } = useViewer();
  if (!hasSession) return null;
  return (
    <div className="signed-in-as">
      {user ? (
        <Link to="/account" title={`Your account, ${user.email}`}>
          <CircleUser /> <span className="truncate">{user.name}</span>
        </Link>
      ) : (
        <span title="You signed in with this API key">
          <KeyRound /> <span className="truncate">{name ?? 'The operator'}</span>
        </span>
      )}
      <SignOutButton />
    </div>
  );
}
