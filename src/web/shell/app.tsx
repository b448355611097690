import { LoaderCircle } from 'lucide-react';
import { Outlet, ScrollRestoration } from 'react-router';
import { graphql } from '../../sdk/graphql.ts';
import { ScopesContext, ViewerContext } from '../api/access.ts';
import { reconnecting } from '../api/connection.ts';
import { useView } from '../api/hooks.ts';
import { keyNeeded } from '../api/session.ts';
import { SignIn } from './sign-in.tsx';

const Viewer = graphql('query Viewer { viewer { scopes user { email } } }');

export function App() {
  const { data } = useView(Viewer, {});
  const isReconnecting = reconnecting.useValue();
  return (
    <>
      {keyNeeded.useValue() ? (
        <SignIn />
      ) : (
        data && (
          <ScopesContext value={data.viewer.scopes}>
            <ViewerContext value={data.viewer}>
              <Outlet />
            </ViewerContext>
          </ScopesContext>
        )
      )}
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
