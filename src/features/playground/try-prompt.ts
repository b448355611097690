// Sends a prompt for one item, and stores nothing.
import { badInput } from '../../base/errors.ts';
import type { Services } from '../../graphql/context.ts';
import { jobType } from '../../jobs/queue.ts';
import type { Billed, ChatReply, Message } from '../../models/calls.ts';
import { ModelError } from '../../models/failures.ts';
import { labelOf } from '../../models/routes.ts';
import { type ArenaCase, requestOf } from '../../runner/arena/cases.ts';
import { type PromptContent, runnablePrompt } from '../../runner/arena/prompt.ts';
import { checkHasPrice } from '../arenas/plan.ts';

export interface PromptTryRequest {
  projectId: number;
  content: PromptContent;
  item: ArenaCase;
}

export type TriedPrompt = Billed<ChatReply> & { messages: Message[]; model: string };

async function tryPrompt(services: Services, { content, item }: PromptTryRequest, signal?: AbortSignal) {
  const { models, rules } = services;
  const prompt = runnablePrompt(content, 'The prompt');
  const route = models.route(prompt);
  const model = labelOf(route);
  if (rules.maxRunUsd !== undefined) await checkHasPrice(services, route, model);
  const request = requestOf(item, 1, prompt.prompting);
  const reply = await models.chat(route, request, { signal }).catch((error: unknown) => {
    throw error instanceof ModelError ? badInput(error.message) : error;
  });
  return { ...reply, model, messages: request.messages } satisfies TriedPrompt;
}

export const promptTry = { job: jobType<{ id: string }>('try_prompt'), what: 'a prompt', run: tryPrompt };
