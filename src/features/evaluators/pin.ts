// Fixes all that decides an evaluator's scores when work is planned, and holds the worker to it.
import { badInput, conflict } from '../../base/errors.ts';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { Services } from '../../graphql/context.ts';
import { chooseJudgeModels, type JudgeModels, type ModelRecord, recordOf } from '../../models/judging/judge-models.ts';

export type Runtime = Pick<Services, 'plugins' | 'models' | 'rules'>;

export interface Pin extends ModelRecord {
  pluginVersion: string;
  sourceHash: string;
  builtIn: boolean;
  config: JsonObject;
  uses: string[];
}

function panelOf({ models, rules }: Runtime, uses: string[], config: JsonObject): JudgeModels {
  if (uses.includes('exec') && !rules.allowExec) {
    throw badInput(
      'It runs the code in outputs, which is off. The operator can allow it with "code_exec: {enabled: true}" in evalgraph.yaml.',
    );
  }
  return chooseJudgeModels(models, uses, config);
}

/** Throws an `ExpectedError` that says why the evaluator cannot run. */
export async function pinEvaluator(
  runtime: Runtime,
  kind: string,
  given: JsonObject,
): Promise<Pin & { scope: 'ITEM' | 'RUN' }> {
  const { plugins, models } = runtime;
  const plugin = (await plugins.catalog()).plugins.find((candidate) => candidate.kind === kind);
  if (!plugin) throw badInput(`The plugin ${quoted(kind)} is not loaded.`);
  const { version, sourceHash, builtIn, scope } = plugin;
  const { config, uses } = await plugins.configure(kind, given);
  const record = recordOf(models, panelOf(runtime, uses, config), { version, config });
  return { pluginVersion: version, sourceHash, builtIn, scope, config, uses, ...record };
}

/** The models of a pinned evaluator. Throws an `ExpectedError` if this process would ask others. */
export function pinnedModels(
  runtime: Runtime,
  pin: ModelRecord & { pluginVersion: string | null; config: unknown; uses: string[] },
): JudgeModels {
  const { judgeModel, embeddingModel, promptVersion } = pin;
  const config = pin.config as JsonObject;
  const judgeModels = panelOf(runtime, pin.uses, config);
  const mine = recordOf(runtime.models, judgeModels, { version: pin.pluginVersion ?? '', config });
  if (canonicalJson(mine) === canonicalJson({ judgeModel, embeddingModel, promptVersion })) return judgeModels;
  throw conflict(
    `It began with ${judgeModel ?? embeddingModel}, and this process has another model or other settings for it. Give every process the same config, then score again.`,
  );
}
