// Messages between the host and its child, each as four bytes of length and then JSON. Node's own channel has no
// limit on a message's size, and a malformed message there would end the parent.
import type { Readable, Writable } from 'node:stream';

/** The child's end of the channel. */
export const CHANNEL_FD = 3;
const HEADER_BYTES = 4;
/** No JSON text holds this character. */
const SEPARATOR = '\0';

function sendFrame(channel: Writable, parts: string[], sent?: () => void): void {
  const frame = Buffer.allocUnsafe(parts.reduce((bytes, part) => bytes + Buffer.byteLength(part), HEADER_BYTES));
  let end = frame.writeUInt32BE(frame.length - HEADER_BYTES);
  for (const part of parts) end += frame.write(part, end);
  channel.write(frame, sent);
}

export const sendMessage = (channel: Writable, message: unknown, sent?: () => void): void =>
  sendFrame(channel, [JSON.stringify(message)], sent);

/** `items` are JSON texts. They follow the message as they are, since escaping them costs more than most evaluators. */
export const sendWithItems = (channel: Writable, message: unknown, items: string[] = []): void =>
  sendFrame(channel, [JSON.stringify(message), ['', ...items].join(SEPARATOR)]);

/** Destroys the channel with an error when a message is too large or not JSON, or when `receive` throws. */
export const readMessages = <Message>(
  channel: Readable,
  receive: (message: Message) => void,
  maxBytes = Infinity,
): void => readFrames(channel, (frame) => receive(JSON.parse(frame.toString())), maxBytes);

/** Reads what `sendWithItems` sent. */
export function readWithItems<Message>(channel: Readable, receive: (message: Message, items: string[]) => void): void {
  readFrames(channel, (frame) => {
    const end = frame.includes(SEPARATOR) ? frame.indexOf(SEPARATOR) : frame.length;
    receive(JSON.parse(frame.toString('utf8', 0, end)), frame.toString('utf8', end).split(SEPARATOR).slice(1));
  });
}

function readFrames(channel: Readable, receive: (frame: Buffer) => void, maxBytes = Infinity): void {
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
          const frame = take(length);
          length = undefined;
          receive(frame);
        }
      }
    } catch (error) {
      channel.destroy(error as Error);
    }
  });
}
