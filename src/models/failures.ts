// Reads a provider's error: whether it is worth another try, whether it dooms other calls too, and how to say it.
import { messageOf } from '../base/errors.ts';
import { quoted } from '../base/words.ts';
import type { Route } from './routes.ts';

export type Failure =
  /** The key, the balance, the quota or the model's name is wrong, so every other call would fail too. */
  | 'setup'
  /** This request was refused, and would be again. */
  | 'rejected'
  /** No answer, or one that says to try later. */
  | 'unavailable';

/** A failed call. Its message is fit to show, and it keeps no cause, since requests carry keys. */
export class ModelError extends Error {
  readonly failure: Failure;
  retryAfterMs: number | undefined;
  status: number | undefined;
  attempts = 1;
  /** The prompt's own length or content was refused, which says nothing about other prompts. */
  aboutPrompt = false;
  /** The prompt does not fit the model's context. */
  tooLong = false;
  /** The request has been changed to suit the provider. Sending it again does not count as a retry. */
  resend = false;

  constructor(failure: Failure, message: string) {
    super(message);
    this.failure = failure;
  }
}

export const tooLongError = (message: string): ModelError =>
  Object.assign(new ModelError('rejected', message), { aboutPrompt: true, tooLong: true });

/** No further call can succeed or is allowed. The samples that it interrupts get no result. */
export class Halt extends Error {
  /** The cause is an outage, which may end. */
  retryable = false;
}

export interface HttpFailure {
  statusCode?: number;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  /** For an error inside a reply whose status is 200: the status that the error gives itself, or else 500. */
  innerStatus?: number;
}

const anyOf = (...phrases: string[]): RegExp => new RegExp(phrases.join('|'), 'i');

const EMPTY_BALANCE = anyOf(
  'insufficient_quota|credit_balance_exhausted|enforced_spend_limit_reached|budget_exceeded',
  'credit balance is too low|specified API usage limits',
);
/** OpenAI and Groq write "per day", Gemini "PerDay" and OpenRouter "per-day". */
const DAILY_QUOTA = /per[ _-]?day|daily (rate |request |token )?(limit|quota)/i;
/** OpenAI's 429 for one request that is larger than a whole minute's allowance. */
const TOO_LARGE = /request too large/i;
/** Gemini answers a wrong key with a 400. */
const WRONG_KEY = /API_KEY_INVALID/;
/** LiteLLM, OpenRouter, Bedrock, Mistral and DeepSeek answer an unknown model with a 400. */
const WRONG_MODEL = anyOf(
  'invalid[ _]model(?! (output|response|input))|not a valid model|model identifier is invalid|model not exist|model_not_found|unknown[ _]model',
  'on-demand throughput|support the model that you provided|unexpected model name',
);
const TOO_LONG = anyOf(
  'context[ _-]?(length|size|window|limit)|(prompt|input)[ _](is[ _])?too[ _](long|large)|too many (input )?tokens',
  'exceeds the maximum number of tokens|string_above_max_length|request_too_large|too large to process',
  // These are the words of xAI and vLLM, Groq, Moonshot, Alibaba, Z.ai, GitHub and Hugging Face's server.
  'maximum (prompt|model|allowed input) length|reduce the length of the messages|exceeded model token limit',
  'range of input length|prompt exceeds max length|prompt token count of \\d+ exceeds|`inputs` (tokens|must have less)',
);
/** Bedrock says "Too many tokens, please wait" of its rate limit, and gateways pass that on under other statuses. */
const THROTTLED = /please wait|throttl|rate[ _]?limit/i;
const FLAGGED = /moderation|flagged|content[ _](filter|policy|management)|data_inspection_failed|invalid_prompt/i;
/** What the AWS and Google libraries throw when they find no usable credentials. */
const NO_CLOUD_CREDENTIALS =
  /AWS credential provider failed|default credentials|GOOGLE_APPLICATION_CREDENTIALS|invalid_grant/;
const DETAIL_SHOWN = 300;

