// Messages between the host and its child, each as four bytes of length and then JSON. Node's own channel has no
// limit on a message's size, and a malformed message there would end the parent.
import type { Readable, Writable } from 'node:stream';

/** The child's end of the channel. */
export const CHANNEL_FD = 3;
const HEADER_BYTES = 4;

export function sendMessage(channel: Writable, message: unknown, sent?: () => void): void {
  const json = JSON.stringify(message);
  const frame = Buffer.allocUnsafe(HEADER_BYTES + Buffer.byteLength(json));
  frame.writeUInt32BE(frame.write(json, HEADER_BYTES));
  channel.write(frame, sent);
}

/** Destroys the channel with an error when a message is too large or not JSON, or when `receive` throws. */
export function readMessages<Message>(
  channel: Readable,
  receive: (message: Message) => void,
  maxBytes = Infinity,
): void {
  let chunks: Buffer[] = [];
  let held = 0;
  let length: number | undefined;
  const take = (bytes: number): Buffer => {
    const all = chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks);
    held -= bytes;
    chunks = held > 0 ? [all.subarray(bytes)] : [];
    return all.subarray(0, bytes);
  };
  channel.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    held += chunk.length;
    try {
      while (held >= (length ?? HEADER_BYTES)) {
        if (length === undefined) {
          length = take(HEADER_BYTES).readUInt32BE();
          if (length > maxBytes) throw new RangeError(`A message has more than ${maxBytes} bytes.`);
        } else {
          const json = take(length).toString();
          length = undefined;
          receive(JSON.parse(json));
        }
      }
    } catch (error) {
      channel.destroy(error as Error);
    }
  });
}
