import { setTimeout as sleep } from 'node:timers/promises';
import { print } from '@0no-co/graphql.web';
import { createClient } from 'graphql-sse';
import { Agent, FormData, fetch, type RequestInit, type Response } from 'undici';
import { type Api, mayWrite, type Operation, OUTAGE_MS, RETRY_MS, splitFiles } from './api.ts';
import { badInput, EvalgraphError, errorOfReply, type ReplyError, unreachable } from './errors.ts';

/** How long to wait for a busy server, which may be in the middle of another's import. */
const BUSY_MS = 300_000;

function textOf(operation: Operation<unknown, never>): string {
  if (typeof operation === 'string') return operation;
  if (operation?.kind === 'Document') return print(operation);
  throw badInput("An operation must be its text, or what graphql('…') returns.");
}

interface Reply<Result> {
  data?: Result | null;
  errors?: readonly ReplyError[];
}

function baseOf(typed: string): string {
  const url = URL.parse(typed);
  if (url?.protocol.startsWith('http') && !url.username)
    return `${url.origin}${url.pathname.replace(/(\/graphql)?\/*$/, '')}`;
  throw badInput("The server's URL must look like http://127.0.0.1:4000, with no user or password in it.");
}

/** JSON, or a GraphQL multipart request when there is a file among the variables. */
function encode(query: string, variables: unknown): Pick<RequestInit, 'body'> & { headers?: Record<string, string> } {
  const { json, files } = splitFiles(variables);
  const operations = JSON.stringify({ query, variables: json });
  if (files.length === 0) return { body: operations, headers: { 'content-type': 'application/json' } };
  const body = new FormData();
  body.set('operations', operations);
  body.set('map', JSON.stringify({ ...files.map(([path]) => [path]) }));
  for (const [at, [, file]] of files.entries()) body.set(String(at), file);
  return { body };
}

/** Sends operations to one server. */
export class Transport implements Api {
  readonly url: string;
  readonly #headers: Record<string, string>;
  /** Without timeouts, since an import answers only when it is done. */
  readonly #agent = new Agent({ headersTimeout: 0, bodyTimeout: 0 });

  #answeredOnce = false;
  outageMs = OUTAGE_MS;

  constructor(url: string, apiKey?: string) {
    this.url = baseOf(url);
    if (/[^\x20-\x7e]/.test(apiKey?.trim() ?? '')) throw badInput('The API key holds a character that no key has.');
    this.#headers = apiKey ? { authorization: `Bearer ${apiKey.trim()}` } : {};
  }

  async request<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
    { repeatable = false } = {},
  ): Promise<Result> {
    const query = textOf(operation);
    return this.#withRetries(repeatable || !mayWrite(operation), async () => {
      const { body, headers } = encode(query, variables);
      return this.#dataOf<Result>(
        await this.#fetch('/graphql', { method: 'POST', body, headers: { ...headers, accept: 'application/json' } }),
      );
    });
  }

  exportTraces(slug: string, body: Uint8Array): Promise<void> {
    return this.#withRetries(true, async () => {
      const response = await this.#fetch('/v1/traces', {
        method: 'POST',
        body,
        headers: { 'content-type': 'application/json', 'x-project-slug': slug },
      });
      const { message = `HTTP ${response.status}` } = (await response.json().catch(() => ({}))) as { message?: string };
      if (!response.ok)
        throw new EvalgraphError(
          response.status === 429 || response.status >= 500 ? 'UNREACHABLE' : 'BAD_REQUEST',
          message,
        );
    });
  }

  /** An address that has never answered is more likely wrong than away, so it fails at once. */
  async #withRetries<Result>(repeatable: boolean, send: () => Promise<Result>): Promise<Result> {
    const started = Date.now();
    for (let lostAt: number | undefined; ; await sleep(RETRY_MS)) {
      try {
        const result = await send();
        this.#answeredOnce = true;
        return result;
      } catch (error) {
        if (error instanceof EvalgraphError && error.busy && Date.now() - started < BUSY_MS) {
          // Clients that were refused together should not come back together.
          await sleep(RETRY_MS * (1 + 2 * Math.random()));
          continue;
        }
        if (!(error instanceof EvalgraphError) || !this.#answeredOnce || this.#agent.destroyed) throw error;
        const retryable =
          error.neverSent || (repeatable && ['UNREACHABLE', 'INTERNAL_SERVER_ERROR'].includes(error.code));
        lostAt ??= Date.now();
        if (!retryable || Date.now() - lostAt > this.outageMs) throw error;
      }
    }
  }

  async *subscribe<Result, Variables>(
    operation: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
  ): AsyncGenerator<Result> {
    const query = textOf(operation);
    for (let lostAt: number | undefined; ; await sleep(RETRY_MS)) {
      let refusal: unknown;
      const fetchFn = async (_: string, init: RequestInit): Promise<Response> => {
        const response = await this.#fetch('/graphql', init);
        if (!response.ok) refusal = await this.#dataOf(response).catch((error: unknown) => error);
        return response;
      };
      const client = createClient({ url: this.url, fetchFn, retryAttempts: 0 });
      try {
        for await (const { data, errors } of client.iterate<Result>({
          query,
          variables: variables as Record<string, unknown>,
        })) {
          if (errors?.[0]) throw errorOfReply(errors[0]);
          lostAt = undefined;
          yield data as Result;
        }
        return;
      } catch (thrown) {
        const error = unreachable(this.url, refusal ?? thrown);
        lostAt ??= Date.now();
        if (!(error.code === 'UNREACHABLE' || error.busy) || Date.now() - lostAt > this.outageMs) throw error;
      } finally {
        client.dispose();
      }
    }
  }

  async *download({ url }: { url: string }): AsyncGenerator<Uint8Array> {
    const response = await this.#withRetries(false, async () => {
      const started = await this.#fetch(url, {});
      if (!started.ok) await this.#dataOf(started);
      return started;
    });
    try {
      yield* response.body ?? [];
    } catch (error) {
      throw unreachable(this.url, error);
    }
  }

  close(): Promise<void> {
    return this.#agent.destroy();
  }

  #fetch(path: string, init: RequestInit): Promise<Response> {
    const headers = { ...(init.headers as Record<string, string>), ...this.#headers };
    return fetch(`${this.url}${path}`, { ...init, headers, dispatcher: this.#agent }).catch((error: unknown) => {
      throw unreachable(this.url, error);
    });
  }

  async #dataOf<Result>(response: Response): Promise<Result> {
    const reply = (await response.json().catch(() => undefined)) as Reply<Result> | undefined;
    if (typeof reply?.errors?.[0]?.message === 'string') throw errorOfReply(reply.errors[0]);
    if (response.ok && reply?.data) return reply.data;
    throw new EvalgraphError(
      'UNREACHABLE',
      `What answered at ${this.url} is not Evalgraph, or is not ready (HTTP ${response.status}).`,
    );
  }
}
