// From a model's name to the provider that serves it.
import { badInput } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import { quoted } from '../base/words.ts';
import {
  ENV_REFERENCE,
  type ModelChoice,
  PROVIDER_KINDS,
  type ProviderKind,
  type ProviderSettings,
} from './settings.ts';

export type Protocol = 'openai' | 'anthropic' | 'gemini' | 'compatible' | 'mock';

interface KindDefaults {
  protocol: Protocol;
  baseUrl?: string;
  /** The variables that may hold its key. A kind that lists some needs one at its own address. */
  keys?: string[];
  /** Runs on the user's own machines, so calls cost nothing. */
  free?: boolean;
}

const local = (port: number): KindDefaults => ({
  protocol: 'compatible',
  baseUrl: `http://127.0.0.1:${port}/v1`,
  free: true,
});
const GEMINI: KindDefaults = {
  protocol: 'gemini',
  keys: ['GEMINI_API_KEY', 'GOOGLE_GENERATIVE_AI_API_KEY', 'GOOGLE_API_KEY'],
};

export const KINDS: Record<ProviderKind, KindDefaults> = {
  openai: { protocol: 'openai', keys: ['OPENAI_API_KEY'] },
  anthropic: { protocol: 'anthropic', keys: ['ANTHROPIC_API_KEY'] },
  gemini: GEMINI,
  google: GEMINI,
  openai_compatible: { protocol: 'compatible' },
  litellm: { protocol: 'compatible' },
  local: local(11434),
  ollama: local(11434),
  lmstudio: local(1234),
  vllm: local(8000),
  llamacpp: local(8080),
  mock: { protocol: 'mock', free: true },
};

const LOCAL_PREFIX = /^(ollama|local|lmstudio|llamacpp|vllm)\//;
const FAMILIES: [RegExp, ProviderKind][] = [
  [/^claude-/, 'anthropic'],
  [/^(gpt-|o\d(-|$)|chatgpt|text-embedding-(3|ada))/, 'openai'],
  [/^gemini-/, 'gemini'],
  [/^mock(:|$)/, 'mock'],
  [/^(llama|qwen|mistral|mixtral|phi|gemma|deepseek)/i, 'local'],
  [/\//, 'litellm'],
];

export interface Route {
  provider: ProviderSettings;
  protocol: Protocol;
  /** As the user named it. */
  model: string;
  /** As the provider is told it. */
  wireModel: string;
  params: JsonObject;
}

/** What a run records: "provider/model". */
export const labelOf = ({ provider, model }: Route): string =>
  model.startsWith(`${provider.id}/`) ? model : `${provider.id}/${model}`;

function providerFor(
  { model, provider: id, api_base, base_url }: ModelChoice,
  providers: ProviderSettings[],
): ProviderSettings {
  const guessed = LOCAL_PREFIX.exec(model)?.[1] ?? FAMILIES.find(([family]) => family.test(model))?.[1];
  const address = api_base ?? base_url;
  // Open models are sold too, so only an address on this machine means that calls are free.
  const server =
    address && (/^(localhost|127\..*|\[::1\])$/.test(new URL(address).hostname) ? 'local' : 'openai_compatible');
  const name = id ?? (server && (guessed ?? 'local') === 'local' ? server : guessed);
  const kind = PROVIDER_KINDS.find((known) => known === name);
  const profile =
    providers.find((provider) => provider.id === name) ?? providers.find((provider) => !id && provider.kind === kind);
  if (profile) return profile;
  if (kind) return { id: kind, kind };
  const known = [...providers.map((provider) => provider.id), 'openai', 'anthropic', 'gemini', 'ollama', 'mock'];
  const advice = (id && didYouMean(id, known)) || ` Name one of: ${known.join(', ')}.`;
  throw badInput(
    id ? `There is no provider ${quoted(id)}.${advice}` : `The model ${quoted(model)} needs a provider.${advice}`,
  );
}

export function routeOf(choice: ModelChoice, providers: ProviderSettings[] = []): Route {
  const { model, api_key_env, api_base, base_url = api_base } = choice;
  const profile = providerFor(choice, providers);
  const { protocol, baseUrl, free } = KINDS[profile.kind];
  const provider: ProviderSettings = {
    ...profile,
    base_url: base_url ?? profile.base_url ?? baseUrl,
    ...(api_key_env && { api_key_env, api_key: undefined, api_key_ref: undefined }),
  };
  if (protocol === 'compatible' && !provider.base_url) {
    throw badInput(
      `The provider ${quoted(provider.id)}, which serves ${quoted(model)}, needs a base_url under providers.`,
    );
  }
  const wireModel = `${provider.model_prefix ?? ''}${free ? model.replace(LOCAL_PREFIX, '') : model}`;
  return { provider, protocol, model, wireModel, params: { ...profile.params, ...choice.params } };
}

export interface Credentials {
  apiKey?: string;
  headers: Record<string, string>;
  proxy?: string;
  /** Every value that came from the environment, to be struck from messages. */
  secrets: string[];
}

/** Reads a provider's secrets from the environment. Throws `badInput` that names a variable which is not set. */
export function credentialsOf(provider: ProviderSettings): Credentials {
  const secrets: string[] = [];
  const read = (name: string): string => {
    const value = process.env[name]?.trim();
    if (!value) throw badInput(`The provider ${quoted(provider.id)} needs the variable ${name}, which is not set.`);
    if (/[^\x20-\x7e]/.test(value)) throw badInput(`The variable ${name} holds a character that no key has.`);
    secrets.push(value);
    return value;
  };
  const expand = (text: string): string => text.replace(ENV_REFERENCE, (_, name: string) => read(name));
  const { keys = [] } = KINDS[provider.kind];
  const usual = keys.find((name) => process.env[name]?.trim()) ?? (provider.base_url ? undefined : keys[0]);
  const reference = provider.api_key ?? provider.api_key_ref;
  const variable = provider.api_key_env ?? usual;
  return {
    apiKey: reference ? expand(reference) : variable && read(variable),
    headers: Object.fromEntries(Object.entries(provider.headers ?? {}).map(([name, value]) => [name, expand(value)])),
    proxy: provider.proxy && expand(provider.proxy),
    secrets,
  };
}
