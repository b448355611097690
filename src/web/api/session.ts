import { createStore } from './store.ts';

const KEY_ITEM = 'evalgraph.key';

export const storedKey = (): string | null => sessionStorage.getItem(KEY_ITEM) ?? localStorage.getItem(KEY_ITEM);

export const authorization = (key = storedKey()): Record<string, string> =>
  key ? { authorization: `Bearer ${key}` } : {};

/** Reloading drops the socket and all that was fetched with the last key. */
export function signIn(key: string, remember: boolean): void {
  forgetKey();
  (remember ? localStorage : sessionStorage).setItem(KEY_ITEM, key);
  location.reload();
}

export function signOut(): void {
  forgetKey();
  location.reload();
}

function forgetKey(): void {
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(KEY_ITEM);
}

export const keyNeeded = createStore(false);
