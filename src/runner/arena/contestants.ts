import { ExpectedError } from '../../base/errors.ts';
import { asText } from '../../base/json.ts';
import type { ChatRequest } from '../../models/calls.ts';
import { credentialsOf } from '../../models/credentials.ts';
import type { Models } from '../../models/models.ts';
import { pricedModelOf } from '../../models/prices.ts';
import type { Route } from '../../models/routes.ts';
import type { Card } from '../../models/settings.ts';
import type { TaskOutput } from '../attempt.ts';
import { type ArenaCase, type Prompting, requestOf } from './cases.ts';

export interface Contestant {
  key: string;
  prompting: Prompting;
  /** Throws a `ModelError` when the call fails for good. */
  call(
    request: ChatRequest,
    testCase: ArenaCase,
    options: { signal: AbortSignal; guard(): Promise<void> },
  ): Promise<TaskOutput>;
}

export const modelContestant = (models: Models, key: string, route: Route, prompting: Prompting): Contestant => ({
  key,
  prompting,
  async call(request, _, options) {
    const reply = await models.chat(route, request, options);
    const { text, reasoning, finish, usage, costUsd, latencyMs, attempts, droppedParams } = reply;
    const metadata = {
      ...(reasoning && { reasoning }),
      ...(finish !== 'stop' && { finish }),
      ...(droppedParams && { dropped_params: droppedParams }),
    };
    const { inputTokens, outputTokens } = usage;
    return {
      output: text,
      inputTokens,
      outputTokens,
      costUsd: costUsd ?? undefined,
      latencyMs,
      attempts,
      metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    };
  },
});

/** Which variable a model lacks, if any. */
export function whyNoKey({ provider }: Route): string | undefined {
  try {
    return void credentialsOf(provider);
  } catch (error) {
    if (error instanceof ExpectedError) return error.message;
    throw error;
  }
}

export interface Estimate {
  key: string;
  calls: number;
  /** Null when the price is not known. */
  costUsd: number | null;
}

const CHARACTERS_PER_TOKEN = 4;
const SHORTEST_ANSWER_TOKENS = 100;

/** Guesses that an answer is twice as long as its reference, within `maxTokens`. Judges and hidden reasoning are not counted. */
export async function estimateOf(
  models: Models,
  { key, prompting, route }: Pick<Contestant, 'key' | 'prompting'> & { route?: Route },
  cases: Iterable<ArenaCase> | AsyncIterable<ArenaCase>,
  trials: number,
): Promise<Estimate> {
  const prices = await models.prices();
  let calls = 0;
  let costUsd: number | null = route ? 0 : null;
  for await (const testCase of cases) {
    const { messages, maxTokens } = requestOf(testCase, 1, prompting);
    const inputTokens = Math.ceil(
      messages.reduce((sum, { content }) => sum + content.length, 0) / CHARACTERS_PER_TOKEN,
    );
    const outputTokens = Math.min(
      maxTokens ?? Infinity,
      Math.max(SHORTEST_ANSWER_TOKENS, Math.ceil((2 * asText(testCase.expectedOutput).length) / CHARACTERS_PER_TOKEN)),
    );
    const cost: number | null =
      route && costUsd !== null ? prices.costOf(pricedModelOf(route), { inputTokens, outputTokens }) : null;
    costUsd = cost === null ? null : (costUsd ?? 0) + cost * trials;
    calls += trials;
  }
  return { key, calls, costUsd };
}

const LOCAL_PRIVACY = ['dpa', 'training_opt_out', 'zero_data_retention', 'on_prem'];

/** A model on one's own machines keeps every promise of privacy. */
export async function cardOfRoute(models: Models, route: Route): Promise<Card | undefined> {
  const priced = pricedModelOf(route);
  const card = (await models.prices()).cardOf(priced);
  return card && priced.free ? { privacy: LOCAL_PRIVACY, ...card } : card;
}
