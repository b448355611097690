// better-auth, which checks passwords and speaks OpenID Connect. None of its routes is mounted: ../routes/sign-in.ts
// calls the three that are wanted. It is loaded at the first sign-in, and not for requests that bring a session.
import type { Auth, BetterAuthOptions } from 'better-auth';
import { prismaAdapter } from 'better-auth/adapters/prisma';
import { APIError, isAPIError } from 'better-auth/api';
import { betterAuth } from 'better-auth/minimal';
import { genericOAuth } from 'better-auth/plugins/generic-oauth';
import { cleanText } from '../../base/clean.ts';
import { ExpectedError, forbidden } from '../../base/errors.ts';
import { MAX_NAME_LENGTH } from '../../base/names.ts';
import { MAX_PASSWORD_LENGTH } from '../../features/accounts/passwords.ts';
import { recordSignIn } from '../../features/accounts/sessions.ts';
import {
  explainFailure,
  identityPrefix,
  reclaimAccount,
  redeemInvitations,
  refusalOf,
  refusalToLink,
  welcomeNewcomer,
} from '../../features/accounts/sign-on.ts';
import { hashOfSecret } from '../../features/keys/keys.ts';
import type { Services, SignOnProvider } from '../../graphql/context.ts';

const ADDRESS_HEADER = 'x-client-address';

export interface LibrarySettings {
  secret: string;
  cookieName: string;
  sessionSeconds: number;
}

/** The browser that is signing in. */
export interface Visitor {
  ipAddress: string;
  userAgent?: string;
}

const headersOf = ({ ipAddress, userAgent = '' }: Visitor, cookie = ''): Headers =>
  new Headers({ [ADDRESS_HEADER]: ipAddress, 'user-agent': userAgent, cookie });

/** The library lets its variables override its options, even to turn telemetry on. Any that are set are another program's. */
function createAuth<Options extends BetterAuthOptions>(options: Options): Auth<Options> {
  for (const name of Object.keys(process.env)) if (name.startsWith('BETTER_AUTH_')) delete process.env[name];
  return betterAuth(options);
}

function commonOptions(
  { db, log, publicUrl }: Services,
  { secret, cookieName, sessionSeconds }: LibrarySettings,
  onSignIn?: (userId: number) => Promise<void>,
) {
  return {
    secret,
    baseURL: publicUrl ?? 'http://localhost',
    basePath: '/auth',
    // Without transactions, the hooks can use the database even when it has one backend.
    database: prismaAdapter(db, { provider: 'postgresql', transaction: false }),
    telemetry: { enabled: false },
    rateLimit: { enabled: false },
    logger: { level: 'error', log: (_, message, err) => log.warn({ err }, `sign-in: ${message}`) },
    session: { modelName: 'userSession', expiresIn: sessionSeconds },
    account: {
      modelName: 'userCredential',
      storeStateStrategy: 'cookie',
      updateAccountOnSignIn: false,
      // `reclaimAccount` makes an unconfirmed account safe to link.
      accountLinking: { requireLocalEmailVerified: false },
    },
    advanced: {
      // The tables lack its columns for providers' tokens, which are never stored.
      database: { generateId: 'serial', validateSchema: false },
      ipAddress: { ipAddressHeaders: [ADDRESS_HEADER], ipv6Subnet: 128 },
      cookiePrefix: cookieName,
      cookies: { session_token: { name: cookieName } },
      useSecureCookies: false,
      defaultCookieAttributes: { secure: publicUrl?.startsWith('https:') },
    },
    databaseHooks: {
      session: {
        create: {
          async before({ userId }) {
            if ((await db.user.count({ where: { id: Number(userId), disabledAt: null } })) === 0)
              throw new APIError('FORBIDDEN', { code: 'disabled' });
          },
          async after({ id, token, userId }) {
            // A copy of the database must not hold what signs a browser in.
            await db.userSession.updateMany({ where: { id: Number(id) }, data: { token: hashOfSecret(token) } });
            await recordSignIn(db, Number(userId));
            await onSignIn?.(Number(userId));
          },
        },
      },
    },
  } satisfies BetterAuthOptions;
}

/** Gives a new session's token, or nothing if the address or the password is wrong. */
export type PasswordSignIn = (email: string, password: string, visitor: Visitor) => Promise<string | undefined>;

