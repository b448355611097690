import type { Duplex } from 'node:stream';
import type { PGlite } from '@electric-sql/pglite';
import { READ_LIMIT_CODE, readTagOf } from '../metered-reads.ts';
import { Channels } from './channels.ts';
import { bodyOf, encode, errorText, type Message, MessageReader, textAt } from './wire.ts';

type Client = { socket: Duplex; channels: Channels };
/** Work for the backend. One without a client is the bridge's own, and waits until no transaction is open. */
type Turn = { client?: Client; run(): Promise<void> };

/** AuthenticationOk and ReadyForQuery. Only this process can connect, so there is no password. */
const WELCOME = Buffer.concat([encode('R', '\0\0\0\0'), encode('Z', 'I')]);
/** Query, Sync and Flush: the messages after which a client waits for an answer. */
const ENDS_REQUEST = new Set(['Q', 'S', 'H']);
const ROLLBACK = encode('Q', 'ROLLBACK\0');
/** Execute and Flush, for `count` rows. It must be at most 127, so that UTF-8 encodes it as one byte. */
const fetchRows = (count: number): Buffer[] => [encode('E', `\0\0\0\0${String.fromCharCode(count)}`), encode('H', '')];
/** Rows are fetched 127 at a time until a result reaches this size, and then 16 at a time. */
const SMALL_RESULT_BYTES = 1024 * 1024;
const PAST_READ_LIMIT = encode('E', `SERROR\0C${READ_LIMIT_CODE}\0Mthe result is over its limit\0\0`);

/** The limit of a metered query, which comes as Parse, Bind, Describe, Execute and Sync. */
function readLimitOf(request: Message[]): number | undefined {
  const [parse] = request;
  if (!parse || request.map(({ type }) => type).join('') !== 'PBDES') return undefined;
  // The text follows the statement's empty name.
  return readTagOf(bodyOf(parse).toString('latin1', 1, 100))?.maxBytes;
}

/** Lets many Postgres clients share PGlite's one backend, a transaction at a time, in order of arrival. */
export class Bridge {
  readonly #backend: PGlite;
  readonly #onActivity: () => void;
  readonly #clients = new Set<Client>();
  readonly #waiting: Turn[] = [];
  /** The client in the middle of a transaction. */
  #owner: Client | undefined;
  #running = false;
  #unlistened = false;

  constructor(backend: PGlite, onActivity: () => void) {
    this.#backend = backend;
    this.#onActivity = onActivity;
  }

