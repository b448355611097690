import { cleanText } from '../../base/clean.ts';
import type { Json } from '../../base/json.ts';
import type { ChatReply, ChatRequest } from '../calls.ts';
import { ModelError } from '../failures.ts';
import type { Route } from '../routes.ts';
import { noSpending, type Spending } from './budget.ts';
import { type JudgeQuestion, judgeMessages, repairMessages } from './prompt.ts';
import { readVerdict } from './read-verdict.ts';
import type { JudgingSession } from './session.ts';
import { checkRoomForVerdict, explainTooLong } from './too-long.ts';

const DEFAULT_MAX_TOKENS = 4_096;
const BLANK_TAIL = 50;
export const MAX_QUESTIONS = 200;

/** What an evaluator sends. It numbers its questions with `id`, and `repair` and `accept` refer to an earlier `judge`. */
export type Question =
  | ({ type: 'judge'; id: number } & JudgeQuestion)
  | { type: 'repair'; id: number; fault: string }
  | { type: 'accept'; id: number }
  | { type: 'embed'; id: number; texts: string[] };

interface PendingVerdict {
  route: Route;
  question: JudgeQuestion;
  request: ChatRequest;
  key: string;
  text: string;
  inCache: boolean;
  accepted?: boolean;
  repaired: boolean;
  release(): void;
}

export const unusable = (fault: string): string => `The judge's reply cannot be used: ${fault}`;

/**
 * The questions of one evaluator about one sample. A verdict is cached as it arrives, since the evaluator's thread may be
 * busy for long and a crash meanwhile would lose it; it is taken out again if the evaluator's schema refuses it.
 */
export class SampleQuestions {
  readonly spending: Spending = noSpending();
  readonly #session: JudgingSession;
  readonly #trial: number;
  readonly #signal: AbortSignal | undefined;
  readonly #cacheOwner: string | undefined;
  readonly #open = new Map<number, PendingVerdict>();
  /** How often each request was made. Asking again is a new sample of the judge's opinion, as in a vote. */
  readonly #repeats = new Map<string, number>();
  /** Verdicts by cache key. They are kept when the evaluator restarts, so that it does not pay for them again. */
  readonly #earlier = new Map<string, PendingVerdict>();
  #questions = 0;

  /** An evaluator can steer a repair, and so what is cached. One that is not trusted names itself as `cacheOwner`, and shares no verdicts. */
  constructor(session: JudgingSession, trial: number, signal?: AbortSignal, cacheOwner?: string) {
    this.#cacheOwner = cacheOwner;
    this.#session = session;
    this.#trial = trial;
    this.#signal = signal;
  }