export function createPasswordSignIn(services: Services, settings: LibrarySettings): PasswordSignIn {
  const { api } = createAuth({
    ...commonOptions(services, settings),
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: MAX_PASSWORD_LENGTH },
  });
  return async (email, password, visitor) => {
    try {
      return (await api.signInEmail({ body: { email: email.trim(), password }, headers: headersOf(visitor) })).token;
    } catch (error) {
      if (!isAPIError(error) || error.statusCode >= 500) throw error;
      if (error.body?.code === 'disabled') throw forbidden(explainFailure('disabled'));
      return undefined;
    }
  };
}

export interface Redirect {
  url: string;
  cookies: string[];
}

export interface SignOn {
  /** Where to send the browser. It comes back to `next`, which must be one of this server's pages. */
  start(next: string): Promise<Redirect>;
  /** Where to send a browser that has come back from the provider. */
  finish(search: string, visitor: Visitor, cookie: string | undefined): Promise<Redirect>;
}

const nameOf = (claim: unknown): string =>
  typeof claim === 'string'
    ? cleanText(
        claim
          .replace(/\p{Cc}/gu, ' ')
          .trim()
          .slice(0, MAX_NAME_LENGTH),
      )
    : '';

const NO_TOKENS = Object.fromEntries(
  ['accessToken', 'refreshToken', 'idToken', 'accessTokenExpiresAt', 'refreshTokenExpiresAt', 'scope'].map((field) => [
    field,
    undefined,
  ]),
);

/** Each provider has an instance of its own, so that one which does not answer holds up no other way in. */
export function createSignOn(services: Services, settings: LibrarySettings, provider: SignOnProvider): SignOn {
  const { db, log } = services;
  const { id, issuer, client_secret_env: secretName } = provider;
  const common = commonOptions(services, settings, (userId) => redeemInvitations(db, userId));
  const failurePage = `${common.baseURL}/auth/failed`;
  const auth = createAuth({
    ...common,
    onAPIError: { errorURL: failurePage },
    user: {
      async validateUserInfo({ user, source: { action } }) {
        const claims = { email: String(user.email).toLowerCase(), emailVerified: user.emailVerified === true };
        const isLinking = action === 'link-account';
        const error =
          (await refusalOf(db, provider, claims, action === 'create-user')) ??
          (isLinking && (await refusalToLink(db, provider, claims.email)));
        if (error) return { error };
        if (isLinking) await reclaimAccount(db, claims.email);
        return undefined;
      },
    },
    databaseHooks: {
      ...common.databaseHooks,
      user: { create: { after: (user) => welcomeNewcomer(db, Number(user.id), provider) } },
      account: { create: { before: async () => ({ data: NO_TOKENS }) } },
    },
    plugins: [
      genericOAuth({
        config: [
          {
            providerId: id,
            discoveryUrl: `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`,
            clientId: provider.client_id,
            ...(secretName && { clientSecret: process.env[secretName]?.trim(), authentication: 'basic' }),
            scopes: ['openid', 'email', 'profile'],
            requireIdTokenVerification: true,
            accountSubject: ({ profile }) => (profile.sub ? `${identityPrefix(provider)}${profile.sub}` : ''),
            mapProfileToUser: (profile) => ({
              name: nameOf(profile.name) || nameOf(profile.email?.split('@')[0]),
              image: undefined,
              // A provider that says "not verified" is believed, even if it is trusted where it says nothing.
              ...(provider.trust_email && profile.email_verified === undefined && { emailVerified: true }),
            }),
          },
        ],
      }),
    ],
  });

  return {
    async start(next) {
      const body = { provider: id, callbackURL: next, disableRedirect: true };
      const { headers, response } = await auth.api
        .signInSocial({ body, returnHeaders: true })
        .catch((error: unknown) => {
          if (!isAPIError(error) || error.statusCode !== 404) throw error;
          throw new ExpectedError(
            'NOT_FOUND',
            `The provider at ${issuer} does not answer as an OpenID Connect issuer.`,
          );
        });
      return { url: String(response.url), cookies: headers.getSetCookie() };
    },
    async finish(search, visitor, cookie) {
      const request = new Request(`${common.baseURL}/auth/callback/${id}${search}`, {
        headers: headersOf(visitor, cookie),
      });
      const { headers } = await auth.handler(request);
      const url = headers.get('location') ?? failurePage;
      const cookies = headers.getSetCookie();
      if (!url.startsWith(failurePage)) return { url, cookies };
      const { error = 'failed', error_description: description } = Object.fromEntries(new URL(url).searchParams);
      log.warn({ provider: id, error, description }, 'a sign-on was refused');
      return { url: `${common.baseURL}/?${new URLSearchParams({ sign_in_error: error })}`, cookies };
    },
  };
}
