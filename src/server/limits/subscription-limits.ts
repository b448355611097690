import type { EventEmitter } from 'node:events';
import type { ServerResponse } from 'node:http';
import { limitExceeded } from '../../base/errors.ts';
import { grouped } from '../../formats/limits.ts';

export const MAX_PER_CONNECTION = 100;
const DEFAULT_MAX_PER_PROCESS = 2_000;

/** Counts subscriptions by asking the open connections, so that one which has ended can never stay counted. */
export class SubscriptionLimits {
  readonly #connections = new Map<EventEmitter, () => number>();
  readonly #max: number;

  constructor(max = DEFAULT_MAX_PER_PROCESS) {
    this.#max = max;
  }

  /** `held` counts the connection's subscriptions, the new one included. */
  admit(connection: EventEmitter, held: () => number): void {
    if (!this.#connections.has(connection)) connection.once('close', () => this.#connections.delete(connection));
    this.#connections.set(connection, held);
    if (held() > MAX_PER_CONNECTION)
      throw limitExceeded(`A connection holds at most ${MAX_PER_CONNECTION} subscriptions. End one first.`);
    let total = 0;
    for (const count of this.#connections.values()) total += count();
    if (total > this.#max)
      throw limitExceeded(`The server is at its limit of ${grouped(this.#max)} subscriptions. Try again later.`);
  }

  admitStream(response: ServerResponse): void {
    if (!response.closed) this.admit(response, () => 1);
  }
}
