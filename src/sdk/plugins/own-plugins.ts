// The caller's own plugins, when the server is another process. This folder is loaded only if there are any.
import { ExpectedError, orRefusal } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { BY_EVAL_TYPE, type TypedItem } from '../../evaluation/by-eval-type.ts';
import { pinEvaluator } from '../../evaluation/evaluators.ts';
import { checkKeys, checkPriced, type Pin, pluginsOf } from '../../evaluation/pin.ts';
import { openRuntime, type RuntimeSettings } from '../../server/runtime.ts';
import type { Api } from '../api.ts';
import { badInput } from '../errors.ts';
import { graphql } from '../graphql.ts';
import type { MetricPlan, Spending } from '../metrics.ts';
import { notice } from '../notice.ts';

const LocalKinds = graphql(
  `query LocalKinds($plugins: [CallerPluginInput!]!) { kindsToRunLocally(plugins: $plugins) }`,
);
const TypedItems = graphql(
  `query TypedItems($id: ID!) { node(id: $id) { __typename ... on Experiment { typedItems } } }`,
);

export type Evaluator = MetricPlan['evaluators'][number];

export interface PinnedMetric {
  name: string;
  threshold: number | null;
  pin: Pin & { scope: 'ITEM' | 'RUN' };
}

export type OwnRuntime = Awaited<ReturnType<typeof openRuntime>>;

export async function openOwnRuntime(settings: RuntimeSettings): Promise<OwnRuntime> {
  const runtime = await openRuntime(settings).catch((error: unknown) => {
    throw error instanceof ExpectedError ? badInput(error.message) : error;
  });
  runtime.models.onWarning = (message) => notice(`warning: ${message}`);
  return runtime;
}

/** The plugins as they are at one moment. A declared file may be edited, or the server upgraded, while a client is open. */
export class OwnPlugins {
  readonly runtime: OwnRuntime;
  readonly loaded: { kind: string; sourceHash: string }[];
  /** Those that the server lacks, or has other code for. */
  readonly localKinds: string[];
  /** Those that compute figures from a whole experiment. */
  readonly runKinds: string[];
  readonly #api: Api;

  static async read(api: Api, runtime: OwnRuntime): Promise<OwnPlugins> {
    const { plugins, problems } = await runtime.plugins.catalog();
    // The server may have an older plugin of that kind, which must not score in its place.
    if (problems.length > 0)
      throw badInput(problems.map(({ file, message }) => `${file} did not load: ${message}`).join('\n'));
    const own = plugins.filter(({ builtIn }) => !builtIn);
    const loaded = own.map(({ kind, sourceHash }) => ({ kind, sourceHash }));
    const { kindsToRunLocally: localKinds } = await api.request(LocalKinds, { plugins: loaded });
    const runKinds = own.filter(({ scope }) => scope === 'RUN').map(({ kind }) => kind);
    return new OwnPlugins(api, { runtime, loaded, localKinds, runKinds });
  }

  private constructor(api: Api, found: Pick<OwnPlugins, 'runtime' | 'loaded' | 'localKinds' | 'runKinds'>) {
    this.#api = api;
    this.runtime = found.runtime;
    this.loaded = found.loaded;
    this.localKinds = found.localKinds;
    this.runKinds = found.runKinds;
  }

  /** The lower of the caller's cap and the one in its config file. */
  capOf({ maxCostUsd }: Spending): number | undefined {
    const caps = [maxCostUsd, this.runtime.rules.maxRunUsd].filter((cap) => cap !== undefined);
    return caps.length > 0 ? Math.min(...caps) : undefined;
  }

  /** Throws unless this process can run it. `by_eval_type` depends on the experiment's items. */
  async pin(
    { name, kind, config, threshold }: Evaluator,
    spending: Spending,
    experimentId?: string,
  ): Promise<PinnedMetric> {
    const { runtime } = this;
    const readItems = async (): Promise<TypedItem[]> => {
      if (kind !== BY_EVAL_TYPE || experimentId === undefined) return [{}];
      const { node } = await this.#api.request(TypedItems, { id: experimentId });
      return node?.__typename === 'Experiment' ? (node.typedItems as TypedItem[]) : [];
    };
    const pin = await orRefusal(async () => {
      const pinned = await pinEvaluator(runtime, kind, (config ?? {}) as JsonObject, readItems);
      checkKeys(runtime, pluginsOf(pinned));
      if (this.capOf(spending) !== undefined) await checkPriced(runtime, pinned, name);
      return pinned;
    });
    if (!(pin instanceof ExpectedError)) return { name, threshold, pin };
    throw badInput(
      `The evaluator ${quoted(name)} runs here, since the server does not have this code, and it cannot. ${pin.message}`,
    );
  }
}
