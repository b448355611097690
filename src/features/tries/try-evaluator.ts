// Gives one evaluator's verdict on one subject, through the evaluation core, and stores no result.
import { badInput } from '../../base/errors.ts';
import type { JsonObject } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import { evaluate } from '../../evaluation/evaluate.ts';
import { pinEvaluator, readyEvaluator } from '../../evaluation/evaluators.ts';
import { isPairwise } from '../../evaluation/pairwise.ts';
import { checkPriced, pluginsOf } from '../../evaluation/pin.ts';
import { configWarnings } from '../../evaluation/warnings.ts';
import type { Services } from '../../graphql/context.ts';
import { addSpending, Budget, noSpending, type Spending } from '../../models/judging/budget.ts';
import { responseCache } from '../../models/judging/cache.ts';
import { storedResponses } from '../../models/judging/stored-responses.ts';
import type { Result } from '../../plugin-host/types.ts';
import { withoutTrustedKeys } from '../live/evaluate.ts';
import { capOf } from '../scoring/start-scoring.ts';
import { subjectOfTarget, type Target } from './subjects.ts';

export interface TryRequest {
  /** Without one, nothing is cached. */
  projectId?: number;
  kind: string;
  config: JsonObject;
  threshold: number | null;
  target: Target;
  maxCostUsd?: number | null;
  bypassCache?: boolean | null;
}

export interface Tried {
  result: Result;
  kind: string;
  version: string;
  sourceHash: string;
  config: JsonObject;
  judgeModel: string | null;
  warnings: string[];
  spending: Spending;
}

export async function tryEvaluator(shared: Services, request: TryRequest, signal?: AbortSignal): Promise<Tried> {
  const { projectId, kind, threshold, target } = request;
  const { db } = shared;
  const services = projectId === undefined ? shared : { ...shared, plugins: shared.plugins.forProject(projectId) };
  const cap = capOf(services, request);
  // An unknown kind or a wrong config is reported as it would be anywhere else.
  await services.plugins.resolveConfig(kind, request.config);
  const { plugins } = await services.plugins.catalog();
  const plugin = plugins.find((known) => known.kind === kind);
  if (plugin?.scope === 'RUN')
    throw badInput(`${quoted(kind)} sums up a whole experiment, so it cannot be tried on one sample.`);

  const subject = await subjectOfTarget(services, projectId, target, plugin !== undefined && isPairwise(plugin));
  const { evalType, metadata } = subject.sample;
  // The sender of a trace writes its metadata, which must not choose how it is scored.
  const items = 'trace' in target ? [{}] : [{ evalType, metadata }];
  const pin = await pinEvaluator(services, kind, request.config, async () => items);
  const subjects = 'trace' in target ? withoutTrustedKeys([subject], plugins, pin) : [subject];
  if (cap !== undefined) await checkPriced(services, pin, kind);

  const spending = noSpending();
  const account = async (more: Spending): Promise<Spending> => {
    addSpending(spending, more);
    return spending;
  };
  const explain = (): string => `The spend cap of $${cap} was reached.`;
  const budget = new Budget(account, cap === undefined ? undefined : { usd: cap, explain });
  const freshSince = request.bypassCache ? new Date() : undefined;
  const cache = projectId === undefined ? undefined : responseCache(storedResponses(db, projectId, freshSince));
  const evaluator = readyEvaluator(services, pin, { threshold, budget, cache });
  const [outcome] = (await evaluate([evaluator], subjects, signal).finally(() => budget.store())).flat();
  if (!outcome) throw new Error('The evaluation core gave no result.');

  return {
    result: outcome.status === 'HALTED' ? { status: 'ERROR', explanation: outcome.explanation } : outcome,
    kind,
    version: pin.pluginVersion,
    sourceHash: pin.sourceHash,
    config: pin.config,
    judgeModel: pluginsOf(pin).find(({ judgeModel }) => judgeModel)?.judgeModel ?? null,
    warnings: await configWarnings(services.plugins, pin),
    spending,
  };
}
