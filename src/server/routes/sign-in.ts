// Serves /auth/: all that a browser does before it has a session, and signing out. docs/accounts.md lists the routes.
import { createHmac } from 'node:crypto';
import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { z } from 'zod';
import { cleanText } from '../../base/clean.ts';
import { badInput, ExpectedError, forbidden, notFound, orRefusal } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { loadInstance } from '../../db/instance.ts';
import { limitGuesses } from '../../features/accounts/attempts.ts';
import { acceptInvitation, invitationOf, joinByInvitation } from '../../features/accounts/invitations.ts';
import {
  deadLink,
  MIN_PASSWORD_LENGTH,
  resetPassword,
  userOfReset,
  whilePasswordHolds,
} from '../../features/accounts/passwords.ts';
import { endSessions, startKeySession, startUserSession } from '../../features/accounts/sessions.ts';
import { explainFailure } from '../../features/accounts/sign-on.ts';
import { hashOfSecret } from '../../features/keys/keys.ts';
import type { Services } from '../../graphql/context.ts';
import type { LibrarySettings, PasswordSignIn, SignOn, Visitor } from '../access/auth-library.ts';
import type { Authenticate } from '../access/authenticate.ts';
import { readBody } from '../http/bodies.ts';
import { type Handler, sendJson } from '../http/replies.ts';

const DEFAULT_SESSION_DAYS = 14;
const MAX_BODY_BYTES = 2 ** 20;
const MAX_USER_AGENT_LENGTH = 300;
const text = z.string().max(4_096);

interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  url: URL;
}

async function bodyOf<Shape extends z.ZodRawShape>(
  { request }: Exchange,
  shape: Shape,
): Promise<z.infer<z.ZodObject<Shape>>> {
  // A form cannot send this type, so even a browser that names no origin cannot be signed in by another site.
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw badInput('Send the body as application/json.');
  const body = (await readBody(request, MAX_BODY_BYTES)).toString();
  let json: unknown;
  try {
    json = JSON.parse(body);
  } catch {
    // The parser's message would quote the password.
    throw badInput('The body is not JSON.');
  }
  const { data, error } = z.object(shape).safeParse(json);
  if (!error) return cleanText(data);
  throw badInput(error.issues.map(({ path, message }) => `${path.join('.') || 'The body'}: ${message}.`).join(' '));
}

class SignInRoutes {
  readonly #services: Services;
  readonly #authenticate: Authenticate;
  readonly #sessionSeconds: number;
  readonly #signOns = new Map<string, SignOn>();
  #passwordSignIn: PasswordSignIn | undefined;
  #secret: string | undefined;

  constructor(services: Services, authenticate: Authenticate) {
    this.#services = services;
    this.#authenticate = authenticate;
    this.#sessionSeconds = Math.ceil((services.rules.signIn?.session_days ?? DEFAULT_SESSION_DAYS) * 86_400);
  }

  async methods({ url }: Exchange): Promise<object> {
    const { db, rules } = this.#services;
    const code = url.searchParams.get('error');
    return {
      open: await this.#authenticate.isOpen(),
      hasAccounts: (await db.user.count({ take: 1 })) > 0,
      password: rules.signIn?.password ?? true,
      minPasswordLength: MIN_PASSWORD_LENGTH,
      providers: (rules.signIn?.providers ?? []).map(({ id, name = id }) => ({ id, name })),
      error: code === null ? null : explainFailure(code),
    };
  }

  async signIn(exchange: Exchange): Promise<object> {
    const { email, password } = await bodyOf(exchange, { email: text, password: text });
    return this.#setSession(exchange, await this.#checkPassword(exchange, email, password));
  }

  async key(exchange: Exchange): Promise<object> {
    const key = (await bodyOf(exchange, { key: text.trim().regex(/^.+$/, 'Give a key') })).key;
    const caller = await this.#authenticate(`Bearer ${key}`, exchange.request);
    if (caller.unidentified) return {};
    if (!caller.scopes.has('READ')) throw forbidden('The dashboard needs a key with the read scope.');
    return this.#setSession(
      exchange,
      await startKeySession(this.#services.db, caller, key, this.#newSession(exchange)),
    );
  }

