// One embedding request to a real provider.
import { embedMany } from 'ai';
import type { EmbeddingReply } from '../calls.ts';
import type { Credentials } from '../credentials.ts';
import { subjectOf, tooLongError } from '../failures.ts';
import { embeddingParams } from '../params.ts';
import type { Route } from '../routes.ts';
import { ollamaEmbed } from './ollama.ts';
import { lacksOllamaApi } from './refusals.ts';
import { reportedCost } from './replies.ts';
import { embeddingModel } from './sdk-models.ts';
import type { ModelSupport } from './support.ts';

/** No embedding model reads fewer tokens than this, so a lower count is of something else, such as the texts. */
const SHORTEST_CONTEXT = 128;

/** Ollama's OpenAI-compatible API cuts a long text short, and only its count shows it: a word is at least one token. */
function checkWholeTextsRead(route: Route, values: string[], tokens: number): void {
  const words = values.join(' ').match(/\S+/g)?.length ?? 0;
  if (!(tokens >= SHORTEST_CONTEXT && tokens < words)) return;
  const message = `${subjectOf(route)} cut a text that is too long: it read ${tokens} tokens of ${words} words. Use a model with a longer context.`;
  throw tooLongError(message);
}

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
  if (route.protocol === 'compatible') checkWholeTextsRead(route, values, usage.tokens);
  const costs = responses.flatMap((response) => reportedCost(response) ?? []);
  const allReported = costs.length > 0 && costs.length === responses.length;
  return {
    vectors: embeddings,
    usage: usage.tokens ? { inputTokens: usage.tokens, outputTokens: 0 } : {},
    reportedCostUsd: allReported ? costs.reduce((sum, cost) => sum + cost) : undefined,
  };
}
