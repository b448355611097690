import type { Readable } from 'node:stream';
import type { Logger } from '../base/log.ts';
import type { Sandbox } from './launch.ts';
import { ISOLATED_LOG_CHARACTERS_A_MINUTE } from './limits.ts';
import type { Secrets } from './secrets.ts';

/** Copies what plugins print to the log, without their secrets. */
export class PluginOutput {
  readonly #log: Logger;
  readonly #secrets: Secrets;
  /** How much each isolated source has printed in the minute that began at `since`. */
  readonly #printed = new WeakMap<Sandbox, { since: number; characters: number }>();

  constructor(log: Logger, secrets: Secrets) {
    this.#log = log;
    this.#secrets = secrets;
  }

  follow(stream: Readable | null | undefined, level: 'info' | 'warn', sandbox?: Sandbox): void {
    const write = (text: string): void => {
      if (text.trim() && (!sandbox || this.#admit(sandbox, text)))
        this.#log[level]({ source: 'plugin' }, text.trimEnd());
    };
    // A secret can arrive in two chunks, so what may be the start of one waits for the next.
    let held = '';
    stream?.setEncoding('utf8').on('data', (chunk: string) => {
      const text = this.#secrets.hideIn(held + chunk);
      const end = text.length - this.#secrets.startAtEndOf(text).length;
      held = text.slice(end);
      write(text.slice(0, end));
    });
    stream?.on('close', () => held && write(this.#secrets.hideIn(`${held}…`)));
  }

  #admit(sandbox: Sandbox, text: string): boolean {
    const known = this.#printed.get(sandbox);
    const minute =
      known && performance.now() - known.since < 60_000 ? known : { since: performance.now(), characters: 0 };
    this.#printed.set(sandbox, minute);
    if (minute.characters > ISOLATED_LOG_CHARACTERS_A_MINUTE) return false;
    // A line costs the log more than its text.
    minute.characters += Math.max(text.length, 100);
    if (minute.characters <= ISOLATED_LOG_CHARACTERS_A_MINUTE) return true;
    this.#log.warn(
      { source: 'plugin' },
      `${sandbox.root} prints too much. The rest of this minute's output is dropped.`,
    );
    return false;
  }
}
