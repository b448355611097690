// Signed calls to the hosts that the operator allows.
import { createHmac, randomBytes } from 'node:crypto';
import { badInput, forbidden, messageOf } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import type { Rules } from '../../graphql/context.ts';

const DEFAULT_TIMEOUT_S = 20;

export const newSigningSecret = (): string => `whsec_${randomBytes(32).toString('hex')}`;

/** An entry without a port allows only the default port, so that a host's other services stay out of reach. */
export function checkAllowed({ webhooks }: Rules, typed: string, field = 'url'): void {
  const url = URL.parse(typed);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password)
    throw badInput(`${field} must start with http:// or https://, and hold no user or password.`);
  if (webhooks?.allowed_hosts.some((host) => URL.parse(`${url.protocol}//${host}`)?.host === url.host)) return;
  throw forbidden(
    `The host ${quoted(url.host)} is not allowed. The operator can add it to webhooks.allowed_hosts in evalgraph.yaml.`,
  );
}

export type Delivery = { responseStatus: number | null; error: string | null; retryable?: boolean };

/** The reply's body is never read, so that a webhook cannot be used to fetch pages. */
export async function postSigned(
  rules: Rules,
  url: string,
  fields: object,
  secret: string,
  signal: AbortSignal,
): Promise<Delivery> {
  const body = JSON.stringify(fields);
  const time = Math.floor(Date.now() / 1000);
  const signature = `t=${time},v1=${createHmac('sha256', secret).update(`${time}.${body}`).digest('hex')}`;
  const headers = { 'content-type': 'application/json', 'user-agent': 'Evalgraph', 'x-evalgraph-signature': signature };
  const seconds = rules.webhooks?.timeout_s ?? DEFAULT_TIMEOUT_S;
  const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
  try {
    const reply = await fetch(url, {
      method: 'POST',
      headers,
      body,
      redirect: 'manual',
      signal: AbortSignal.any([signal, deadline]),
    });
    await reply.body?.cancel();
    const { ok, status } = reply;
    const error = ok ? null : `It answered ${status}${status < 400 ? ', and redirects are not followed' : ''}.`;
    return { responseStatus: status, error, retryable: status === 408 || status === 429 || status >= 500 };
  } catch (error) {
    signal.throwIfAborted();
    const cause = deadline.aborted
      ? `did not answer within ${seconds} s`
      : `could not be reached: ${messageOf((error as Error).cause ?? error)}`;
    return { responseStatus: null, error: `It ${cause}.`, retryable: true };
  }
}

export const hostOf = (url: string | null): string | undefined => URL.parse(url ?? '')?.host;
