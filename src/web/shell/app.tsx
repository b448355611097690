import { LoaderCircle } from 'lucide-react';
import { Activity, useEffect } from 'react';
import { Outlet, ScrollRestoration } from 'react-router';
import { type Scope, ScopesContext } from '../api/access.ts';
import { reconnecting } from '../api/connection.ts';
import { usePagePlace } from '../api/places.ts';
import { checkViewer, standing, watchViewer } from '../api/viewer.ts';
import { ErrorState, Loading } from '../ui/states.tsx';
import { LeaveGuard } from './leave-guard.tsx';
import { SignIn } from './sign-in.tsx';

const OF_ADMINS: Scope[] = ['READ', 'WRITE', 'ADMIN'];
const OF_OTHERS: Scope[] = ['READ'];

export function App() {
  const isReconnecting = reconnecting.useValue();
  const { viewer, signedOut, error } = standing.useValue();
  useEffect(watchViewer, []);
  usePagePlace();
  return (
    <>
      {signedOut && <SignIn last={viewer} />}
      {viewer && (
        // A hidden page asks for nothing and follows nothing, but its forms keep what was typed.
        <Activity mode={signedOut ? 'hidden' : 'visible'}>
          <ScopesContext value={viewer.isAdmin ? OF_ADMINS : OF_OTHERS}>
            <Outlet />
            <LeaveGuard />
          </ScopesContext>
        </Activity>
      )}
      {!viewer && !signedOut && (error ? <ErrorState message={error} onRetry={checkViewer} /> : <Loading />)}
      <div role="status">
        {isReconnecting && (
          <p className="reconnecting">
            <LoaderCircle className="spin" /> Reconnecting to the server. What you see may be out of date.
          </p>
        )}
      </div>
      <ScrollRestoration getKey={({ pathname }) => pathname} />
    </>
  );
}
