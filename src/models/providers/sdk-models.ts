// The AI SDK's model for a route. Each provider's package is imported on first use, since they are slow to load.
import type { EmbeddingModel, LanguageModel } from 'ai';
import { contentHash } from '../../base/content-hash.ts';
import type { JsonObject } from '../../base/json.ts';
import { type Credentials, hasAuthorization } from '../credentials.ts';
import { ModelError, subjectOf } from '../failures.ts';
import { applyParams } from '../params.ts';
import type { Route } from '../routes.ts';
import { type EditBody, providerFetch } from './http.ts';
import type { Api, TokenLimitName } from './support.ts';

// It would print to the console. A parameter that the SDK leaves out is reported with the reply instead.
globalThis.AI_SDK_LOG_WARNINGS = false;

export type SdkChatModel = Extract<LanguageModel, { specificationVersion: 'v3' }>;

interface SdkModels {
  chat(): SdkChatModel;
  embedding?(): EmbeddingModel;
}

interface Connection {
  baseURL: string | undefined;
  apiKey: string;
  headers: Record<string, string>;
  fetch: typeof globalThis.fetch;
}

type Connect = (route: Route, connection: Connection, credentials: Credentials, api: Api) => Promise<SdkModels>;

const openai: Connect = async ({ wireModel }, connection, _, api) => {
  const sdk = (await import('@ai-sdk/openai')).createOpenAI(connection);
  return {
    chat: () => (api === 'responses' ? sdk.responses(wireModel) : sdk.chat(wireModel)),
    embedding: () => sdk.embeddingModel(wireModel),
  };
};

const compatible: Connect = async (route, connection, credentials, api) => {
  if (api === 'responses') return openai(route, connection, credentials, api);
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  const baseURL = connection.baseURL ?? '';
  const sdk = createOpenAICompatible({ ...connection, baseURL, name: 'compatible', supportsStructuredOutputs: true });
  return { chat: () => sdk(route.wireModel), embedding: () => sdk.embeddingModel(route.wireModel) };
};

const anthropic: Connect = async ({ wireModel }, connection) => {
  const sdk = (await import('@ai-sdk/anthropic')).createAnthropic(connection);
  return { chat: () => sdk(wireModel) };
};

const gemini: Connect = async ({ wireModel }, connection) => {
  const sdk = (await import('@ai-sdk/google')).createGoogleGenerativeAI(connection);
  return { chat: () => sdk(wireModel), embedding: () => sdk.embeddingModel(wireModel) };
};

const azure: Connect = async ({ wireModel, provider: { api_version } }, connection, _, api) => {
  // Users copy the resource's endpoint or a deployment's whole URL, and both begin alike.
  const { origin, pathname } = new URL(connection.baseURL ?? '');
  const root = `${origin}${pathname.replace(/\/openai(\/.*)?$|\/$/, '')}/openai`;
  // A dated API version has a path for each deployment, but only for chat and embeddings.
  const dated = api_version !== undefined && /^\d/.test(api_version) && api !== 'responses';
  const address = dated
    ? { baseURL: root, apiVersion: api_version, useDeploymentBasedUrls: true }
    : { baseURL: `${root}/v1` };
  const sdk = (await import('@ai-sdk/azure')).createAzure({ ...connection, ...address });
  return {
    chat: () => (api === 'responses' ? sdk.responses(wireModel) : sdk.chat(wireModel)),
    embedding: () => sdk.embeddingModel(wireModel),
  };
};

/** AWS's usual chain: variables, profiles, single sign-on, then the role of the container or machine. */
const awsCredentials = async () => (await import('@aws-sdk/credential-provider-node')).defaultProvider();

const bedrock: Connect = async (route, connection, { region }) => {
  const { wireModel } = route;
  const { createAmazonBedrock } = await import('@ai-sdk/amazon-bedrock');
  const credentialProvider = connection.apiKey ? undefined : await awsCredentials();
  const sdk = createAmazonBedrock({ ...connection, region, credentialProvider });
  return { chat: () => sdk(wireModel), embedding: () => sdk.embeddingModel(wireModel) };
};

