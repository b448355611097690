// From a model's name to the provider that serves it.
import { badInput } from '../base/errors.ts';
import type { JsonObject } from '../base/json.ts';
import { didYouMean } from '../base/suggest.ts';
import { quoted } from '../base/words.ts';
import { isLoopback, isVendorAddress, KINDS, type Protocol } from './kinds.ts';
import { mergeParams } from './params.ts';
import { type ModelChoice, PROVIDER_KINDS, type ProviderKind, type ProviderSettings } from './settings.ts';

export interface RouteProvider extends ProviderSettings {
  /**
   * Only the model's name suggested this kind, and the address is not that company's.
   * The server is spoken to in the company's protocol, but gets neither its key nor its prices.
   */
  thirdParty?: boolean;
}

export interface Route {
  provider: RouteProvider;
  protocol: Protocol;
  /** As the user named it. */
  model: string;
  /** As the provider is told it. */
  wireModel: string;
  params: JsonObject;
  /** What a prompt version hashes: the params as release 0.1.0 merged them, at the top level only. */
  versionedParams: JsonObject;
}

/** What a run records: "provider/model". */
export const labelOf = ({ provider, model }: Route): string =>
  model.startsWith(`${provider.id}/`) ? model : `${provider.id}/${model}`;

type NameRules = [RegExp, ProviderKind][];

const LOCAL_PREFIX = /^(ollama|local|lmstudio|llamacpp|vllm)\//;
export const OPEN_GPT = /^gpt-oss/;

