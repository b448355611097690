import { useState } from 'react';
import { authorization, signIn, storedKey } from '../api/session.ts';
import { Checkbox, Form, TextField } from '../ui/form.tsx';
import logo from './logo.svg';

async function whyRefused(key: string): Promise<string | undefined> {
  if (!/^[ -~]+$/.test(key)) return 'This API key is not valid.';
  try {
    const response = await fetch('/graphql', {
      method: 'POST',
      headers: { ...authorization(key), 'content-type': 'application/json' },
      body: JSON.stringify({ query: '{ viewer { name } }' }),
    });
    const { errors }: { errors?: { message: string }[] } = await response.json();
    return errors?.[0]?.message;
  } catch {
    return 'The server did not answer.';
  }
}

export function SignIn() {
  const [key, setKey] = useState('');
  const [remember, setRemember] = useState(false);
  const [error, setError] = useState(storedKey() ? 'Your key is no longer valid.' : undefined);

  async function submit() {
    const refusal = await whyRefused(key.trim());
    if (refusal) setError(refusal);
    else signIn(key.trim(), remember);
  }

  return (
    <main className="sign-in card stack">
      <title>Sign in · Evalgraph</title>
      <img src={logo} alt="" width={36} />
      <h1>Sign in to Evalgraph</h1>
      <p className="muted">
        This server needs an API key. Its owner can make one with <code>evalgraph keys create</code>.
      </p>
      <Form onSubmit={submit} submitLabel="Sign in" error={error}>
        <TextField label="API key" type="password" value={key} onChange={setKey} required autoFocus />
        <Checkbox label="Stay signed in on this device" checked={remember} onChange={setRemember} />
      </Form>
    </main>
  );
}
