import { bodyOf, type Message, textAt } from './wire.ts';

const STATEMENT = /(?:^|;)\s*(listen|unlisten)\s*("(?:[^"]|"")+"|[^\s;]+)/gi;

const sqlOf = (message: Message): string => {
  if (message.type === 'Q') return textAt(message, 0);
  return message.type === 'P' ? textAt(message, bodyOf(message).indexOf(0) + 1) : '';
};

const channelName = (identifier: string): string =>
  identifier.startsWith('"') ? identifier.slice(1, -1).replaceAll('""', '"') : identifier.toLowerCase();

/** The channels that one client listens on. The shared backend knows only that somebody does. */
export class Channels {
  #committed = new Set<string>();
  #draft: Set<string> | undefined;

  get names(): ReadonlySet<string> {
    return this.#committed;
  }

  /** Follows an exchange. Postgres's replies say what really ran, so SQL is read only when they name these commands. */
  follow(request: Message[], reply: Message[]): { unlistened: boolean } {
    let statements: RegExpExecArray[] | undefined;
    let unlistened = false;
    for (const message of reply) {
      const tag = message.type === 'C' ? textAt(message, 0) : undefined;
      if (tag === 'LISTEN' || tag === 'UNLISTEN') {
        statements ??= request.flatMap((sent) => [...sqlOf(sent).matchAll(STATEMENT)]);
        const identifier = statements.shift()?.[2];
        if (identifier) this.#change(tag, identifier);
        unlistened ||= tag === 'UNLISTEN';
      } else if (tag === 'ROLLBACK' || message.type === 'E') {
        this.#draft = undefined;
      } else if (tag === 'COMMIT' || (message.type === 'Z' && bodyOf(message).toString() === 'I')) {
        this.#committed = this.#draft ?? this.#committed;
        this.#draft = undefined;
      }
    }
    return { unlistened };
  }

  #change(command: 'LISTEN' | 'UNLISTEN', identifier: string): void {
    this.#draft ??= new Set(this.#committed);
    if (command === 'LISTEN') this.#draft.add(channelName(identifier));
    else if (identifier === '*') this.#draft.clear();
    else this.#draft.delete(channelName(identifier));
  }
}