const FAMILIES: NameRules = [
  [/^claude-/, 'anthropic'],
  [/^(gpt-|o\d(-|$)|chatgpt|text-embedding-(3|ada))/, 'openai'],
  [/^gemini-/, 'gemini'],
  [/^mock(:|$)/, 'mock'],
  [/^(llama|qwen|mistral|mixtral|phi|gemma|deepseek)/i, 'local'],
  [/\//, 'litellm'],
];

/** The prefix is not part of the model's name. OpenRouter's own "openrouter/auto" keeps it. */
const CLOUD_PREFIXES: NameRules = [
  [/^azure\//, 'azure'],
  [/^bedrock\//, 'bedrock'],
  [/^vertex(_ai)?\//, 'vertex'],
  [/^openrouter\/(?=.+\/)/, 'openrouter'],
];

/** These apply only where no server is configured for a name's family, so they never take a model away from one. */
const FALLBACKS: NameRules = [
  ...CLOUD_PREFIXES,
  [/^openrouter\//, 'openrouter'],
  [/^(ft:|codex-)/, 'openai'],
  [
    /^(arn:aws[\w-]*:bedrock:|([a-z-]+\.)?(anthropic|amazon|meta|cohere|openai)\.|(us|eu|apac|global)\.\w+\.)/,
    'bedrock',
  ],
  [/^gpt-oss|^hf\.co\/|^[\w.-]+:[\w.-]+$|^(nomic|mxbai)-embed/, 'ollama'],
];

const kindByName = (rules: NameRules, model: string): ProviderKind | undefined =>
  rules.find(([pattern]) => pattern.test(model))?.[1];

const profileFor = (kind: string | undefined, providers: ProviderSettings[]): ProviderSettings | undefined =>
  providers.find((provider) => provider.id === kind) ?? providers.find((provider) => provider.kind === kind);

function guessKind(model: string, address: string | undefined, providers: ProviderSettings[]): string | undefined {
  const family = LOCAL_PREFIX.exec(model)?.[1] ?? kindByName(FAMILIES, model);
  if (address) {
    if (family && family !== 'local') return family;
    // Open models are sold too, so only an address on this machine means that calls are free.
    return isLoopback(address) ? 'local' : 'openai_compatible';
  }
  const server = profileFor(family, providers)?.base_url;
  const unserved =
    family === undefined ||
    (family === 'litellm' && !server) ||
    // OpenAI does not serve its open models.
    (OPEN_GPT.test(model) && isVendorAddress('openai', server) && !process.env.OPENAI_BASE_URL);
  const kind = (unserved && kindByName(FALLBACKS, model)) || family;
  const onlyLocal = !profileFor('ollama', providers) && profileFor('local', providers);
  return unserved && kind === 'ollama' && onlyLocal ? 'local' : kind;
}

function providerFor(choice: ModelChoice, providers: ProviderSettings[]): ProviderSettings {
  const { model, provider: id } = choice;
  const name = id ?? guessKind(model, choice.api_base ?? choice.base_url, providers);
  const profile = id ? providers.find((provider) => provider.id === id) : profileFor(name, providers);
  if (profile) return profile;
  const kind = PROVIDER_KINDS.find((known) => known === name);
  if (kind) return { id: kind, kind };
  const usual = ['openai', 'anthropic', 'gemini', 'azure', 'bedrock', 'vertex', 'openrouter', 'ollama', 'mock'];
  const known = [...providers.map((provider) => provider.id), ...usual];
  const advice = (id && didYouMean(id, known)) || ` Name one of: ${known.join(', ')}.`;
  throw badInput(
    id ? `There is no provider ${quoted(id)}.${advice}` : `The model ${quoted(model)} needs a provider.${advice}`,
  );
}

/** Deployment names repeat between Azure resources, so the address must be known here, where cache keys can see it. */
function defaultAddress(kind: ProviderKind): string | undefined {
  if (kind !== 'azure') return KINDS[kind].baseUrl;
  const { AZURE_OPENAI_ENDPOINT: endpoint, AZURE_RESOURCE_NAME: resource } = process.env;
  const address = endpoint?.trim() || (resource && `https://${resource.trim()}.openai.azure.com`);
  return address && URL.canParse(address) ? address : undefined;
}

function withoutPrefix(model: string, kind: ProviderKind): string {
  const prefix = KINDS[kind].free ? LOCAL_PREFIX : CLOUD_PREFIXES.find(([, cloud]) => cloud === kind)?.[0];
  return prefix ? model.replace(prefix, '') : model;
}

export function routeOf(choice: ModelChoice, providers: ProviderSettings[] = []): Route {
  const { model, api, api_key_env, api_base, base_url = api_base } = choice;
  const profile = providerFor(choice, providers);
  const { protocol, keys } = KINDS[profile.kind];
  const guessed = choice.providerGuessed ?? choice.provider === undefined;
  const elsewhere = base_url !== undefined && URL.parse(profile.base_url ?? '')?.origin !== new URL(base_url).origin;
  const thirdParty =
    guessed && elsewhere && keys && !isVendorAddress(profile.kind, base_url) && !keys.includes(api_key_env ?? '');
  // A block's key and headers are for its own server, and this model only happens to be of its kind.
  const borrowed = guessed && elsewhere && profile.base_url !== undefined;
  const noKey = { api_key: undefined, api_key_ref: undefined, api_key_env: undefined };
  const provider: RouteProvider = {
    ...profile,
    base_url: base_url ?? profile.base_url ?? defaultAddress(profile.kind),
    ...(api && { api }),
    ...((thirdParty || borrowed) && { ...noKey, headers: undefined }),
    ...(thirdParty && { thirdParty: true }),
    ...(api_key_env && { ...noKey, api_key_env }),
  };
  if (protocol === 'compatible' && !provider.base_url) {
    throw badInput(
      `The provider ${quoted(provider.id)}, which serves ${quoted(model)}, needs a base_url under providers.`,
    );
  }
  const wireModel = `${provider.model_prefix ?? ''}${withoutPrefix(model, profile.kind)}`;
  const params = mergeParams(profile.params, choice.params);
  return { provider, protocol, model, wireModel, params, versionedParams: { ...profile.params, ...choice.params } };
}
