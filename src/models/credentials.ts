import { badInput } from '../base/errors.ts';
import { quoted } from '../base/words.ts';
import { isVendorAddress, KINDS } from './kinds.ts';
import type { RouteProvider } from './routes.ts';
import { ENV_REFERENCE } from './settings.ts';

export interface Credentials {
  apiKey?: string;
  headers: Record<string, string>;
  proxy?: string;
  region?: string;
  project?: string;
  /** Every value that came from the environment, to be struck from messages. */
  secrets: string[];
}

const firstSet = (names: string[]): string | undefined => names.find((name) => process.env[name]?.trim());
const firstValue = (...names: string[]): string | undefined => process.env[firstSet(names) ?? '']?.trim();

export const hasAuthorization = (headers: Record<string, string> = {}): boolean =>
  Object.keys(headers).some((name) => /^(authorization|api-key)$/i.test(name));

/** The variable that holds the key of a provider whose settings name none. */
function usualKeyVariable({ kind, base_url, headers, thirdParty }: RouteProvider): string | undefined {
  const { keys = [], keyOptional } = KINDS[kind];
  if (thirdParty) return undefined;
  // A gateway may add the key itself, and Azure also takes a token in a header.
  const required = kind === 'azure' ? !hasAuthorization(headers) : !keyOptional && isVendorAddress(kind, base_url);
  return firstSet(keys) ?? (required ? keys[0] : undefined);
}

/** Where a cloud serves the model. Throws `badInput` that says what to set. */
function cloudLocation(provider: RouteProvider, apiKey: string | undefined): Pick<Credentials, 'region' | 'project'> {
  const missing = (what: string): Error => badInput(`The provider ${quoted(provider.id)} needs ${what}.`);
  if (provider.kind === 'azure' && !provider.base_url)
    throw missing('a base_url, or the variable AZURE_OPENAI_ENDPOINT, as in https://NAME.openai.azure.com');
  if (provider.kind === 'bedrock') {
    const region = provider.region ?? firstValue('AWS_REGION', 'AWS_DEFAULT_REGION');
    if (!region) throw missing('a region, or the variable AWS_REGION');
    return { region };
  }
  if (provider.kind !== 'vertex') return {};
  const project = provider.project ?? firstValue('GOOGLE_VERTEX_PROJECT', 'GOOGLE_CLOUD_PROJECT');
  if (!project && !apiKey) throw missing('a project, or the variable GOOGLE_CLOUD_PROJECT');
  return {
    project,
    region: provider.region ?? firstValue('GOOGLE_VERTEX_LOCATION', 'GOOGLE_CLOUD_LOCATION') ?? 'global',
  };
}

/** Reads a provider's secrets from the environment. Throws `badInput` that names a variable which is not set. */
export function credentialsOf(provider: RouteProvider): Credentials {
  const secrets: string[] = [];
  const read = (name: string): string => {
    const value = process.env[name]?.trim();
    if (!value) throw badInput(`The provider ${quoted(provider.id)} needs the variable ${name}, which is not set.`);
    if (/[^\x20-\x7e]/.test(value)) throw badInput(`The variable ${name} holds a character that no key has.`);
    secrets.push(value);
    return value;
  };
  const expand = (text: string): string => text.replace(ENV_REFERENCE, (_, name: string) => read(name));
  const reference = provider.api_key ?? provider.api_key_ref;
  const variable = provider.api_key_env ?? usualKeyVariable(provider);
  const apiKey = reference ? expand(reference) : variable && read(variable);
  return {
    apiKey,
    headers: Object.fromEntries(Object.entries(provider.headers ?? {}).map(([name, value]) => [name, expand(value)])),
    proxy: provider.proxy && expand(provider.proxy),
    ...cloudLocation(provider, apiKey),
    secrets,
  };
}

/** What to set when a server refuses a request that carried no key. */
export function missingKeyAdvice({ kind, thirdParty }: RouteProvider, { apiKey, headers }: Credentials): string {
  const { keys = [], keyOptional } = KINDS[kind];
  if (apiKey || keyOptional || Object.keys(headers).length > 0) return '';
  return thirdParty
    ? ` ${keys[0]} is not sent to a custom base_url unless you say so. Add "api_key_env: ${keys[0]}" beside base_url, or name the variable that holds this server's own key.`
    : ' No key was sent. Name the variable that holds one with "api_key_env".';
}

/** A provider block that names a company's kind and another address sends the company's key there, perhaps unawares. */
export function impliedKeyWarning(provider: RouteProvider): string | undefined {
  const { id, kind, base_url, api_key, api_key_ref, api_key_env } = provider;
  if (!base_url || !KINDS[kind].hosts || isVendorAddress(kind, base_url)) return undefined;
  const variable = (api_key ?? api_key_ref ?? api_key_env) ? undefined : usualKeyVariable(provider);
  return (
    variable &&
    `The provider ${quoted(id)} sends ${variable} to ${new URL(base_url).host}, because its kind is ${kind}. Add "api_key_env: ${variable}" if you mean that. Otherwise name that server's own key, or use the kind openai_compatible.`
  );
}
