import { type ExpectedError, limitExceeded } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import type { ReadMeter } from '../../db/metered-reads.ts';
import { metered } from '../../db/sql.ts';
import { MIB } from '../../formats/limits.ts';
import { Lease, MAX_SHARE_BYTES, type ServerBusy } from './memory-budget.ts';

const ENDED = limitExceeded('The request has ended.');

const tooLarge = (what: string): ExpectedError =>
  limitExceeded(
    `${what} over the limit of ${MAX_SHARE_BYTES / MIB} MiB. Ask for smaller pages or fewer nested ones, or download an export.`,
  );

/** Counts what one reply holds, from its first row until its client has read it. Each count may throw. */
export class ReplyMeter {
  /** Once set, every count throws it, which stops whatever still works on the reply. */
  refusal: ExpectedError | undefined;
  /** False while code runs that must not be stopped part-way, such as a mutation's resolver. */
  countsReads = true;
  readonly #lease = new Lease();
  readonly #disconnect: () => void;
  #read = 0;
  #written = 0;

  constructor(disconnect: () => void) {
    this.#disconnect = disconnect;
  }

  /** Wraps the database so that this meter counts what `meteredRows` reads from it. */
  watch<Client extends Db>(db: Client): Client {
    const meter: ReadMeter = { maxBytes: MAX_SHARE_BYTES, count: (bytes) => this.read(bytes) };
    return metered(db, () => (this.countsReads ? meter : undefined));
  }

  /** Counts memory that is needed only while the reply is being built. */
  read(bytes: number): void {
    this.#read += bytes;
    this.#check();
  }

  write(bytes: number): void {
    this.#written += bytes;
    this.#check();
  }

  /** Call it when the reply is built. From then on only its text counts. */
  send(bytes = this.#written): void {
    if (this.refusal) return;
    this.#lease.record(bytes);
    this.#lease.waitForClient(this.#disconnect);
  }

  /** Starts on the next event of a subscription. */
  reset(): void {
    this.#read = 0;
    this.#written = 0;
    this.#lease.release();
  }

  /** Stops the fields that are still running after a sibling failed, since nothing would count their memory. */
  stop(): void {
    this.refusal ??= ENDED;
  }

  release(): void {
    this.stop();
    this.#lease.release();
  }

  #check(): void {
    if (this.refusal) throw this.refusal;
    try {
      if (this.#written > MAX_SHARE_BYTES) throw tooLarge('The reply is');
      if (this.#read > MAX_SHARE_BYTES) throw tooLarge('The rows that the reply needs are');
      this.#lease.resize(this.#read + this.#written);
    } catch (error) {
      this.refusal = error as ExpectedError | ServerBusy;
      this.#lease.release();
      throw error;
    }
  }
}
