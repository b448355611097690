// Ollama's own API. Its OpenAI-compatible one cuts a long prompt short and answers as if it had read it all, and
// cannot be told otherwise. This one can, and it also takes the length of the context.
import { z } from 'zod';
import type { Json, JsonObject } from '../../base/json.ts';
import { objectOf } from '../../formats/responses/fields.ts';
import type { EmbeddingReply } from '../calls.ts';
import type { Credentials } from '../credentials.ts';
import { httpError, subjectOf } from '../failures.ts';
import { applyParams, mergeParams, withoutKeys } from '../params.ts';
import type { Route } from '../routes.ts';
import type { ServerReply } from './chat.ts';
import { providerFetch } from './http.ts';
import type { ChatPlan } from './plan.ts';
import { failureInReply, finishOf, objectIn } from './replies.ts';

const count = z.number().optional();
const CHAT_REPLY = z.object({
  message: z.object({ content: z.string(), thinking: z.string().optional() }),
  done: z.boolean(),
  done_reason: z.string().optional(),
  prompt_eval_count: count,
  eval_count: count,
});
const EMBED_REPLY = z.object({ embeddings: z.array(z.array(z.number())), prompt_eval_count: count });

/** Ollama takes these at the top of a request, and every other parameter under `options`. */
const TOP_LEVEL = ['options', 'format', 'think', 'keep_alive', 'truncate', 'shift', 'tools', 'dimensions'];

function placeParams(params: JsonObject): JsonObject {
  const options = withoutKeys(params, TOP_LEVEL);
  return mergeParams({ options }, withoutKeys(params, Object.keys(options)));
}

async function post<Reply>(
  route: Route,
  credentials: Credentials,
  { path, body, shape }: { path: string; body: JsonObject; shape: z.ZodType<Reply> },
  signal: AbortSignal,
): Promise<Reply> {
  const { apiKey, headers, secrets } = credentials;
  const url = `${route.provider.base_url?.replace(/(\/v1|\/api)?\/*$/, '')}/api/${path}`;
  const sent = new Headers({
    'content-type': 'application/json',
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  });
  for (const [name, value] of Object.entries(headers)) sent.set(name, value);
  const init = { method: 'POST', headers: sent, body: JSON.stringify({ model: route.wireModel, ...body }), signal };
  const response = await providerFetch(route, credentials)(url, init).catch((error: Error) => {
    // A failed fetch keeps its reason, such as a refused connection, in its cause.
    throw error.cause ?? error;
  });
  const responseBody = await response.text();
  const answer = objectIn(responseBody);
  const reply = shape.safeParse(answer);
  if (response.ok && reply.success) return reply.data;
  const error = Object.assign(new Error(typeof answer.error === 'string' ? answer.error : responseBody), {
    statusCode: response.status,
    responseHeaders: Object.fromEntries(response.headers),
    responseBody,
  });
  const failure = httpError(subjectOf(route), error, secrets);
  if (!failure.aboutPrompt) throw error;
  const advice = 'Give the model a longer context with "params: { num_ctx: 16384 }" or more.';
  failure.message = `${failure.message.replace(/\.$/, '')}. ${advice}`;
  throw failure;
}

/** What Ollama's OpenAI-compatible API makes of a `response_format`. */
function formatOf(responseFormat: Json | undefined): Json {
  const { type, json_schema } = objectOf(responseFormat);
  return type === 'json_object' ? 'json' : (objectOf(json_schema).schema ?? null);
}

export async function ollamaChat(
  route: Route,
  credentials: Credentials,
  { messages, params, output }: ChatPlan,
  signal: AbortSignal,
): Promise<ServerReply> {
  const { max_tokens = null, stop, response_format, reasoning, reasoning_effort, ...rest } = params;
  const effort = objectOf(reasoning).effort ?? reasoning_effort ?? null;
  const translated = {
    // These are the defaults of the OpenAI-compatible API, so that both APIs give the same answers.
    temperature: 1,
    top_p: 1,
    num_predict: max_tokens,
    stop: stop == null ? null : [stop].flat(),
    format: output?.schema ?? formatOf(response_format),
    think: effort === 'none' ? false : effort,
  };
  const fixed = { messages: messages.map((message) => ({ ...message })), stream: false, truncate: false, shift: false };
  const { format, ...placed } = placeParams({ ...translated, ...rest });
  // The schema stays as it is, since a null inside it is a value.
  const body = { ...applyParams(fixed, placed), ...(format ? { format } : {}) };
  const reply = await post(route, credentials, { path: 'chat', body, shape: CHAT_REPLY }, signal);
  if (!reply.done) throw failureInReply('it is not marked as done.');
  const { content: text, thinking } = reply.message;
  return {
    text,
    reasoning: thinking || undefined,
    finish: finishOf(text, reply.done_reason),
    usage: reply.prompt_eval_count ? { inputTokens: reply.prompt_eval_count, outputTokens: reply.eval_count ?? 0 } : {},
    fromOllama: true,
  };
}

export async function ollamaEmbed(
  route: Route,
  credentials: Credentials,
  params: JsonObject,
  input: string[],
  signal: AbortSignal,
): Promise<EmbeddingReply> {
  const body = applyParams({ input, truncate: false }, placeParams(params));
  const reply = await post(route, credentials, { path: 'embed', body, shape: EMBED_REPLY }, signal);
  const inputTokens = reply.prompt_eval_count;
  return { vectors: reply.embeddings, usage: inputTokens ? { inputTokens, outputTokens: 0 } : {} };
}
