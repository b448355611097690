import type { ModelError } from './failures.ts';

/** Calls that failed for good, with no success between, after which the provider counts as down. */
const OUTAGE_CALLS = 5;
/** A plain 500 may be about one request, and a retry puts all such requests in a row. */
const WEIGHT_OF_500 = 0.25;
/** Refusals in the same words, before any success, after which the settings count as wrong. */
const SAME_REFUSALS = 10;

/** Request ids and counts differ between refusals that have one cause. */
const wordsOf = (message: string): string => message.replace(/[\w-]+/g, (word) => (/\d/.test(word) ? '#' : word));

/** Tells one request's failure from a provider that is not worth calling any more. */
export class Outage {
  #inARow = 0;
  #hasWorked = false;
  #refusal = '';
  #sameRefusals = 0;

  succeeded(): void {
    this.#inARow = 0;
    this.#hasWorked = true;
  }

  /** A cached answer shows that these settings work, though not that the provider is up. */
  foundInCache(): void {
    this.#hasWorked = true;
  }

  /** Gives the reason to stop calling, if there is one. */
  failed({ failure, status, message, aboutPrompt }: ModelError): string | undefined {
    if (failure === 'unavailable') this.#inARow += status === 500 ? WEIGHT_OF_500 : 1;
    if (failure === 'setup' || this.#inARow >= OUTAGE_CALLS) return message;
    if (failure !== 'rejected' || aboutPrompt || this.#hasWorked) return undefined;
    const refusal = wordsOf(message);
    this.#sameRefusals = refusal === this.#refusal ? this.#sameRefusals + 1 : 1;
    this.#refusal = refusal;
    if (this.#sameRefusals < SAME_REFUSALS) return undefined;
    return `No call has succeeded, and ${SAME_REFUSALS} in a row were refused alike, so check the model's settings. A null under "params" leaves a parameter out. ${message}`;
  }
}