  /** Throws `Halt`, or a `ModelError` whose message explains this sample's ERROR. */
  async answer(question: Question): Promise<Json> {
    if (question.type === 'judge' || question.type === 'embed') {
      const route = this.#session.judgeModels[question.type];
      if (!route)
        throw new ModelError(
          'rejected',
          `The evaluator called ${question.type}() without declaring it. Add uses: ['${question.type}'].`,
        );
      if (++this.#questions > MAX_QUESTIONS)
        throw new ModelError('rejected', `The evaluator asked more than ${MAX_QUESTIONS} questions about one sample.`);
      if (this.#open.has(question.id))
        throw new ModelError('rejected', `The evaluator gave two questions the id ${question.id}.`);
      return question.type === 'judge' ? this.#judge(route, question) : this.#embed(route, question.texts);
    }
    const open = this.#open.get(question.id);
    if (!open?.text)
      throw new ModelError('rejected', `The evaluator referred to question ${question.id}, which has no verdict.`);
    if (question.type === 'repair') return this.#repair(open, question.fault);
    this.#open.delete(question.id);
    open.accepted = true;
    this.#session.verdictAccepted();
    open.release();
    return null;
  }

  /** Call it when the evaluator has failed. A verdict that it never accepted may be the cause, and would fail every retry. */
  async withdrawUnaccepted(): Promise<void> {
    for (const open of this.#earlier.values()) if (!open.accepted) await this.#withdraw(open);
  }

  /** Call it when the evaluator has ended, or must start over. */
  close(): void {
    for (const { release } of this.#open.values()) release();
    this.#open.clear();
    this.#repeats.clear();
    this.#questions = 0;
  }

  async #judge(route: Route, question: JudgeQuestion & { id: number }): Promise<Json> {
    const session = this.#session;
    const {
      system,
      max_tokens: maxTokens = Number(route.params.max_tokens ?? DEFAULT_MAX_TOKENS),
      temperature = Number(route.params.temperature ?? 0),
      structured_output: structured = true,
    } = session.models.settings.judge ?? {};
    const prompt = { messages: judgeMessages(question, system), maxTokens, temperature };
    // The messages already state the schema. Enforcing it stays out of the key, so cached verdicts hold either way.
    const asked = session.keyOf(route, [prompt, this.#trial, ...(this.#cacheOwner ? [this.#cacheOwner] : [])]);
    const request = { ...prompt, schema: (structured && question.schema) || undefined };
    const repeat = this.#repeats.get(asked) ?? 0;
    this.#repeats.set(asked, repeat + 1);
    const key = repeat === 0 ? asked : `${asked}-${repeat}`;
    const open: PendingVerdict = {
      route,
      question,
      request,
      key,
      release() {},
      text: '',
      inCache: false,
      repaired: false,
    };
    this.#open.set(question.id, open);
    // A sample waits for another's key only while it holds none itself. Otherwise two could wait for each other.
    if (this.#open.size === 1) open.release = await session.claim(key);

    const earlier = this.#earlier.get(key);
    this.#earlier.set(key, open);
    if (earlier) return JSON.parse(Object.assign(open, { ...earlier, release: open.release }).text);
    const cached = await session.cache?.get(key);
    if (cached === undefined) return this.#ask(open, request);
    session.charge(this.spending, { cachedCalls: 1 });
    Object.assign(open, { text: cached, inCache: true });
    return JSON.parse(cached);
  }

  async #ask(open: PendingVerdict, request: ChatRequest): Promise<Json> {
    const session = this.#session;
    let reply: ChatReply;
    try {
      reply = await session.pay(this.spending, this.#signal, (options) =>
        session.models.chat(open.route, request, options),
      );
      checkRoomForVerdict(request, reply);
    } catch (error) {
      throw error instanceof ModelError && error.tooLong ? explainTooLong(open.question, error) : error;
    }
    const verdict = readVerdict(reply);
    open.text = 'value' in verdict ? JSON.stringify(verdict.value) : cleanText(reply.text);
    if ('fault' in verdict) return this.#repair(open, verdict.fault);
    await session.cache?.set(open.key, open.text);
    open.inCache = true;
    return verdict.value;
  }

  async #withdraw(open: PendingVerdict): Promise<void> {
    if (open.inCache) await this.#session.cache?.delete(open.key, open.text);
    open.inCache = false;
  }

  async #repair(open: PendingVerdict, fault: string): Promise<Json> {
    await this.#withdraw(open);
    if (open.repaired) {
      this.#session.verdictUnusable(unusable(fault));
      throw new ModelError('rejected', `${unusable(fault)} It was asked twice.`);
    }
    open.repaired = true;
    return this.#ask(open, {
      ...open.request,
      // Under an enforced schema, some servers give nothing, or blanks until the limit on tokens.
      schema: open.text.trim() && open.text.slice(-BLANK_TAIL).trim() ? open.request.schema : undefined,
      messages: [...open.request.messages, ...repairMessages(open.text, fault)],
    });
  }

  async #embed(route: Route, texts: string[]): Promise<number[][]> {
    const session = this.#session;
    const keys = texts.map((text) => session.keyOf(route, text));
    const stored = await Promise.all(keys.map((key) => session.cache?.get(key)));
    const uncached = texts.filter((_, at) => stored[at] === undefined);
    if (uncached.length === 0) session.charge(this.spending, { cachedCalls: 1 });
    const { vectors } =
      uncached.length > 0
        ? await session.pay(this.spending, this.#signal, (options) => session.models.embed(route, uncached, options))
        : { vectors: [] };
    if (vectors.length !== uncached.length || vectors.some((vector) => !vector?.length)) {
      throw new ModelError(
        'rejected',
        `The embedding model did not give a vector for each of ${uncached.length} texts.`,
      );
    }
    return Promise.all(
      keys.map(async (key, at): Promise<number[]> => {
        const known = stored[at];
        if (known !== undefined) return JSON.parse(known);
        const vector = vectors.shift() ?? [];
        await session.cache?.set(key, JSON.stringify(vector));
        return vector;
      }),
    );
  }
}
