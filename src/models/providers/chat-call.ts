// One chat call to a real provider. When the provider refuses a part of the request, the call is sent again without it.
import type { ChatReply, ChatRequest } from '../calls.ts';
import type { Credentials } from '../credentials.ts';
import { type HttpFailure, httpError, ModelError, subjectOf } from '../failures.ts';
import { SAMPLING_PARAMS } from '../params.ts';
import type { Route } from '../routes.ts';
import { sdkChat } from './chat.ts';
import { checkWholePromptRead } from './cut-prompts.ts';
import { ollamaChat } from './ollama.ts';
import { type ChatPlan, planChat } from './plan.ts';
import { lacksOllamaApi, needsResponsesApi, refusedParams, refusesSchema } from './refusals.ts';
import { type Api, type ModelSupport, usesChatCompletions } from './support.ts';

const DROPPABLE_PARAMS = [...SAMPLING_PARAMS, 'reasoning_effort', 'verbosity'];

const resend = (): ModelError =>
  Object.assign(new ModelError('rejected', 'The request has changed.'), { resend: true });

export class ChatCall {
  readonly #route: Route;
  readonly #support: ModelSupport;
  readonly #warn: (message: string) => void;
  #request: ChatRequest;
  /** The schema was refused, or may have been. A reply to the same request without it settles that. */
  #schemaSuspected = false;
  #renamedLimit = false;

  constructor(route: Route, request: ChatRequest, support: ModelSupport, warn: (message: string) => void) {
    this.#route = route;
    this.#request = request;
    this.#support = support;
    this.#warn = warn;
  }

  /** Makes one attempt. Throws a `ModelError` with `resend` set when the next would differ from it. */
  async send(credentials: Credentials, signal: AbortSignal): Promise<ChatReply> {
    const route = this.#route;
    const support = this.#support;
    const plan = planChat(route, this.#request, support);
    const sending = (plan.api === 'ollama' ? ollamaChat : sdkChat)(route, credentials, plan, signal);
    if (plan.output) support.structuredInFlight.add(sending);
    const { fromOllama, ...reply } = await sending.catch(async (error: unknown) => {
      support.structuredInFlight.delete(sending);
      throw !signal.aborted && (await this.#adapt(plan, error)) ? resend() : error;
    });
    support.structuredInFlight.delete(sending);

    // Only Ollama's own API can be told to refuse a long prompt, so a reply from its other one is not trusted.
    if (fromOllama && plan.api === 'chat' && this.#switchApi('ollama')) throw resend();
    checkWholePromptRead(route, plan, reply, fromOllama || route.provider.kind === 'lmstudio');
    if (plan.output) support.structuredOutput ??= true;
    if (this.#schemaSuspected) support.structuredOutput ??= false;
    const dropped = [...plan.dropped, ...(reply.droppedParams ?? [])];
    for (const name of dropped) this.#warn(`${subjectOf(route)} does not take ${name}, so its calls go without it.`);
    return { ...reply, droppedParams: dropped.length > 0 ? dropped : undefined };
  }

  /** An API that the user chose is never changed. */
  #switchApi(api: Api): boolean {
    if (this.#route.provider.api || this.#support.missingApis.has(api)) return false;
    this.#support.api = api;
    return true;
  }

  /** Says whether the next attempt will differ. Each change removes something that `plan` sent, so the changes end. */
  async #adapt(plan: ChatPlan, error: unknown): Promise<boolean> {
    const http: HttpFailure = Object(error);
    // OpenAI counts the schema's tokens in such a refusal, which is no reason to try without it.
    if (httpError('', error, []).tooLong) return false;
    const isChatCompletion = usesChatCompletions(this.#route, plan.api);
    if (plan.api === 'ollama' && lacksOllamaApi(http)) {
      this.#support.missingApis.add('ollama');
      return this.#switchApi('chat');
    }
    if (isChatCompletion && needsResponsesApi(http)) return this.#switchApi('responses');
    if (this.#adaptTokenLimit(plan, http, isChatCompletion)) return true;
    const sent = DROPPABLE_PARAMS.filter((name) => plan.params[name] != null);
    const refused = refusedParams(http, sent);
    for (const name of refused) this.#support.refusedParams.add(name);
    return refused.length > 0 || (plan.output !== undefined && (await this.#adaptSchema(http)));
  }

  /** The limit is tried under its other name before it is given up. */
  #adaptTokenLimit(plan: ChatPlan, http: HttpFailure, hasTwoNames: boolean): boolean {
    const support = this.#support;
    const [refused] = refusedParams(http, ['max_tokens', 'max_completion_tokens']);
    if (!refused || plan.params.max_tokens == null) return false;
    const other = refused === 'max_tokens' ? 'max_completion_tokens' : 'max_tokens';
    if (hasTwoNames && !this.#renamedLimit) support.tokenLimitName = other;
    else support.refusedParams.add('max_tokens');
    this.#renamedLimit = true;
    return true;
  }

  async #adaptSchema(http: HttpFailure): Promise<boolean> {
    const support = this.#support;
    if (!refusesSchema(http)) {
      const { failure, status = Number.NaN, aboutPrompt } = httpError('', http, []);
      if (failure === 'setup' || aboutPrompt || ![400, 422, 500].includes(status)) return false;
      // The error names no cause. It may be the schema only if no other request gets through with one.
      if (await support.answersWithSchema()) return false;
      if (status === 500) {
        // The ordinary retry goes without the schema. A 500 may be chance, so nothing is learnt from it.
        this.#request = { ...this.#request, schema: undefined };
        return false;
      }
    }
    this.#request = { ...this.#request, schema: undefined };
    this.#schemaSuspected = true;
    return true;
  }
}
