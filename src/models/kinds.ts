// What each kind of provider speaks, where it is, and which variables hold its key.
import type { ProviderKind } from './settings.ts';

export type Protocol = 'openai' | 'azure' | 'anthropic' | 'gemini' | 'vertex' | 'bedrock' | 'compatible' | 'mock';

interface KindDefaults {
  protocol: Protocol;
  baseUrl?: string;
  /** The variables that may hold its key. */
  keys?: string[];
  /** It can sign in with the machine's cloud credentials instead of a key. */
  keyOptional?: boolean;
  /** The company's own hosts, which may always be sent its key. */
  hosts?: RegExp;
  /** Its name in the price table. */
  vendor?: string;
  /** It runs on the user's own machines, so calls cost nothing. */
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
  hosts: /^generativelanguage\.googleapis\.com$/,
  vendor: 'google',
};

export const KINDS: Record<ProviderKind, KindDefaults> = {
  openai: { protocol: 'openai', keys: ['OPENAI_API_KEY'], hosts: /^(\w+\.)?api\.openai\.com$/, vendor: 'openai' },
  anthropic: {
    protocol: 'anthropic',
    keys: ['ANTHROPIC_API_KEY'],
    hosts: /^api\.anthropic\.com$/,
    vendor: 'anthropic',
  },
  gemini: GEMINI,
  google: GEMINI,
  azure: { protocol: 'azure', keys: ['AZURE_OPENAI_API_KEY', 'AZURE_API_KEY'], vendor: 'azure' },
  bedrock: { protocol: 'bedrock', keys: ['AWS_BEARER_TOKEN_BEDROCK'], keyOptional: true, vendor: 'aws' },
  vertex: { protocol: 'vertex', keys: ['GOOGLE_VERTEX_API_KEY'], keyOptional: true, vendor: 'google' },
  openrouter: {
    protocol: 'compatible',
    baseUrl: 'https://openrouter.ai/api/v1',
    keys: ['OPENROUTER_API_KEY'],
    hosts: /^(\w+\.)?openrouter\.ai$/,
    vendor: 'openrouter',
  },
  openai_compatible: { protocol: 'compatible' },
  litellm: { protocol: 'compatible' },
  local: local(11434),
  ollama: local(11434),
  lmstudio: local(1234),
  vllm: local(8000),
  llamacpp: local(8080),
  mock: { protocol: 'mock', free: true },
};

export const isLoopback = (url: string): boolean => /^(localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname);

/** Whether this address is the company's own. A provider without an address goes to the company. */
export const isVendorAddress = (kind: ProviderKind, url: string | undefined): boolean =>
  url === undefined || Boolean(KINDS[kind].hosts?.test(new URL(url).hostname));
