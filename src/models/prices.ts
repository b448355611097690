import type { calcPrice } from '@pydantic/genai-prices';
import type { TokenUsage } from './calls.ts';
import { isLoopback, KINDS } from './kinds.ts';
import { OPEN_GPT, type Route } from './routes.ts';
import type { Card } from './settings.ts';

/** A model, with what is known of who served it. */
export interface PricedModel {
  model: string;
  /** As the price table names providers. */
  vendor?: string;
  /** Where the vendor is not known: a reseller's prices are not the maker's. */
  baseUrl?: string;
  free?: boolean;
}

export function pricedModelOf({ model, provider: { kind, base_url, thirdParty } }: Route): PricedModel {
  const vendor = thirdParty ? undefined : KINDS[kind].vendor;
  return {
    model,
    vendor,
    baseUrl: vendor || kind === 'litellm' ? undefined : base_url,
    free: KINDS[kind].free || Boolean(thirdParty && base_url && OPEN_GPT.test(model) && isLoopback(base_url)),
  };
}

/** The names under which a model may have a card, loosest first. */
function namesOf(model: string): string[] {
  const bare = model.replace(/^.*\//, '');
  const untagged = bare.replace(/[:@].*$/, '');
  return [...new Set([untagged.replace(/-(\d{8}|\d{4}-\d\d-\d\d)$/, ''), untagged, bare, model])];
}

/** The bundled table, under the operator's cards. It never goes to the network. */
export class Prices {
  readonly #calculate: typeof calcPrice;
  readonly #cards: Map<string, Card>;

  static async load(cards: Record<string, Card> = {}): Promise<Prices> {
    return new Prices((await import('@pydantic/genai-prices')).calcPrice, cards);
  }

  private constructor(calculate: typeof calcPrice, cards: Record<string, Card>) {
    this.#calculate = calculate;
    this.#cards = new Map(Object.entries(cards));
  }

  /** What the operator and the table say of a model, or nothing when neither knows it. */
  cardOf(priced: PricedModel): Card | undefined {
    const listed = this.#listed(priced, {});
    const layers = [
      priced.free && { input_usd_per_mtok: 0, output_usd_per_mtok: 0 },
      listed && {
        input_usd_per_mtok: baseRate(listed.model_price.input_mtok),
        output_usd_per_mtok: baseRate(listed.model_price.output_mtok),
        context_tokens: listed.model.context_window,
      },
      this.#ownCard(priced.model),
    ].filter(Boolean);
    return layers.length > 0 ? Object.assign({}, ...layers) : undefined;
  }

  /** Null when the price or the usage is not known. */
  costOf(priced: PricedModel, usage: TokenUsage): number | null {
    const { inputTokens, outputTokens, cacheReadTokens = 0, cacheWriteTokens = 0 } = usage;
    const own = this.#ownCard(priced.model) ?? {};
    const overridden = Object.keys(own).some((field) => field.endsWith('_per_mtok'));
    if (priced.free && !overridden) return 0;
    if (inputTokens === undefined || outputTokens === undefined) return null;
    // Some tracers count the input as Anthropic does, without the cached part.
    const cached = cacheReadTokens + cacheWriteTokens;
    const fresh = inputTokens >= cached ? inputTokens - cached : inputTokens;
    if (!overridden) {
      const counts = {
        input_tokens: fresh + cached,
        output_tokens: outputTokens,
        cache_read_tokens: cacheReadTokens,
        cache_write_tokens: cacheWriteTokens,
      };
      return this.#listed(priced, counts)?.total_price ?? null;
    }
    const { input_usd_per_mtok: input, output_usd_per_mtok: output = outputTokens === 0 ? 0 : undefined } =
      this.cardOf(priced) ?? {};
    if (input === undefined || output === undefined) return null;
    const { cache_read_usd_per_mtok: read = input, cache_write_usd_per_mtok: write = input } = own;
    return (fresh * input + cacheReadTokens * read + cacheWriteTokens * write + outputTokens * output) / 1e6;
  }

  /** The operator's own rates come first, then what the provider reported, then the table. */
  billedCost(priced: PricedModel, usage: TokenUsage, reportedUsd: number | undefined): number | null {
    const calculated = this.costOf(priced, usage);
    const hasOwnRates = Object.keys(this.#ownCard(priced.model) ?? {}).some((field) => field.endsWith('_per_mtok'));
    return (hasOwnRates ? calculated : null) ?? reportedUsd ?? calculated;
  }

  #ownCard(model: string): Card | undefined {
    if (this.#cards.size === 0) return undefined;
    const cards = namesOf(model).flatMap((name) => this.#cards.get(name) ?? []);
    return cards.length > 0 ? Object.assign({}, ...cards) : undefined;
  }

  #listed({ model, vendor, baseUrl, free }: PricedModel, counts: Record<string, number>): ReturnType<typeof calcPrice> {
    if (free) return null;
    const where = { providerId: vendor, providerApiUrl: baseUrl };
    const [, prefix, name] = /^([^/]+)\/(.+)$/.exec(model) ?? [];
    const prefixed = () => (name && !baseUrl ? this.#calculate(counts, name, { providerId: vendor ?? prefix }) : null);
    return this.#calculate(counts, model, where) ?? prefixed();
  }
}

const baseRate = (rate: number | { base: number } | undefined): number | undefined =>
  typeof rate === 'object' ? rate.base : rate;