  signOut(exchange: Exchange): Promise<object> {
    return this.#setSession(exchange, undefined);
  }

  async link(exchange: Exchange): Promise<object> {
    const { db } = this.#services;
    const { token } = await bodyOf(exchange, { token: text });
    const user = await userOfReset(db, token);
    if (user) return { kind: 'RESET', email: user.email, role: null, project: null, invitedBy: null, hasAccount: true };
    const invitation = await invitationOf(db, token);
    if (!invitation) throw deadLink();
    const { email, role, project, invitedBy } = invitation;
    const hasAccount = (await db.user.count({ where: { email } })) > 0;
    return {
      kind: 'INVITATION',
      email,
      role,
      project: project && { slug: project.slug, name: project.name },
      invitedBy,
      hasAccount,
    };
  }

  async join(exchange: Exchange): Promise<object> {
    const { db } = this.#services;
    const { token, name, password } = await bodyOf(exchange, {
      token: text,
      name: text.nullish(),
      password: text.nullish(),
    });
    const invitation = await invitationOf(db, token);
    if (!invitation) throw deadLink();
    const user = await db.user.findUnique({ where: { email: invitation.email } });
    if (!user) {
      this.#requirePasswords();
      const { id } = await joinByInvitation(db, invitation, { name, password: password ?? '' });
      return this.#setSession(exchange, await startUserSession(db, id, this.#newSession(exchange)));
    }
    const caller = await orRefusal(() => this.#authenticate(undefined, exchange.request));
    const isSignedIn = !(caller instanceof ExpectedError) && caller.user?.id === user.id;
    if (!isSignedIn) {
      if (!password)
        throw new ExpectedError('UNAUTHENTICATED', `${user.email} has an account. Sign in to it to accept.`);
      await this.#setSession(exchange, await this.#checkPassword(exchange, user.email, password));
    }
    await acceptInvitation(db, invitation, user);
    return {};
  }

  async reset(exchange: Exchange): Promise<object> {
    const { db } = this.#services;
    this.#requirePasswords();
    const { token, password } = await bodyOf(exchange, { token: text, password: text });
    const { id } = await resetPassword(db, token, password);
    return this.#setSession(exchange, await startUserSession(db, id, this.#newSession(exchange)));
  }

  async signOn(exchange: Exchange): Promise<object> {
    const { publicUrl } = this.#services;
    const { provider, next } = await bodyOf(exchange, { provider: text, next: text.max(1_000).nullish() });
    const signOn = await this.#signOnWith(provider);
    // The provider sends the browser back there, and it must bring the cookie that is set here.
    if ((exchange.request.headers.origin ?? publicUrl) !== publicUrl)
      throw badInput(`To sign on, open the dashboard at ${publicUrl}.`);
    const page = URL.parse(next ?? '/', publicUrl);
    if (!page || page.origin !== publicUrl)
      throw badInput(`next ${quoted(String(next))} is not a page of this server.`);
    const { url, cookies } = await signOn.start(page.href);
    exchange.response.setHeader('set-cookie', cookies);
    return { url };
  }

  async callback(exchange: Exchange, provider: string): Promise<void> {
    const signOn = await this.#signOnWith(provider);
    const { cookie } = exchange.request.headers;
    const { url, cookies } = await signOn.finish(exchange.url.search, this.#visitorOf(exchange), cookie);
    // The browser comes from the provider's site, but only one that set out from here gets a new session.
    if (cookies.some((set) => set.startsWith(`${this.#authenticate.cookie.name}=`))) await this.#endSession({ cookie });
    exchange.response.writeHead(302, { location: url, 'set-cookie': cookies }).end();
  }

  #requirePasswords(): void {
    if (this.#services.rules.signIn?.password === false)
      throw forbidden('This server takes no passwords. Sign on through its provider.');
  }

  async #checkPassword(exchange: Exchange, email: string, password: string): Promise<string> {
    this.#requirePasswords();
    const visitor = this.#visitorOf(exchange);
    const token = await limitGuesses(this.#services.db, { email, address: visitor.ipAddress }, async () => {
      const { library, settings } = await this.#load();
      this.#passwordSignIn ??= library.createPasswordSignIn(this.#services, settings);
      const signIn = this.#passwordSignIn;
      return whilePasswordHolds(this.#services.db, email, () => signIn(email, password, visitor));
    });
    if (!token) throw new ExpectedError('UNAUTHENTICATED', 'The address or the password is wrong.');
    return token;
  }

  async #signOnWith(id: string): Promise<SignOn> {
    const provider = this.#services.rules.signIn?.providers?.find((known) => known.id === id);
    if (!provider) throw notFound(`There is no sign-on provider ${quoted(id)}.`);
    const { library, settings } = await this.#load();
    const signOn = this.#signOns.get(id) ?? library.createSignOn(this.#services, settings, provider);
    this.#signOns.set(id, signOn);
    return signOn;
  }