function retryAfterMs({ responseHeaders: headers = {}, responseBody = '' }: HttpFailure): number | undefined {
  const { 'retry-after-ms': ms = '', 'retry-after': after = '' } = headers;
  const waits = [
    Number.parseFloat(ms),
    after.trim() ? Number(after) * 1000 : Number.NaN,
    Date.parse(after) - Date.now(),
    // Gemini says it in the body.
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(responseBody)?.[1]) * 1000,
  ];
  const wait = waits.find(Number.isFinite);
  return wait && Math.max(wait, 0);
}

interface Diagnosis {
  failure: Failure;
  /** Completes a sentence that begins with the provider. */
  cause: string;
  aboutPrompt?: boolean;
  tooLong?: boolean;
}

const setup = (cause: string): Diagnosis => ({ failure: 'setup', cause });
const unavailable = (cause: string): Diagnosis => ({ failure: 'unavailable', cause });
const badPrompt = (cause: string): Diagnosis => ({ failure: 'rejected', cause, aboutPrompt: true });
const longPrompt = (cause: string): Diagnosis => ({ ...badPrompt(cause), tooLong: true });

function diagnose(http: HttpFailure, message: string): Diagnosis {
  const { innerStatus, responseHeaders, responseBody: body = '' } = http;
  const status = innerStatus ?? http.statusCode;
  if (status === undefined)
    return NO_CLOUD_CREDENTIALS.test(message)
      ? setup('has no usable credentials')
      : unavailable('could not be reached');
  if (status < 300) return unavailable('sent a reply that cannot be read');
  if (status === 402 || EMPTY_BALANCE.test(body)) return setup('says that the account has no credit left');
  if (status === 413 || (status === 429 && TOO_LARGE.test(body))) return longPrompt('refused the request as too large');
  if (status === 429 && DAILY_QUOTA.test(body)) return setup("says that the day's quota is used up");
  if ((status === 400 || status === 403) && FLAGGED.test(body)) return badPrompt('refused the request');
  if (status === 401 || status === 403 || WRONG_KEY.test(body)) return setup('refused the API key');
  if (status === 404 || status < 400 || WRONG_MODEL.test(body))
    return setup('has no such model, or its base_url is wrong');
  // Ollama and llama.cpp may say this with a 500, and a gateway with any status of its own.
  if (status !== 429 && TOO_LONG.test(body) && !THROTTLED.test(body))
    return longPrompt('refused the prompt as too long');
  const advice = responseHeaders?.['x-should-retry'];
  const retryable = advice ? advice === 'true' : [408, 409, 425, 429].includes(status) || status >= 500;
  if (!retryable) return { failure: 'rejected', cause: 'refused the request' };
  if (status === 429) return unavailable('is limiting the rate');
  return unavailable(innerStatus ? 'failed in the middle of its reply' : 'is unavailable');
}

/** Any HTTP failure of `subject`, in words, with the secrets struck out. */
export function httpError(subject: string, error: unknown, secrets: string[]): ModelError {
  const http: HttpFailure = Object(error);
  const message = messageOf(error);
  const { failure, cause, aboutPrompt = false, tooLong = false } = diagnose(http, message);
  // Where the SDK cannot read an error's body, its message is no more than the name of the status.
  const bodySaysMore = http.responseBody && !http.innerStatus && !http.responseBody.includes(JSON.stringify(message));
  const said = secrets.reduce(
    (text, secret) => text.replaceAll(secret, '[redacted]'),
    (bodySaysMore && http.responseBody) || message,
  );
  const status = http.statusCode ? ` (HTTP ${http.statusCode})` : '';
  const detail = said.trim() ? `: ${said.slice(0, DETAIL_SHOWN).trim()}` : '';
  // It ends as a sentence, since advice may follow it.
  const fullStop = /[.!?]$/.test(detail) ? '' : '.';
  return Object.assign(new ModelError(failure, `${subject} ${cause}${status}${detail}${fullStop}`), {
    status: http.innerStatus ?? http.statusCode,
    retryAfterMs: retryAfterMs(http),
    aboutPrompt,
    tooLong,
  });
}

export const subjectOf = ({ provider, model }: Route): string => `The provider ${quoted(provider.id)} (model ${model})`;
