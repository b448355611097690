// One chat request through the AI SDK.
import type { JsonObject } from '../../base/json.ts';
import { numberOf, objectOf } from '../../formats/responses/fields.ts';
import type { ChatReply, TokenUsage } from '../calls.ts';
import type { Credentials } from '../credentials.ts';
import { isVendorAddress } from '../kinds.ts';
import { applyParams, mergeParams, withoutKeys } from '../params.ts';
import type { Route } from '../routes.ts';
import type { ChatPlan } from './plan.ts';
import { finishOf, reportedCost } from './replies.ts';
import { chatModel, type SdkChatModel } from './sdk-models.ts';
import { usesChatCompletions } from './support.ts';

export type ServerReply = ChatReply & { fromOllama?: boolean };

type SdkResult = Awaited<ReturnType<SdkChatModel['doGenerate']>>;

/** Providers spell these differently, so the SDK places them. The keys are the SDK's names for them. */
const PLACED_BY_SDK: Record<string, string> = {
  maxOutputTokens: 'max_tokens',
  temperature: 'temperature',
  topP: 'top_p',
  topK: 'top_k',
  seed: 'seed',
  stopSequences: 'stop',
};

/** Bedrock's own request fields. It passes any others to the model in `additionalModelRequestFields`. */
const CONVERSE_FIELDS = ['guardrailConfig', 'performanceConfig', 'requestMetadata', 'additionalModelRequestFields'];

function bedrockOptions(extra: JsonObject): JsonObject {
  const forModel = withoutKeys(extra, CONVERSE_FIELDS);
  const own = withoutKeys(extra, Object.keys(forModel));
  const fields = Object.keys(forModel).length > 0 ? { additionalModelRequestFields: forModel } : undefined;
  return applyParams({}, mergeParams(fields, own));
}

/** The SDK has no place for top_k in these protocols, though many of their servers take it. */
const sendsOwnTopK = ({ protocol, provider }: Route): boolean =>
  protocol === 'compatible' ||
  protocol === 'bedrock' ||
  (protocol === 'openai' && !isVendorAddress('openai', provider.base_url ?? process.env.OPENAI_BASE_URL));

const COMPRESSION = 'context-compression';

/** Unless told not to, OpenRouter may drop the middle of a prompt that is too long for the model. */
function withoutCompression(extra: JsonObject): JsonObject {
  const plugins = Array.isArray(extra.plugins) ? extra.plugins : [];
  const chosen = 'transforms' in extra || plugins.some((plugin) => objectOf(plugin).id === COMPRESSION);
  return chosen || extra.plugins === null
    ? extra
    : { ...extra, plugins: [...plugins, { id: COMPRESSION, enabled: false }] };
}

/** The parameters that go into the body as they are. */
function extraParams(route: Route, { params, api }: ChatPlan): JsonObject {
  const given = withoutKeys(params, Object.values(PLACED_BY_SDK));
  const extra = route.provider.kind === 'openrouter' ? withoutCompression(given) : given;
  if (params.top_k != null && sendsOwnTopK(route)) extra.top_k = params.top_k;
  if (api !== 'responses') return extra;
  // The Responses API nests these two, and stores requests unless it is told not to.
  const { reasoning_effort: effort, verbosity, ...rest } = extra;
  return mergeParams(
    { store: false },
    effort ? { reasoning: { effort } } : {},
    verbosity ? { text: { verbosity } } : {},
    rest,
  );
}

function usageOf({ inputTokens: input, outputTokens: output, raw }: SdkResult['usage']): TokenUsage {
  // No request has an empty input, so a count of 0 means that the server does not count.
  if (!input.total) return {};
  // Some servers bill reasoning that they count only in the total.
  const beyondInput = (numberOf(raw?.total_tokens) ?? 0) - input.total;
  return {
    inputTokens: input.total,
    outputTokens: Math.max(output.total ?? 0, beyondInput),
    cacheReadTokens: input.cacheRead,
    cacheWriteTokens: input.cacheWrite,
  };
}

/** The SDK knows that some models refuse some parameters, and leaves those out by itself. */
const droppedBySdk = (warnings: SdkResult['warnings']): string[] =>
  warnings.flatMap((warning) =>
    warning.type === 'unsupported' && !warning.details?.includes('clamped')
      ? (PLACED_BY_SDK[warning.feature] ?? [])
      : [],
  );

export async function sdkChat(
  route: Route,
  credentials: Credentials,
  plan: ChatPlan,
  abortSignal: AbortSignal,
): Promise<ServerReply> {
  const { params, output, api, tokenLimitName } = plan;
  const extra = extraParams(route, plan);
  const changes = { params: extra, tokenLimitName: usesChatCompletions(route, api) ? tokenLimitName : undefined };
  const model = await chatModel(route, credentials, api, changes);
  const strictness = { strictJsonSchema: output?.strict };
  // The SDK's other way to enforce a schema forces a tool call, which Claude refuses while it thinks.
  const nativeFormat = { structuredOutputMode: 'outputFormat' };
  const result = await model.doGenerate({
    prompt: plan.messages.map(({ role, content }) =>
      role === 'system' ? { role, content } : { role, content: [{ type: 'text', text: content }] },
    ),
    maxOutputTokens: numberOf(params.max_tokens),
    temperature: numberOf(params.temperature),
    seed: numberOf(params.seed),
    topP: numberOf(params.top_p),
    topK: 'top_k' in extra ? undefined : numberOf(params.top_k),
    stopSequences: params.stop == null ? undefined : [params.stop].flat().map(String),
    responseFormat: output && { type: 'json', name: 'verdict', schema: output.schema },
    providerOptions: {
      openai: strictness,
      azure: strictness,
      compatible: strictness,
      anthropic: nativeFormat,
      ...(route.protocol === 'bedrock' && { bedrock: bedrockOptions(extra) }),
    },
    abortSignal,
  });
  const textOf = (type: 'text' | 'reasoning'): string =>
    result.content.map((part) => (part.type === type ? part.text : '')).join('');
  const text = textOf('text');
  return {
    text,
    reasoning: textOf('reasoning') || undefined,
    finish: finishOf(text, result.finishReason.raw, result.finishReason.unified),
    usage: usageOf(result.usage),
    reportedCostUsd: reportedCost(result.response),
    droppedParams: droppedBySdk(result.warnings),
    fromOllama: Object(result.response?.body).system_fingerprint === 'fp_ollama',
  };
}