const vertex: Connect = async (route, connection, { region: location, project }) => {
  const { wireModel } = route;
  // The SDK looks for Google's default credentials even when a header holds a token, unless it is given a client.
  const noLookup = { authClient: { getAccessToken: async () => ({ token: '' }) } as never };
  const googleAuthOptions = hasAuthorization(connection.headers) ? noLookup : { projectId: project };
  const headers = Object.fromEntries(
    // The SDK's own header has this spelling, and only the same one replaces it.
    Object.entries(connection.headers).map(([name, value]) => [
      name.replace(/^authorization$/i, 'Authorization'),
      value,
    ]),
  );
  const options = { ...connection, headers, location, project, googleAuthOptions };
  if (wireModel.startsWith('claude')) {
    if (!project) throw new ModelError('setup', `${subjectOf(route)} needs a project, as Claude takes no API key.`);
    const sdk = (await import('@ai-sdk/google-vertex/anthropic')).createVertexAnthropic(options);
    return { chat: () => sdk(wireModel) };
  }
  const sdk = (await import('@ai-sdk/google-vertex')).createVertex(options);
  return { chat: () => sdk(wireModel), embedding: () => sdk.embeddingModel(wireModel) };
};

const CONNECT = { openai, compatible, anthropic, gemini, azure, bedrock, vertex };

/** `edit` changes each request's body after the SDK has written it. */
function connect(route: Route, credentials: Credentials, api: Api, edit: EditBody): Promise<SdkModels> {
  if (route.protocol === 'mock') throw new Error('The mock is not called through the SDK.');
  const connection = {
    baseURL: route.provider.base_url,
    // With no key at all, the SDK would read the company's usual variable by itself.
    apiKey: credentials.apiKey ?? '',
    headers: credentials.headers,
    // Bedrock's requests are signed before they get here, so their bodies cannot change.
    fetch: providerFetch(route, credentials, route.protocol === 'bedrock' ? undefined : edit),
  };
  return CONNECT[route.protocol](route, connection, credentials, api);
}

const MOST_MODELS_KEPT = 200;
const kept = new Map<string, Promise<unknown>>();

/** Making a model compiles schemas and may fetch a cloud token, which costs more than a call, so models are kept. */
function keep<Model>(identity: unknown[], make: () => Promise<Model>): Promise<Model> {
  // The SDK reads these two when it makes a model.
  const key = contentHash([identity, process.env.OPENAI_BASE_URL, process.env.ANTHROPIC_BASE_URL]);
  if (kept.size >= MOST_MODELS_KEPT) kept.clear();
  const model = (kept.get(key) as Promise<Model> | undefined) ?? make();
  kept.set(key, model);
  return model;
}

/** What is changed in the body that the SDK writes. */
export interface BodyChanges {
  params: JsonObject;
  tokenLimitName?: TokenLimitName;
}

function changeBody(body: JsonObject, { params, tokenLimitName }: BodyChanges): JsonObject {
  const { max_tokens, max_completion_tokens: limit = max_tokens, ...rest } = body;
  return applyParams(tokenLimitName && limit !== undefined ? { ...rest, [tokenLimitName]: limit } : body, params);
}

export const chatModel = (
  route: Route,
  credentials: Credentials,
  api: Api,
  changes: BodyChanges,
): Promise<SdkChatModel> =>
  keep(['chat', route, credentials, api, changes], async () =>
    (await connect(route, credentials, api, (body) => changeBody(body, changes))).chat(),
  );

export const embeddingModel = (route: Route, credentials: Credentials, params: JsonObject): Promise<EmbeddingModel> =>
  keep(['embedding', route, credentials], async () => {
    const model = (await connect(route, credentials, 'chat', (body) => applyParams(body, params))).embedding?.();
    if (!model) throw new ModelError('setup', `${subjectOf(route)} has no embedding models.`);
    return model;
  });
