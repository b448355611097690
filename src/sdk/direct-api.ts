import { setTimeout as sleep } from 'node:timers/promises';
import { parse } from '@0no-co/graphql.web';
import type { DirectServer, Reply } from '../server/direct.ts';
import { type Api, mayWrite, type Operation, OUTAGE_MS, RETRY_MS, splitFiles } from './api.ts';
import { errorOfReply } from './errors.ts';

/** Both sides get what HTTP would give them: no undefined, no dates and no object that the other still holds. */
const throughJson = <Value>(value: unknown): Value => JSON.parse(JSON.stringify(value));

function requestOf(operation: Operation<unknown, never>, given: unknown) {
  const { json, files } = splitFiles(given);
  const request = throughJson<{ variables?: Record<string, unknown> }>({ variables: json });
  for (const [path, file] of files) {
    const keys = path.split('.');
    const holder = keys.slice(0, -1).reduce<object>((parent, key) => Reflect.get(parent, key), request);
    Reflect.set(holder, keys.at(-1) ?? '', file);
  }
  return { document: typeof operation === 'string' ? parse(operation) : operation, ...request };
}

function dataOf<Result>({ data, errors }: Reply): Result {
  if (errors?.[0]) throw errorOfReply(errors[0]);
  return throughJson(data);
}

/** For a command's own operations, on the server in its process. Only links and exports of traces need HTTP. */
export class DirectApi implements Api {
  readonly #server: DirectServer;
  #http: Promise<Api> | undefined;
  #answeredOnce = false;
  outageMs = OUTAGE_MS;

  constructor(server: DirectServer) {
    this.#server = server;
  }

  get url(): string {
    throw new Error("A command's own server has no address.");
  }

  async request<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
    { repeatable = false } = {},
  ): Promise<Result> {
    for (let lostAt: number | undefined; ; await sleep(RETRY_MS)) {
      const reply = await this.#server.execute(requestOf(operation, variables));
      // The database may be away for a moment, though the server cannot be.
      const failed = reply.errors?.[0]?.extensions.code === 'INTERNAL_SERVER_ERROR';
      lostAt ??= Date.now();
      const retryable = failed && this.#answeredOnce && (repeatable || !mayWrite(operation));
      if (retryable && Date.now() - lostAt <= this.outageMs) continue;
      const data = dataOf<Result>(reply);
      this.#answeredOnce = true;
      return data;
    }
  }

  async *subscribe<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
  ): AsyncGenerator<Result> {
    for await (const reply of this.#server.subscribe(requestOf(operation, variables))) yield dataOf<Result>(reply);
  }

  async *download(link: { url: string }): AsyncGenerator<Uint8Array> {
    yield* (await this.#overHttp()).download(link);
  }

  async exportTraces(slug: string, body: Uint8Array): Promise<void> {
    await (await this.#overHttp()).exportTraces(slug, body);
  }

  async close(): Promise<void> {
    // A failure to listen has been reported to whoever asked.
    await (await this.#http?.catch(() => undefined))?.close();
  }

  #overHttp(): Promise<Api> {
    this.#http ??= Promise.all([import('./transport.ts'), this.#server.listen()]).then(
      ([{ Transport }, { url, token }]) => new Transport(url, token),
    );
    return this.#http;
  }
}
