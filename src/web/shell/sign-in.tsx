import { useState } from 'react';
import { ask, signInMethods, signInWithKey } from '../api/session.ts';
import { checkViewer, standing, type Viewer } from '../api/viewer.ts';
import { Form, TextField } from '../ui/form.tsx';
import { Loading, Notice } from '../ui/states.tsx';
import { Entrance, Providers, useLoaded } from './entrance.tsx';
import { SignOutButton } from './sign-out-button.tsx';

/** The address of this page, without the error that a provider may have added to it. */
function here(): string {
  const url = new URL(location.href);
  url.searchParams.delete('sign_in_error');
  return url.pathname + url.search;
}

async function enter(signingIn: Promise<unknown>): Promise<void> {
  await signingIn;
  history.replaceState(history.state, '', here());
  await checkViewer();
  if (standing.get().signedOut)
    throw new Error(
      'The browser did not keep the session. Allow cookies for this site, and open it at its public address.',
    );
}

function WithPassword({ known = '' }: { known?: string }) {
  const [email, setEmail] = useState(known);
  const [password, setPassword] = useState('');
  return (
    <Form onSubmit={() => enter(ask('/auth/sign-in', { email, password }))} submitLabel="Sign in">
      <TextField
        label="Email"
        type="email"
        autoComplete="username"
        value={email}
        onChange={setEmail}
        required
        autoFocus={!known}
      />
      <TextField
        label="Password"
        hint="If you have forgotten it, ask an admin for a reset link."
        type="password"
        autoComplete="current-password"
        value={password}
        onChange={setPassword}
        required
        autoFocus={Boolean(known)}
      />
    </Form>
  );
}

function WithKey() {
  const [key, setKey] = useState('');
  const hint = (
    <>
      The server’s owner can make one with <code>evalgraph keys create</code>.
    </>
  );
  return (
    <Form onSubmit={() => enter(signInWithKey(key.trim()))} submitLabel="Sign in">
      <TextField
        label="API key"
        hint={hint}
        type="password"
        autoComplete="off"
        value={key}
        onChange={setKey}
        required
        autoFocus
      />
    </Form>
  );
}

/** `last` is who had this page open, if their session has ended under it. */
export function SignIn({ last }: { last?: Viewer }) {
  const { data: methods, error } = useLoaded(signInMethods);
  const [wantsKey, setWantsKey] = useState(Boolean(last?.hasSession && !last.user));
  const takesPasswords = methods?.password && methods.hasAccounts;
  const takesPeople = takesPasswords || Boolean(methods?.providers.length);
  const ended = last?.hasSession;
  return (
    <Entrance
      title={ended ? 'Your session has ended' : 'Sign in to Evalgraph'}
      about={last && 'Sign in to go on where you were. What you typed is still there.'}
    >
      <Notice tone="bad">{error ?? methods?.error}</Notice>
      {!methods && !error && <Loading />}
      {methods &&
        (wantsKey || !takesPeople ? (
          <WithKey />
        ) : (
          <>
            <Providers providers={methods.providers} next={here()} inNewTab={Boolean(last)} />
            {takesPasswords && <WithPassword known={last?.user?.email} />}
          </>
        ))}
      {(takesPeople || ended) && (
        <div className="row spread">
          {takesPeople && (
            <button type="button" className="link" onClick={() => setWantsKey(!wantsKey)}>
              {wantsKey ? 'Use an account' : 'Use an API key'}
            </button>
          )}
          {ended && <SignOutButton labelled />}
        </div>
      )}
    </Entrance>
  );
}
