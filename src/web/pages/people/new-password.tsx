import { useState } from 'react';
import { TextField } from '../../ui/form.tsx';

/** A new password, typed twice, since a slip would lock its owner out. `confirmed` throws if the two differ. */
export function useNewPassword(minLength: number | undefined) {
  const [password, setPassword] = useState('');
  const [again, setAgain] = useState('');
  const shared = { type: 'password', autoComplete: 'new-password', required: true };
  const fields = (
    <>
      <TextField
        label="New password"
        hint={minLength && `At least ${minLength} characters.`}
        {...shared}
        value={password}
        onChange={setPassword}
      />
      <TextField label="Repeat it" {...shared} value={again} onChange={setAgain} />
    </>
  );
  function confirmed(): string {
    if (password !== again) throw new Error('The two passwords differ. Type them again.');
    return password;
  }
  return { fields, confirmed };
}