  accept(socket: Duplex): void {
    const client = { socket, channels: new Channels() };
    const reader = new MessageReader();
    let request: Message[] = [];
    this.#clients.add(client);
    // Only the startup message has no type byte. Adding one lets the same reader parse it.
    reader.read(Buffer.of(0));
    socket.on('data', (chunk) => {
      for (const message of reader.read(chunk)) {
        if (message.type === '\0') socket.write(WELCOME);
        else if (message.type === 'X') socket.end();
        else request.push(message);
        if (!ENDS_REQUEST.has(message.type)) continue;
        const whole = request;
        request = [];
        this.#enqueue({ client, run: () => this.#answer(client, whole) });
      }
    });
    socket.on('error', () => socket.destroy());
    socket.on('close', () => this.#enqueue({ client, run: () => this.#forget(client) }));
  }

  /** Runs `work` with the backend to itself, between transactions. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => this.#enqueue({ run: () => work().then(resolve, reject) }));
  }

  disconnectAll(): void {
    for (const { socket } of this.#clients) socket.destroy();
  }

  #enqueue(turn: Turn): void {
    this.#waiting.push(turn);
    if (this.#running) return;
    // A failure here means that the backend is lost. Left unhandled, it ends the thread, which is then replaced.
    this.#drain().catch((error) => {
      throw new Error(`Postgres failed: ${error?.message ?? error}`);
    });
  }

  async #drain(): Promise<void> {
    this.#running = true;
    for (;;) {
      const next = this.#waiting.findIndex((turn) => !this.#owner || turn.client === this.#owner);
      if (next < 0) break;
      await this.#waiting.splice(next, 1)[0]?.run();
      if (this.#unlistened && !this.#owner) await this.#listenAgain();
    }
    this.#running = false;
  }

  async #answer(client: Client, request: Message[]): Promise<void> {
    if (client.socket.destroyed) return;
    const bytes = request.map((message) => message.bytes);
    const maxBytes = this.#owner ? undefined : readLimitOf(request);
    const reply = await (maxBytes ? this.#readAtMost(bytes.slice(0, -2), maxBytes) : this.#exchange(bytes));
    const ready = reply.findLast((message) => message.type === 'Z');
    const flushed = request.at(-1)?.type === 'H';
    if (!ready && !flushed) {
      // Its last error, such as a full disk, is why every client is about to lose its connection.
      const fatal = reply.findLast((message) => message.type === 'E');
      if (fatal) for (const { socket } of this.#clients) socket.write(fatal.bytes);
      throw new Error((fatal && errorText(fatal)) ?? 'it stopped in the middle of a statement.');
    }
    this.#owner = ready && !flushed && bodyOf(ready).toString() === 'I' ? undefined : client;
    if (client.channels.follow(request, reply).unlistened) this.#unlistened = true;

    client.socket.write(Buffer.concat(reply.filter(({ type }) => type !== 'A').map(({ bytes }) => bytes)));
    for (const message of reply) if (message.type === 'A') this.#notify(message);
    this.#onActivity();
  }

  /** PGlite makes a whole result before any of it is sent, so one that may be too large is fetched in steps. */
  async #readAtMost(prepare: Buffer[], maxBytes: number): Promise<Message[]> {
    let reply: Message[] = [];
    let size = 0;
    for (let request = [...prepare, ...fetchRows(16)]; ; request = fetchRows(size < SMALL_RESULT_BYTES ? 127 : 16)) {
      const step = await this.#exchange(request);
      for (const message of step) {
        size += message.bytes.length;
        if (message.type !== 's') reply.push(message);
      }
      // PortalSuspended says that there are more rows.
      if (!step.some(({ type }) => type === 's')) break;
      if (size <= maxBytes) continue;
      reply = [...reply.filter(({ type }) => type === 'A'), { type: 'E', bytes: PAST_READ_LIMIT }];
      break;
    }
    return reply.concat(await this.#exchange([encode('S', '')]));
  }

  #notify(notification: Message): void {
    const channel = textAt(notification, 4);
    for (const { socket, channels } of this.#clients) {
      if (channels.names.has(channel) && socket.writable) socket.write(notification.bytes);
    }
  }

  /** Restores the other clients' channels, because one client's UNLISTEN applies to the whole shared backend. */
  async #listenAgain(): Promise<void> {
    this.#unlistened = false;
    const names = [...this.#clients].flatMap(({ channels }) => [...channels.names]);
    const sql = names.map((name) => `LISTEN "${name.replaceAll('"', '""')}";`).join('');
    await this.#exchange([encode('Q', `${sql}\0`)]);
  }

  async #forget(client: Client): Promise<void> {
    this.#clients.delete(client);
    if (this.#owner !== client) return;
    // Sync would commit a half-sent request, so ROLLBACK goes first; after an error, only Sync makes Postgres heed it.
    for (const message of [ROLLBACK, encode('S', ''), ROLLBACK]) await this.#exchange([message]);
    this.#owner = undefined;
  }

  async #exchange(request: Buffer[]): Promise<Message[]> {
    const chunks: Buffer[] = [];
    await this.#backend.execProtocolRawStream(Buffer.concat(request), {
      syncToFs: false,
      // The bytes are a view of Postgres's own buffer, which it is about to reuse.
      onRawData: (bytes) => chunks.push(Buffer.from(bytes)),
    });
    return new MessageReader().read(Buffer.concat(chunks));
  }
}
