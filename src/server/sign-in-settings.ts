// The `sign_in` block of evalgraph.yaml. docs/accounts.md describes it.
import { z } from 'zod';
import type { Role } from '../db/client.ts';
import { isLoopback } from './access/origins.ts';

function isIssuer(text: string): boolean {
  const url = URL.parse(text);
  return url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopback(url.hostname));
}

const provider = z
  .strictObject({
    id: z
      .string()
      .regex(
        /^(?!credential$)[a-z0-9][a-z0-9_-]{0,63}$/,
        'must be lower-case letters, digits, "-" and "_", and not "credential".',
      ),
    name: z.string().min(1).optional(),
    issuer: z.string().refine(isIssuer, 'must be an https address, as in https://accounts.google.com.'),
    client_id: z.string().min(1),
    client_secret_env: z.string().min(1).optional(),
    allowed_domains: z
      .array(
        z
          .string()
          .toLowerCase()
          .regex(/^[a-z0-9-]+(\.[a-z0-9-]+)+$/, 'must be a domain, as in example.com.'),
      )
      .min(1)
      .optional(),
    auto_join: z.boolean().optional(),
    trust_email: z.boolean().optional(),
    roles: z
      .record(
        z.string(),
        z.enum(['viewer', 'reviewer', 'editor', 'admin']).transform((role) => role.toUpperCase() as Role),
      )
      .optional(),
  })
  .superRefine((given, context) => {
    const refuse = (key: string, message: string): void => context.addIssue({ code: 'custom', path: [key], message });
    for (const key of ['auto_join', 'trust_email'] as const)
      if (given[key] && !given.allowed_domains)
        refuse(key, 'needs allowed_domains, or anyone at the provider could get in.');
    if (given.roles && !given.auto_join)
      refuse('roles', 'needs auto_join. Without it, people get the role of their invitation.');
  });

export const signInBlock = z
  .strictObject({
    session_days: z.number().positive().max(365).optional(),
    password: z.boolean().optional(),
    trusted_proxies: z.number().int().min(0).max(10).optional(),
    providers: z
      .array(provider)
      .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, 'must each have an id of their own.')
      .optional(),
  })
  .refine(({ password, providers }) => password !== false || providers?.length, {
    path: ['password'],
    message: 'can be false only with a provider, or nobody could sign in.',
  });
