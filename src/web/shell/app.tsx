import { LoaderCircle } from 'lucide-react';
import { Outlet, ScrollRestoration } from 'react-router';
import { reconnecting } from '../api/connection.ts';
import { keyNeeded } from '../api/session.ts';
import { SignIn } from './sign-in.tsx';

export function App() {
  const isReconnecting = reconnecting.useValue();
  return (
    <>
      {keyNeeded.useValue() ? <SignIn /> : <Outlet />}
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
