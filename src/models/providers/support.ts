import type { Route } from '../routes.ts';

/** The APIs that a server with OpenAI's protocol may have. Other protocols have only `chat`. */
export type Api = 'chat' | 'responses' | 'ollama';

/** Whether requests take the form of OpenAI's chat completions. */
export const usesChatCompletions = ({ protocol }: Route, api: Api): boolean =>
  api === 'chat' && ['openai', 'azure', 'compatible'].includes(protocol);

export type TokenLimitName = 'max_tokens' | 'max_completion_tokens';

const OLLAMA_PORT = '11434';

function firstApi({ protocol, provider: { api, kind, base_url = '' } }: Route): Api {
  const url = URL.parse(base_url);
  const speaksOpenAi = protocol === 'compatible' || protocol === 'openai';
  return api ?? (speaksOpenAi && (kind === 'ollama' || url?.port === OLLAMA_PORT) ? 'ollama' : 'chat');
}

/** What one model's server accepts, as learnt from its replies. It lasts as long as the process. */
export class ModelSupport {
  api: Api;
  /** The APIs that the server turned out not to have for this model. */
  readonly missingApis = new Set<Api>();
  readonly refusedParams = new Set<string>();
  /** Set once the server has refused the other spelling. */
  tokenLimitName: TokenLimitName | undefined;
  /** Undefined until a request with a schema has been answered or refused. */
  structuredOutput: boolean | undefined;
  /** The requests with a schema that are under way. */
  readonly structuredInFlight = new Set<Promise<unknown>>();

  constructor(route: Route) {
    this.api = firstApi(route);
    this.structuredOutput = route.provider.structured_output === false ? false : undefined;
  }

  /** Whether a request with a schema has been answered. If none has yet, it waits for those under way. */
  async answersWithSchema(): Promise<boolean> {
    if (this.structuredOutput) return true;
    return Promise.any(this.structuredInFlight).then(
      () => true,
      () => false,
    );
  }
}
