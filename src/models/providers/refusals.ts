// Recognises the errors in which a provider says that it does not take some part of a request.
import type { HttpFailure } from '../failures.ts';

/** An error's body, with the escapes of JSON that gateways nest inside JSON removed. */
const textOf = ({ responseBody = '' }: HttpFailure): string =>
  responseBody.slice(0, 20_000).replaceAll('\\u0027', "'").replaceAll('\\', '');

const hasStatus = (http: HttpFailure, ...statuses: number[]): boolean =>
  statuses.includes(http.innerStatus ?? http.statusCode ?? Number.NaN);

const OTHER_SPELLINGS: Record<string, string> = {
  max_tokens: 'max_?(output_?)?tokens',
  stop: 'stop(_?sequences)?',
};

/** The name must stand next to the complaint, because some servers quote the whole request in their error. */
function refusalPatterns(param: string): RegExp[] {
  const name = `\\b${OTHER_SPELLINGS[param] ?? param.replaceAll('_', '_?')}\\b`;
  const listed = `\\W{1,4}(\\w+['"]?, ['"]?){0,8}${name}`;
  const anyValue = [
    `(unsupported|unknown|unrecognized|unexpected) (request |keyword )?(parameter|argument|field|name)s?( supplied)?${listed}`,
    `(does not|doesn.t) support( the)?( parameters?)?${listed}`,
    `${name}\\W{1,4}(parameter |field )?(is )?(not supported|unsupported|deprecated|not (permitted|allowed)|extra inputs)`,
    `extra_forbidden\\W+loc\\W+body\\W+${name}`,
  ];
  // Reasoning models take only their default here. Any other wrong value is the user's to correct.
  const onlyDefault = [
    `unsupported value\\W+${name}`,
    `${name}\\W+(may only be set|must be unset)`,
    `invalid ${name}\\W+only`,
    `${name} must be greater than or equal to 0.95`,
  ];
  const patterns = ['temperature', 'top_p', 'top_k'].includes(param) ? [...anyValue, ...onlyDefault] : anyValue;
  if (param === 'top_p') patterns.push('temperature\\W+and\\W+top_p\\W+cannot both');
  return patterns.map((pattern) => new RegExp(pattern, 'i'));
}

/** Those of `params` that the error says the model does not take. */
export function refusedParams(http: HttpFailure, params: string[]): string[] {
  if (!hasStatus(http, 400, 422)) return [];
  const text = textOf(http);
  return params.filter((param) => refusalPatterns(param).some((pattern) => pattern.test(text)));
}

const ABOUT_SCHEMA =
  /response_?(format|schema|mime)|json[ _](schema|mode)|structured[ _]output|output[ _](format|config)|text\.format|grammar|guided[ _]decoding|tool[ _]?(choice|use)|requested parameters/i;

/** OpenRouter says it with a 404, and local servers with a 500. */
export const refusesSchema = (http: HttpFailure): boolean =>
  hasStatus(http, 400, 404, 422, 500, 501) && ABOUT_SCHEMA.test(textOf(http));

const NOT_A_CHAT_MODEL =
  /only supported in v1\/responses|not a chat model|chatCompletion operation does not work|requested operation is unsupported|use (the )?(responses api|\/?v1\/responses)/i;

export const needsResponsesApi = (http: HttpFailure): boolean =>
  hasStatus(http, 400, 404) && NOT_A_CHAT_MODEL.test(textOf(http));

/** A proxy in front of Ollama may pass on only the paths under /v1. Ollama's own 404 names the model. */
export const lacksOllamaApi = (http: HttpFailure): boolean =>
  hasStatus(http, 200, 301, 302, 307, 308, 401, 403, 404, 405) && !/"error":\s*"model .*not found/.test(textOf(http));