  async #load(): Promise<{ library: typeof import('../access/auth-library.ts'); settings: LibrarySettings }> {
    this.#secret ??= createHmac('sha256', (await loadInstance(this.#services.db)).linkSecret)
      .update('sign-in')
      .digest('base64url');
    const settings = {
      secret: this.#secret,
      cookieName: this.#authenticate.cookie.name,
      sessionSeconds: this.#sessionSeconds,
    };
    return { library: await import('../access/auth-library.ts'), settings };
  }

  #visitorOf({ request: { headers, socket } }: Exchange): Visitor {
    // Each proxy adds the address that it saw. What stands before those is the sender's own word.
    const chain = [...(headers['x-forwarded-for']?.toString().split(',') ?? []), socket.remoteAddress ?? ''];
    const address = chain[Math.max(0, chain.length - 1 - (this.#services.rules.signIn?.trusted_proxies ?? 0))] ?? '';
    return {
      ipAddress: address.trim().slice(0, 64),
      userAgent: headers['user-agent']?.slice(0, MAX_USER_AGENT_LENGTH),
    };
  }

  #newSession(exchange: Exchange): Visitor & { expiresAt: Date } {
    return { ...this.#visitorOf(exchange), expiresAt: new Date(Date.now() + this.#sessionSeconds * 1000) };
  }

  async #endSession(headers: IncomingHttpHeaders): Promise<void> {
    const token = this.#authenticate.cookie.read(headers);
    if (token) await endSessions(this.#services.db, { token: hashOfSecret(token) });
  }

  /** Ends the session that the browser had, and gives it this one, if any. */
  async #setSession({ request: { headers }, response }: Exchange, token: string | undefined): Promise<object> {
    const { cookie } = this.#authenticate;
    await this.#endSession(headers);
    response.setHeader('set-cookie', cookie.write(token ?? '', token ? this.#sessionSeconds : 0, headers));
    return {};
  }
}

export function signInHandler(services: Services, authenticate: Authenticate): Handler {
  const routes = new SignInRoutes(services, authenticate);
  const actions = new Map<string, (exchange: Exchange) => Promise<object>>([
    ['GET /auth/methods', routes.methods],
    ['POST /auth/sign-in', routes.signIn],
    ['POST /auth/key', routes.key],
    ['POST /auth/sign-out', routes.signOut],
    ['POST /auth/link', routes.link],
    ['POST /auth/join', routes.join],
    ['POST /auth/reset', routes.reset],
    ['POST /auth/sign-on', routes.signOn],
  ]);
  return async (request, response, url) => {
    const exchange = { request, response, url };
    const route = `${request.method} ${url.pathname}`;
    response.setHeader('cache-control', 'no-store');
    const provider = /^GET \/auth\/callback\/([\w-]+)$/.exec(route)?.[1];
    if (provider) return routes.callback(exchange, provider);
    const action = actions.get(route);
    if (!action) throw notFound(`Nothing takes a ${request.method} at this path.`);
    if (request.method === 'POST' && !authenticate.cookie.isFromOwnPage(request.headers))
      throw forbidden(
        "Only this server's own pages may sign in or out. If this is one, behind a proxy, give its address as --public-url.",
      );
    sendJson(response, 200, await action.call(routes, exchange));
  };
}
