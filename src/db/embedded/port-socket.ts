import { Duplex } from 'node:stream';
import type { MessagePort } from 'node:worker_threads';

type Done = (error?: Error | null) => void;

/**
 * One end of a connection between two threads, with as much of a socket's interface as pg uses.
 * It has no address, so it works on every system and no other process can reach it.
 */
export class PortSocket extends Duplex {
  readonly #port: MessagePort;

  constructor(port: MessagePort) {
    super({ allowHalfOpen: false });
    this.#port = port;
    port.on('message', (bytes: ArrayBuffer) => this.push(Buffer.from(bytes)));
    // The port also closes when the other thread dies.
    port.on('close', () => this.push(null));
  }

  connect(): void {
    process.nextTick(() => this.destroyed || this.emit('connect'));
  }

  setNoDelay(): void {}

  ref(): void {
    this.#port.ref();
  }

  unref(): void {
    this.#port.unref();
  }

  override _read(): void {}

  override _writev(writes: { chunk: Buffer }[], done: Done): void {
    // Small buffers share their memory, so the bytes are copied into some that can be given away.
    const bytes = Buffer.allocUnsafeSlow(writes.reduce((size, { chunk }) => size + chunk.length, 0));
    let offset = 0;
    for (const { chunk } of writes) offset += chunk.copy(bytes, offset);
    this.#port.postMessage(bytes.buffer, [bytes.buffer]);
    done();
  }

  override _final(done: Done): void {
    this.#port.close();
    done();
  }

  override _destroy(error: Error | null, done: Done): void {
    this.#port.close();
    done(error);
  }
}
