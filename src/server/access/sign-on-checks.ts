import { badInput } from '../../base/errors.ts';
import type { Services } from '../../graphql/context.ts';

/** A provider that cannot work stops the server from starting, so that nobody finds out at a sign-in. */
export function checkSignOn({ rules, publicUrl }: Services): void {
  for (const { id, client_secret_env: name } of rules.signIn?.providers ?? []) {
    if (!publicUrl) {
      throw badInput(
        `The sign-on provider "${id}" must know where to send people back to. Give --public-url (EVALGRAPH_PUBLIC_URL).`,
      );
    }
    if (name && !process.env[name]?.trim()) throw badInput(`The sign-on provider "${id}" needs its secret in ${name}.`);
  }
}
