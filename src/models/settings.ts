// The blocks of a config file that say how to reach models. The server's file and an arena's share them.
import { z } from 'zod';

export const PROVIDER_KINDS = [
  'openai',
  'anthropic',
  'gemini',
  'google',
  'azure',
  'bedrock',
  'vertex',
  'openrouter',
  'openai_compatible',
  'litellm',
  'local',
  'ollama',
  'lmstudio',
  'vllm',
  'llamacpp',
  'mock',
] as const;
export type ProviderKind = (typeof PROVIDER_KINDS)[number];

export const ENV_REFERENCE = /\$\{env:(\w+)\}/g;

const positive = z.number().positive();
export const freeForm = z.record(z.string(), z.json());

// These messages never repeat the value, which may be a secret.
const keyReference = z.custom<string>((value) => typeof value === 'string' && /^\$\{env:\w+\}$/.test(value), {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it shows the spelling of a reference
  error: 'must name a variable, as in "${env:MY_API_KEY}". A key itself does not belong in a file.',
});
const variableName = z.custom<string>((value) => typeof value === 'string' && /^[A-Z_][A-Z\d_]*$/i.test(value), {
  error: 'must be the name of a variable, as in MY_API_KEY.',
});
export const httpUrl = z.custom<string>(
  (value) => {
    const url = typeof value === 'string' ? URL.parse(value) : null;
    return Boolean(url && /^https?:$/.test(url.protocol) && !url.username && !url.password);
  },
  { error: 'must be a URL such as http://127.0.0.1:11434/v1, with no user or password in it.' },
);

/** Which of OpenAI's two APIs to call. */
const api = z.enum(['chat', 'responses']).optional();
/** It becomes part of a host's name or a path. */
const cloudName = z
  .string()
  .regex(/^[\w.:-]+$/, 'must be a name such as us-east-1 or my-project.')
  .optional();

export const providerBlock = z.strictObject({
  id: z.string().min(1),
  kind: z.enum(PROVIDER_KINDS),
  base_url: httpUrl.optional(),
  api_key: keyReference.optional(),
  api_key_ref: keyReference.optional(),
  api_key_env: variableName.optional(),
  headers: z.record(z.string(), z.string()).optional(),
  timeout_s: positive.max(3_600).optional(),
  verify_tls: z.union([z.boolean(), z.string()]).optional(),
  proxy: z.string().optional(),
  model_prefix: z.string().optional(),
  api,
  api_version: z.string().min(1).optional(),
  region: cloudName,
  project: cloudName,
  structured_output: z.boolean().optional(),
  rate_limit: z
    .strictObject({
      rpm: positive.optional(),
      tpm: positive.optional(),
      concurrency: z.int().min(1).max(1_024).optional(),
      burst: z.int().min(1).optional(),
    })
    .optional(),
  retry: z
    .strictObject({
      attempts: z.int().min(1).max(20).optional(),
      backoff_s: z.number().min(0).optional(),
      jitter: z.boolean().optional(),
      respect_retry_after: z.boolean().optional(),
    })
    .optional(),
  params: freeForm.optional(),
});

export const providersBlock = z.array(providerBlock).superRefine((providers, context) => {
  for (const [at, { id }] of providers.entries()) {
    if (providers.findIndex((other) => other.id === id) === at) continue;
    context.addIssue({ code: 'custom', path: [at, 'id'], message: 'is used by another provider.' });
  }
});

/** What names a model and says where it is. */
export const routeFields = {
  provider: z.string().min(1).optional(),
  params: freeForm.optional(),
  api_key_env: variableName.optional(),
  api_base: httpUrl.optional(),
  base_url: httpUrl.optional(),
  api,
};

export const modelBlock = z.strictObject({ model: z.string().min(1), ...routeFields });

export const judgeBlock = modelBlock.extend({
  system: z.string().optional(),
  // A null leaves the parameter out of requests.
  max_tokens: z.int().min(1).nullish(),
  temperature: z.number().min(0).nullish(),
  structured_output: z.boolean().optional(),
});

const rate = z.number().min(0).optional();
const size = z.int().min(1).optional();

export const cardBlock = z
  .strictObject({
    provider: z.string().optional(),
    display_name: z.string().optional(),
    input_usd_per_mtok: rate,
    output_usd_per_mtok: rate,
    cache_read_usd_per_mtok: rate,
    cache_write_usd_per_mtok: rate,
    context_tokens: size,
    max_output_tokens: size,
    features: z.array(z.string()).optional(),
    privacy: z.union([z.array(z.string()), z.record(z.string(), z.boolean())]).optional(),
    notes: z.string().optional(),
    as_of: z.string().optional(),
    input: rate,
    output: rate,
    context: size,
    context_window: size,
    max_output: size,
  })
  .transform(({ input, output, context, context_window, max_output, ...card }) => {
    const short = {
      input_usd_per_mtok: input,
      output_usd_per_mtok: output,
      context_tokens: context ?? context_window,
      max_output_tokens: max_output,
    };
    return {
      ...Object.fromEntries(Object.entries(short).filter(([, value]) => value !== undefined)),
      ...card,
    } as typeof card;
  });

export const cardsBlock = z.record(z.string(), cardBlock);

export const pricingBlock = z.preprocess(
  (value) => (typeof value === 'string' ? { path: value } : value),
  z.strictObject({ path: z.string().optional(), models: cardsBlock.optional() }),
);

export type ProviderSettings = z.output<typeof providerBlock>;
export type ModelChoice = z.output<typeof modelBlock> & {
  /** `provider` was inferred from a model's name, and the user did not write it. */
  providerGuessed?: boolean;
};
export type JudgeSettings = z.output<typeof judgeBlock>;
export type Card = z.output<typeof cardBlock>;

export interface ModelSettings {
  providers?: ProviderSettings[];
  judge?: JudgeSettings;
  embedding?: ModelChoice;
  /** By model name. */
  cards?: Record<string, Card>;
}
