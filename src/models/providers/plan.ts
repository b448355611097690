// Decides what one attempt at a chat request sends, from the request, the model's params and what its server accepts.
import type { JsonObject } from '../../base/json.ts';
import { numberOf, objectOf } from '../../formats/responses/fields.ts';
import type { ChatRequest, Message } from '../calls.ts';
import { withoutKeys } from '../params.ts';
import type { Route } from '../routes.ts';
import { type OutputSchema, outputSchemaOf } from './output-schema.ts';
import type { Api, ModelSupport, TokenLimitName } from './support.ts';

export interface ChatPlan {
  api: Api;
  messages: Message[];
  /** Under OpenAI's names, with the limit on tokens as `max_tokens`. A null removes a key that the SDK would send. */
  params: JsonObject;
  tokenLimitName: TokenLimitName | undefined;
  output: OutputSchema | undefined;
  /** The parameters that were asked for and are left out. */
  dropped: string[];
}

const FORMAT_PARAM =
  /^((response_|output_)?format|grammar|json_schema|guided_\w+|structured_outputs|tools|response(MimeType|(Json)?Schema))$/;

/** A user who sets the reply's format, even to null, keeps it. */
function setsOwnFormat(params: JsonObject): boolean {
  const blocks = [params, params.text, params.output_config, params.generationConfig];
  return blocks.some((block) => Object.keys(objectOf(block)).some((key) => FORMAT_PARAM.test(key)));
}

/** The parameters that Claude refuses while it thinks. */
function conflictsWithThinking({ protocol, wireModel }: Route, params: JsonObject): string[] {
  const { type } = objectOf(params.thinking);
  const isClaude = protocol === 'anthropic' || wireModel.includes('claude');
  if (!isClaude || type === undefined || type === 'disabled') return [];
  return [
    'top_k',
    ...(params.temperature === 1 ? [] : ['temperature']),
    ...((numberOf(params.top_p) ?? 1) < 0.95 ? ['top_p'] : []),
  ];
}

function requestedParams({ params }: Route, request: ChatRequest): JsonObject {
  const { max_completion_tokens: ownLimit, ...requested } = params;
  const fromRequest = { temperature: request.temperature, max_tokens: request.maxTokens };
  for (const [name, value] of Object.entries(fromRequest))
    if (value !== undefined && params[name] !== null) requested[name] = value;
  if (request.seed !== undefined && params.seed === undefined) requested.seed = request.seed;
  // OpenAI refuses a request that has both limits.
  if (ownLimit !== undefined) requested.max_tokens = ownLimit;
  const limit = numberOf(requested.max_tokens);
  const thinkingBudget = numberOf(objectOf(params.thinking).budget_tokens);
  // Anthropic counts thinking within the limit, and refuses one that leaves no room for an answer.
  if (limit && thinkingBudget && limit <= thinkingBudget) requested.max_tokens = limit + thinkingBudget;
  return requested;
}

export function planChat(route: Route, request: ChatRequest, support: ModelSupport): ChatPlan {
  const requested = requestedParams(route, request);
  const unwanted = new Set([...support.refusedParams, ...conflictsWithThinking(route, requested)]);
  const dropped = [...unwanted].filter((name) => requested[name] != null);
  const enforce = support.structuredOutput !== false && !setsOwnFormat(route.params);
  return {
    api: support.api,
    messages: request.messages,
    params: withoutKeys(requested, dropped),
    tokenLimitName:
      support.tokenLimitName ?? (route.params.max_completion_tokens == null ? undefined : 'max_completion_tokens'),
    output: enforce && request.schema ? outputSchemaOf(request.schema) : undefined,
    dropped,
  };
}
