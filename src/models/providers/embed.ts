// One embedding request to a real provider.
import { embedMany } from 'ai';
import type { EmbeddingReply } from '../calls.ts';
import type { Credentials } from '../credentials.ts';
import { embeddingParams } from '../params.ts';
import type { Route } from '../routes.ts';
import { ollamaEmbed } from './ollama.ts';
import { lacksOllamaApi } from './refusals.ts';
import { reportedCost } from './replies.ts';
import { embeddingModel } from './sdk-models.ts';
import type { ModelSupport } from './support.ts';

export async function embed(
  route: Route,
  credentials: Credentials,
  support: ModelSupport,
  values: string[],
  abortSignal: AbortSignal,
): Promise<EmbeddingReply> {
  const params = embeddingParams(route.params);
  if (support.api === 'ollama') {
    try {
      return await ollamaEmbed(route, credentials, params, values, abortSignal);
    } catch (error) {
      if (!lacksOllamaApi(Object(error))) throw error;
      support.api = 'chat';
    }
  }
  const {
    embeddings,
    usage,
    responses = [],
  } = await embedMany({
    model: await embeddingModel(route, credentials, params),
    values,
    providerOptions: route.protocol === 'bedrock' ? { bedrock: params } : undefined,
    maxRetries: 0,
    abortSignal,
  });
  const costs = responses.flatMap((response) => reportedCost(response) ?? []);
  const allReported = costs.length > 0 && costs.length === responses.length;
  return {
    vectors: embeddings,
    usage: usage.tokens ? { inputTokens: usage.tokens, outputTokens: 0 } : {},
    reportedCostUsd: allReported ? costs.reduce((sum, cost) => sum + cost) : undefined,
  };
}
