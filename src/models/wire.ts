// One request to a real provider, through the AI SDK. Loaded on first use, since the SDK is slow to import.
import { readFileSync } from 'node:fs';
import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAI } from '@ai-sdk/openai';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type EmbeddingModel, embedMany, generateText, type LanguageModel } from 'ai';
import { Agent, type Dispatcher, fetch, ProxyAgent, type RequestInit } from 'undici';
import { canonicalJson, type JsonObject } from '../base/json.ts';
import type { ChatReply, ChatRequest, EmbeddingReply } from './calls.ts';
import { ModelError, subjectOf } from './failures.ts';
import type { Credentials, Route } from './routes.ts';

// It would print to the console, for instance that a reasoning model ignores the temperature.
globalThis.AI_SDK_LOG_WARNINGS = false;

const dispatchers = new Map<string, Dispatcher>();

function dispatcherFor({ provider: { verify_tls } }: Route, { proxy }: Credentials): Dispatcher {
  const key = canonicalJson([verify_tls, proxy]);
  let dispatcher = dispatchers.get(key);
  if (!dispatcher) {
    const tls = typeof verify_tls === 'string' ? { ca: readFileSync(verify_tls) } : { rejectUnauthorized: verify_tls };
    // The call has its own deadline.
    const options = { headersTimeout: 0, bodyTimeout: 0 };
    dispatcher = proxy
      ? new ProxyAgent({ ...options, uri: proxy, requestTls: tls })
      : new Agent({ ...options, connect: tls });
    dispatchers.set(key, dispatcher);
  }
  return dispatcher;
}

/** `extra` goes into the request's body as it is, so that any provider's own parameters can be set. */
function modelsOf(
  route: Route,
  credentials: Credentials,
  extra: JsonObject,
): { chat(): LanguageModel; embedding?(): EmbeddingModel } {
  const { wireModel, protocol, provider } = route;
  const send = (url: string, { body, ...init }: RequestInit) =>
    fetch(url, {
      ...init,
      body: Object.keys(extra).length > 0 ? JSON.stringify({ ...JSON.parse(String(body)), ...extra }) : body,
      dispatcher: dispatcherFor(route, credentials),
      // A key must not follow a redirect.
      redirect: 'manual',
    });
  const options = {
    baseURL: provider.base_url,
    apiKey: credentials.apiKey ?? '',
    headers: credentials.headers,
    fetch: send as unknown as typeof globalThis.fetch,
  };
  if (protocol === 'anthropic') return { chat: () => createAnthropic(options)(wireModel) };
  const sdk =
    protocol === 'openai'
      ? createOpenAI(options)
      : protocol === 'gemini'
        ? createGoogleGenerativeAI(options)
        : createOpenAICompatible({ ...options, name: provider.id, baseURL: provider.base_url ?? '' });
  // OpenAI's default is its Responses API, which stores requests and which gateways rarely have.
  return {
    chat: () => ('chat' in sdk ? sdk.chat(wireModel) : sdk(wireModel)),
    embedding: () => sdk.embeddingModel(wireModel),
  };
}

/** Making one compiles its schemas, which costs more than a call. */
const chatModels = new WeakMap<Route, LanguageModel>();

const numeric = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

export async function chat(
  route: Route,
  credentials: Credentials,
  request: ChatRequest,
  abortSignal: AbortSignal,
): Promise<ChatReply> {
  // Providers spell these differently, so the SDK places them.
  const { temperature, max_tokens, top_p, top_k, seed, stop, ...extra } = route.params;
  const model = chatModels.get(route) ?? modelsOf(route, credentials, extra).chat();
  chatModels.set(route, model);
  const { text, finishReason, usage } = await generateText({
    model,
    messages: request.messages,
    allowSystemInMessages: true,
    maxOutputTokens: request.maxTokens ?? numeric(max_tokens),
    temperature: request.temperature ?? numeric(temperature),
    seed: numeric(seed) ?? request.seed,
    topP: numeric(top_p),
    topK: numeric(top_k),
    stopSequences: stop == null ? undefined : [stop].flat().map(String),
    maxRetries: 0,
    abortSignal,
  });
  if (finishReason === 'error')
    throw new ModelError('unavailable', `${subjectOf(route)} failed in the middle of its reply.`);
  // Some servers bill reasoning that they count in the total alone.
  const beyondInput = (numeric(usage.raw?.total_tokens) ?? 0) - (usage.inputTokens ?? 0);
  // No request has an empty input: a count of 0 means that the server does not count.
  const counted = usage.inputTokens
    ? {
        inputTokens: usage.inputTokens,
        outputTokens: Math.max(usage.outputTokens ?? 0, beyondInput),
        cacheReadTokens: usage.inputTokenDetails.cacheReadTokens,
        cacheWriteTokens: usage.inputTokenDetails.cacheWriteTokens,
      }
    : {};
  return {
    text,
    finish: finishReason === 'length' || finishReason === 'content-filter' ? finishReason : 'stop',
    usage: counted,
  };
}

export async function embed(
  route: Route,
  credentials: Credentials,
  values: string[],
  abortSignal: AbortSignal,
): Promise<EmbeddingReply> {
  const model = modelsOf(route, credentials, route.params).embedding?.();
  if (!model) throw new ModelError('setup', `${subjectOf(route)} has no embedding models.`);
  const { embeddings, usage } = await embedMany({ model, values, maxRetries: 0, abortSignal });
  return { vectors: embeddings, usage: usage.tokens ? { inputTokens: usage.tokens, outputTokens: 0 } : {} };
}
