// What the pages before a session share: signing in, accepting an invitation and resetting a password.
import { type ReactNode, useEffect, useState } from 'react';
import { messageOf } from '../../base/errors.ts';
import { onRecovery } from '../api/connection.ts';
import { ask, type SignInMethods } from '../api/session.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/states.tsx';
import logo from './logo.svg';

export function Entrance({ title, about, children }: { title: string; about?: ReactNode; children?: ReactNode }) {
  return (
    <main className="sign-in card stack">
      <title>{title.includes('Evalgraph') ? title : `${title} · Evalgraph`}</title>
      <img src={logo} alt="" width={36} />
      <h1>{title}</h1>
      {about && <p className="muted">{about}</p>}
      {children}
    </main>
  );
}

/** The answer to a request outside GraphQL. It is asked again when `load` is another function. */
export function useLoaded<Data>(load: () => Promise<Data>): { data?: Data; error?: string } {
  const [loaded, setLoaded] = useState<{ data?: Data; error?: string }>({});
  useEffect(() => {
    let current = true;
    let hasLoaded = false;
    async function read(): Promise<void> {
      try {
        const data = await load();
        hasLoaded = true;
        if (current) setLoaded({ data });
      } catch (error) {
        if (current) setLoaded({ error: messageOf(error) });
      }
    }
    void read();
    const unsubscribe = onRecovery(() => hasLoaded || read());
    return () => {
      current = false;
      unsubscribe();
    };
  }, [load]);
  return loaded;
}

/** The server takes no longer an address to come back to. */
const MAX_NEXT_LENGTH = 1_000;

interface ProvidersProps extends Pick<SignInMethods, 'providers'> {
  /** The path to come back to. */
  next: string;
  /** Leaves this page as it is, with whatever was typed on it. */
  inNewTab?: boolean;
}

export function Providers({ providers, next, inNewTab }: ProvidersProps) {
  const [error, setError] = useState<string>();
  async function signOn(provider: string) {
    // Browsers allow a new tab only during the click.
    const tab = inNewTab ? open() : null;
    try {
      const { url } = await ask<{ url: string }>('/auth/sign-on', {
        provider,
        next: next.length > MAX_NEXT_LENGTH ? '/' : next,
      });
      if (tab) tab.opener = null;
      (tab ?? window).location.assign(url);
    } catch (cause) {
      tab?.close();
      setError(messageOf(cause));
    }
  }
  return (
    <>
      {providers.map(({ id, name }) => (
        <Button key={id} onClick={() => signOn(id)}>
          Continue with {name}
        </Button>
      ))}
      <Notice tone="bad">{error}</Notice>
    </>
  );
}
