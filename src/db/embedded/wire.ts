// The little of Postgres's wire protocol that the bridge needs: https://www.postgresql.org/docs/current/protocol.html

export type Message = { type: string; bytes: Buffer };

/** A type byte, then a length that counts itself and the body. */
const HEADER = 5;

export function encode(type: string, body: string): Buffer {
  const bytes = Buffer.alloc(HEADER + Buffer.byteLength(body));
  bytes.write(type);
  bytes.writeInt32BE(bytes.length - 1, 1);
  bytes.write(body, HEADER);
  return bytes;
}

export const bodyOf = (message: Message): Buffer => message.bytes.subarray(HEADER);

/** The NUL-terminated string that starts `offset` bytes into the body. */
export function textAt(message: Message, offset: number): string {
  const body = bodyOf(message);
  return body.toString('utf8', offset, body.indexOf(0, offset));
}

/** The message field of an ErrorResponse. */
export const errorText = (error: Message): string | undefined => /\0M([^\0]*)/.exec(bodyOf(error).toString())?.[1];

/** Cuts a stream into messages. Chunks are joined only once a message is whole, so a large one is copied once. */
export class MessageReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #wanted = HEADER;

  read(chunk: Buffer): Message[] {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#wanted) return [];

    const data = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    const messages: Message[] = [];
    let start = 0;
    for (;;) {
      this.#wanted = data.length - start < HEADER ? HEADER : Math.max(HEADER, 1 + data.readUInt32BE(start + 1));
      if (data.length - start < this.#wanted) break;
      messages.push({
        type: String.fromCharCode(data.readUInt8(start)),
        bytes: data.subarray(start, start + this.#wanted),
      });
      start += this.#wanted;
    }
    this.#size = data.length - start;
    this.#chunks = this.#size > 0 ? [data.subarray(start)] : [];
    return messages;
  }
}
