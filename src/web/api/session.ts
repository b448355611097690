// Signing in and out. The session is a cookie that scripts cannot read, so the dashboard stores no secret.
import { checkConnection, NO_ANSWER } from './connection.ts';
import { createStore } from './store.ts';
import { guardedForms } from './unsaved.ts';

/** Where earlier releases kept the API key. */
const KEY_ITEM = 'evalgraph.key';
/** GraphiQL's headers, tabs and history can each hold a key. Its theme cannot. A draft is an unsaved review or prompt. */
const isPrivate = (item: string): boolean =>
  item === KEY_ITEM || /^(graphiql:(?!theme$)|evalgraph\.draft\.)/.test(item);

/** Tabs of one browser share a cookie, so each tells the others when it has changed. GraphiQL listens too. */
export const otherTabs = new BroadcastChannel('evalgraph.session');

/** Rises whenever the server refuses a request, which may mean that the session has ended. */
export const refusals = createStore(0);

export class Refusal extends Error {
  readonly code: string | undefined;

  constructor({ message, extensions }: { message: string; extensions?: { code?: string } }) {
    super(message);
    this.code = extensions?.code;
  }
}

/** A GET, or with a body a POST. It throws a `Refusal` if the server gives a reason. */
export async function ask<Reply>(path: string, body?: object): Promise<Reply> {
  const post = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
  const response = await fetch(path, post).catch(() => undefined);
  const reply = await response?.json().catch(() => undefined);
  if (reply?.errors?.[0]) throw new Refusal(reply.errors[0]);
  if (response?.ok) return reply;
  void checkConnection();
  throw new Error(NO_ANSWER);
}

export interface SignInMethods {
  open: boolean;
  password: boolean;
  hasAccounts: boolean;
  providers: { id: string; name: string }[];
  minPasswordLength: number;
  /** Why signing in at a provider failed, if the page came back from that. */
  error: string | null;
}

export function signInMethods(): Promise<SignInMethods> {
  const error = new URLSearchParams(location.search).get('sign_in_error');
  return ask(`/auth/methods${error ? `?${new URLSearchParams({ error })}` : ''}`);
}

export const signInWithKey = (key: string): Promise<unknown> => ask('/auth/key', { key });

function forgetStored(matches: (item: string) => boolean): void {
  for (const storage of [sessionStorage, localStorage])
    for (const item of Object.keys(storage).filter(matches)) storage.removeItem(item);
}

/** Trades a key that an earlier release stored for a session, so that an upgrade signs nobody out. */
export async function adoptStoredKey(isSignedIn: () => Promise<boolean>): Promise<void> {
  const key = sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM);
  if (!key) return;
  try {
    if (!(await isSignedIn())) await signInWithKey(key);
  } catch (error) {
    // It is tried again at the next visit, unless the server has said that it is of no use.
    if (!(error instanceof Refusal)) return;
  }
  forgetStored((item) => item === KEY_ITEM);
}

/** Loading the page anew drops the socket and all that was fetched. Each tab has a session storage of its own. */
function leave(): void {
  forgetStored(isPrivate);
  // An edited form must not keep a page open once its session has ended.
  guardedForms.clear();
  location.replace('/');
}

/** Throws if the server could not end the session, since the reader would wrongly believe it ended. */
export async function signOut(): Promise<void> {
  forgetStored(isPrivate);
  await ask('/auth/sign-out', {});
  otherTabs.postMessage('signed-out');
  leave();
}

otherTabs.addEventListener('message', ({ data }) => data === 'signed-out' && leave());
// The Back button can bring a page out of the browser's memory, with the data of a session that has ended since.
addEventListener('pageshow', ({ persisted }) => persisted && location.reload());
