// Arena's scorer names and defaults, as configs of the plugins.

import { badInput, ExpectedError, Problems } from '../../base/errors.ts';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { didYouMean } from '../../base/suggest.ts';
import type { ResponseCache } from '../../models/judging/cache.ts';
import { checkPriced, chooseJudgeModels, recordOf } from '../../models/judging/judge-models.ts';
import { type Budget, JudgingSession } from '../../models/judging/session.ts';
import type { Models } from '../../models/models.ts';
import { credentialsOf } from '../../models/routes.ts';
import type { Sample } from '../../plugin/index.ts';
import type { Evaluation, Halted, PluginHost, Result } from '../../plugin-host/types.ts';
import { type ArenaCase, paramsOf } from './cases.ts';

export type ScorerSettings = { default?: string | null; options?: Record<string, JsonObject> | null };

const PASS_MARK = 0.5;
const NEED_A_REFERENCE = ['exact_match', 'contains', 'regex', 'classification', 'numeric', 'json_match', 'semantic'];
const RUBRIC = 'The output answers the input correctly and completely, and agrees with the reference if there is one.';

const TRANSLATIONS = new Map<string, (options: JsonObject) => JsonObject>(
  Object.entries({
    exact_match: (options) => ({
      case_sensitive: false,
      strip_punctuation: true,
      collapse_whitespace: true,
      any_of: true,
      ...options,
    }),
    contains: (options) => ({ case_sensitive: false, mode: 'all', ...options }),
    regex: ({ case_sensitive, ...options }) => ({ ignore_case: !case_sensitive, ...options }),
    numeric: ({ tolerance, ...options }) => ({ ...(tolerance !== undefined && { abs_tol: tolerance }), ...options }),
    llm_judge: ({ threshold: _, ...options }) => ({ rubric: RUBRIC, ...options }),
    semantic({ embedding, ...options }) {
      if (embedding !== undefined)
        throw badInput('semantic takes no embedding function here. Name an embedding model as "model".');
      return options;
    },
  } satisfies Record<string, (options: JsonObject) => JsonObject>),
);

interface Scorer extends Evaluation {
  version: string;
  needsReference: boolean;
  passMark?: number;
  evidence: JsonObject;
}

interface Means {
  cache?: ResponseCache;
  /** A budget is to hold, so judges must have a price. */
  capped: boolean;
  plugins: PluginHost;
  /** Tells this arena's samples from others' in a plugin host that is shared. */
  runKey?: string;
  models: Models;
  allowExec: boolean;
  /** This is the process that will ask the judges, so it must have their keys. */
  checkKeys: boolean;
}

/** Gives each case the scorer that it asks for. */
export class Scorers {
  /** Set when play begins. */
  budget: Budget | undefined;
  readonly #known = new Map<string, Promise<Scorer>>();
  readonly #settings: ScorerSettings;
  readonly #means: Means;

  constructor(settings: ScorerSettings, means: Means) {
    this.#settings = settings;
    this.#means = means;
  }

  /** Reports each case that could not be scored, and gives what tells this way of scoring from another. */
  async check<Case extends ArenaCase>(
    cases: Iterable<Case> | AsyncIterable<Case>,
    placeOf: (testCase: Case) => string,
  ): Promise<JsonObject> {
    const [problems, reported, ways] = [new Problems(), new Set<string>(), new Map<string, JsonObject>()];
    for await (const testCase of cases) {
      try {
        const { kind, version, needsReference, evidence } = await this.#scorerOf(testCase);
        ways.set(kind, { version, options: this.#settings.options?.[kind] ?? {}, model: evidence.model ?? null });
        if (needsReference && testCase.expectedOutput === null)
          problems.add(placeOf(testCase), `it has no reference, which ${kind} needs.`);
      } catch (error) {
        if (!(error instanceof ExpectedError)) throw error;
        if (!reported.has(error.message)) problems.add(placeOf(testCase), error.message);
        reported.add(error.message);
      }
    }
    const kinds = (await this.#means.plugins.catalog()).plugins.map(({ kind }) => kind);
    for (const kind of Object.keys(this.#settings.options ?? {}))
      if (!kinds.includes(kind))
        problems.add("The scorers' options", `there is no scorer "${kind}".${didYouMean(kind, kinds)}`);
    problems.throwIfAny();
    return { default: this.#settings.default ?? 'exact_match', scorers: Object.fromEntries(ways) };
  }

  async score(testCase: ArenaCase, sample: Sample, signal: AbortSignal): Promise<Result | Halted> {
    const scorer = await this.#scorerOf(testCase);
    if (scorer.kind === 'manual')
      return { status: 'ERROR', explanation: 'It waits for a person to score it.', durationMs: 0 };
    const outcome = (await this.#means.plugins.evaluate([scorer], [sample], { signal }))[0]?.[0] as Result | Halted;
    if (outcome.status !== 'SCORED') return outcome;
    const passed =
      scorer.passMark === undefined ? (outcome.passed ?? outcome.score >= PASS_MARK) : outcome.score >= scorer.passMark;
    return { ...outcome, passed, metadata: { ...outcome.metadata, ...scorer.evidence } };
  }

  #scorerOf(testCase: ArenaCase): Promise<Scorer> {
    const kind = testCase.evalType ?? this.#settings.default ?? 'exact_match';
    const options = { ...this.#settings.options?.[kind], ...paramsOf(testCase) };
    const key = canonicalJson([kind, options]);
    const scorer = this.#known.get(key) ?? this.#prepare(kind, options);
    this.#known.set(key, scorer);
    return scorer;
  }

  async #prepare(kind: string, options: JsonObject): Promise<Scorer> {
    const { plugins, models, allowExec } = this.#means;
    const { config, uses } = await plugins.configure(kind, TRANSLATIONS.get(kind)?.(options) ?? options);
    if (uses.includes('exec') && !allowExec)
      throw badInput(
        `${kind} runs the code in outputs, which is off. Allow it with --allow-exec, or on a server with code_exec in evalgraph.yaml.`,
      );
    const {
      version = '',
      needs = [],
      scope,
    } = (await plugins.catalog()).plugins.find((plugin) => plugin.kind === kind) ?? {};
    if (scope === 'RUN') throw badInput(`${kind} judges whole experiments, not cases.`);
    const judgeModels = chooseJudgeModels(models, uses, config);
    for (const route of Object.values(judgeModels)) if (route && this.#means.checkKeys) credentialsOf(route.provider);
    if (this.#means.capped) await checkPriced(models, judgeModels, kind);
    const budget: Budget = { check: () => this.budget?.check(), add: (spending) => this.budget?.add(spending) };
    const { judgeModel, embeddingModel, promptVersion } = recordOf(models, judgeModels, { version, config });
    const model = judgeModel ?? embeddingModel;
    return {
      ...{ kind, config, version },
      runKey: this.#means.runKey ?? 'arena',
      session: new JudgingSession(models, judgeModels, { cache: this.#means.cache, budget }),
      needsReference:
        needs.includes('expectedOutput') ||
        (NEED_A_REFERENCE.includes(kind) && (config.pattern ?? config.substring) === undefined),
      passMark: kind === 'llm_judge' && typeof options.threshold === 'number' ? options.threshold : undefined,
      evidence: { eval_type: kind, ...(model && { model, prompt_version: promptVersion }) },
    };
  }
}
