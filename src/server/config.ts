// Reads evalgraph.yaml, which holds the settings that only the operator may change. docs/models.md describes it.

import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { badInput, ExpectedError } from '../base/errors.ts';
import type { Path } from '../base/shape.ts';
import { readYamlFile } from '../formats/local-file.ts';
import { checkDocument, placesIn } from '../formats/yaml/settings.ts';
import type { Rules } from '../graphql/context.ts';
import { withModel } from '../models/judging/judge-models.ts';
import { loadCards } from '../models/price-file.ts';
import { routeOf } from '../models/routes.ts';
import { judgeBlock, type ModelSettings, modelBlock, pricingBlock, providersBlock } from '../models/settings.ts';
import type { PluginSource } from '../plugin-host/host.ts';
import { pluginsBlock, sourcesOf } from './plugin-settings.ts';
import { signInBlock } from './sign-in-settings.ts';

const orName = <Block extends z.ZodType>(block: Block) =>
  z.preprocess((value) => (typeof value === 'string' ? { model: value } : value), block);

const schema = z.preprocess(
  (value) => value ?? {},
  z.strictObject({
    providers: providersBlock.optional(),
    judge: orName(judgeBlock).optional(),
    embedding: orName(modelBlock).optional(),
    pricing: pricingBlock.optional(),
    budgets: z
      .strictObject({ max_run_usd: z.number().min(0).optional(), max_live_usd_per_day: z.number().min(0).optional() })
      .optional(),
    code_exec: z.strictObject({ enabled: z.boolean() }).optional(),
    traces: z.strictObject({ retention_days: z.number().positive().max(36_500).optional() }).optional(),
    webhooks: z
      .strictObject({
        allowed_hosts: z.array(
          z
            .string()
            .regex(
              /^[^/*\s]+$/,
              'must be a host, with its port unless that is the usual one, as in ci.example.com:8443.',
            ),
        ),
        timeout_s: z.number().positive().max(300).optional(),
      })
      .optional(),
    sign_in: signInBlock.optional(),
    plugins: pluginsBlock,
  }),
);

export interface Config {
  models: ModelSettings;
  rules: Rules;
  pluginSources: PluginSource[];
}

export async function loadConfig(file: string | undefined, judge: string | undefined): Promise<Config> {
  const document = file === undefined ? { value: null, lineOf: () => undefined } : await readYamlFile(file);
  const name = file ?? '';
  const folder = dirname(file ?? '.');
  const config = checkDocument(schema, document, name);
  const providers = config.providers?.map(({ verify_tls, ...provider }) => ({
    ...provider,
    verify_tls: typeof verify_tls === 'string' ? resolve(folder, verify_tls) : verify_tls,
  }));
  const models: ModelSettings = {
    providers,
    judge: config.judge,
    embedding: config.embedding,
    cards: await loadCards(config.pricing, folder),
  };
  for (const block of ['judge', 'embedding'] as const) {
    const place = (path: Path): string => (block === 'judge' && judge ? '--judge' : placesIn(document, name)(path));
    try {
      if (block === 'judge' && judge) models.judge = withModel(models.judge, { model: judge }, providers);
      if (models[block]) routeOf(models[block], providers);
    } catch (error) {
      throw error instanceof ExpectedError ? badInput(`${place([block])}: ${error.message}`) : error;
    }
  }
  return {
    models,
    rules: {
      maxRunUsd: config.budgets?.max_run_usd,
      maxLiveUsdPerDay: config.budgets?.max_live_usd_per_day,
      allowExec: config.code_exec?.enabled ?? false,
      webhooks: config.webhooks,
      signIn: config.sign_in,
      traceRetentionDays: config.traces?.retention_days,
    },
    pluginSources: sourcesOf(config.plugins, folder),
  };
}
