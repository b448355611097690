import { badInput, found } from '../../base/errors.ts';
import { checkObject, type JsonObject } from '../../base/json.ts';
import { builder } from '../../graphql/builder.ts';
import type { Context } from '../../graphql/context.ts';
import { idOf } from '../../graphql/global-id.ts';
import { NamedValue, namedValues } from '../../graphql/values.ts';
import type { Result } from '../../plugin-host/types.ts';
import { checkThreshold } from '../evaluators/evaluators.ts';
import { Evaluator, THRESHOLD, WARNINGS } from '../evaluators/graphql/evaluator.ts';
import { Experiment } from '../experiments/graphql/experiment.ts';
import { DocumentInput, ToolCallInput, withoutNulls } from '../experiments/graphql/record.ts';
import { Project } from '../projects/graphql.ts';
import { ResultStatus } from '../scoring/graphql/result.ts';
import { evaluatorTry, makeTry } from './on-a-worker.ts';
import type { Target, TypedSample } from './subjects.ts';
import type { Tried, TryRequest } from './try-evaluator.ts';

const SampleInput = builder.inputType('SampleInput', {
  description: 'A test case and what the application did on it.',
  fields: (t) => ({
    key: t.string(),
    input: t.field({ type: 'JSON' }),
    expectedOutput: t.field({ type: 'JSON' }),
    context: t.field({ type: 'JSON' }),
    metadata: t.field({ type: 'JSON', description: "The test case's metadata, an object." }),
    tags: t.stringList(),
    evalType: t.string(),
    output: t.field({ type: 'JSON' }),
    documents: t.field({ type: [DocumentInput], description: 'What the application retrieved, best first.' }),
    toolCalls: t.field({ type: [ToolCallInput] }),
    transcript: t.field({ type: 'JSON', description: 'The whole conversation, as `OutputInput` takes it.' }),
    latencyMs: t.float(),
    inputTokens: t.int(),
    outputTokens: t.int(),
    totalTokens: t.int(),
    costUsd: t.float(),
    error: t.string({ description: 'Why the application gave no output.' }),
    outputMetadata: t.field({ type: 'JSON', description: "The output's metadata, an object." }),
    baselineOutput: t.field({ type: 'JSON', description: 'For an evaluator that compares with a baseline.' }),
  }),
});

const StoredOutputInput = builder.inputType('StoredOutputInput', {
  description: "Names one of an experiment's outputs.",
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    itemKey: t.string({ required: true }),
    trial: t.int({ description: 'Counts from 1, which is the default.' }),
    baselineId: t.globalID({
      for: Experiment,
      description: "For an evaluator that compares with a baseline. The experiment's own baseline unless given.",
    }),
  }),
});

const StoredTraceInput = builder.inputType('StoredTraceInput', {
  description: 'Names a trace, one of its spans, or a session.',
  fields: (t) => ({ traceId: t.string(), spanId: t.string(), sessionId: t.string() }),
});

const TryEvaluatorInput = builder.inputType('TryEvaluatorInput', {
  description: 'A `kind` or an `evaluatorId`, and one of `sample`, `output` and `trace`.',
  fields: (t) => ({
    projectId: t.globalID({
      for: Project,
      description:
        "The key's own project unless given. Only a `kind` on a `sample` can do without one, and judges' answers are then not cached.",
    }),
    kind: t.string(),
    config: t.field({ type: 'JSON', description: "An object that fits the kind's `configSchema`." }),
    evaluatorId: t.globalID({ for: Evaluator, description: 'A saved evaluator, which brings its own config.' }),
    threshold: t.float({ description: THRESHOLD }),
    sample: t.field({ type: SampleInput }),
    output: t.field({ type: StoredOutputInput }),
    trace: t.field({ type: StoredTraceInput }),
    maxCostUsd: t.float({
      description:
        "No call to a model starts once this much is spent. It cannot raise the operator's cap for one scoring.",
    }),
    bypassCache: t.boolean({ description: 'Asks the models again, and caches the new answers.' }),
  }),
});

type Input = typeof TryEvaluatorInput.$inferInput;

const scored = ({ result }: Tried): Partial<Extract<Result, { status: 'SCORED' }>> =>
  result.status === 'SCORED' ? result : {};

const TriedEvaluator = builder.objectRef<Tried>('TriedEvaluator').implement({
  description: "An evaluator's verdict on one sample, as a scoring would have stored it.",
  fields: (t) => ({
    status: t.field({ type: ResultStatus, resolve: ({ result }) => result.status }),
    score: t.float({
      nullable: true,
      description: 'From 0 to 1, higher is better. Null unless the status is SCORED.',
      resolve: (tried) => scored(tried).score,
    }),
    passed: t.boolean({
      nullable: true,
      description: 'Null unless the status is SCORED.',
      resolve: (tried) => scored(tried).passed,
    }),
    missing: t.boolean({
      description: 'The score is 0 because the output failed or is missing.',
      resolve: (tried) => scored(tried).missing === true,
    }),
    label: t.string({ nullable: true, resolve: (tried) => scored(tried).label }),
    explanation: t.string({
      nullable: true,
      description: 'Why this score, skip or error.',
      resolve: ({ result }) => result.explanation,
    }),
    metrics: t.field({
      type: [NamedValue],
      description: 'Numbers that the plugin reported beside the score.',
      resolve: (tried) => namedValues(scored(tried).metrics),
    }),
    metadata: t.field({
      type: 'JSON',
      nullable: true,
      description: "The plugin's evidence.",
      resolve: ({ result }) => result.metadata,
    }),
    durationMs: t.float({
      nullable: true,
      description: 'How long the plugin took.',
      resolve: ({ result }) => result.durationMs,
    }),
    kind: t.exposeString('kind'),
    version: t.exposeString('version', { description: "The plugin's version." }),
    sourceHash: t.exposeString('sourceHash', { description: "A hash of the plugin's code and declared files." }),
    config: t.expose('config', { type: 'JSON', description: "The config, with the plugin's defaults filled in." }),
    warnings: t.exposeStringList('warnings', { description: WARNINGS }),
    judgeModel: t.exposeString('judgeModel', { nullable: true }),
    modelCalls: t.int({ description: 'Calls that a provider answered.', resolve: ({ spending }) => spending.calls }),
    cachedCalls: t.int({
      description: 'Calls that the cache answered.',
      resolve: ({ spending }) => spending.cachedCalls,
    }),
    costUsd: t.float({
      nullable: true,
      description: 'What those calls cost, in US dollars. Null if one has no price.',
      resolve: ({ spending }) => (spending.unpricedCalls > 0 ? null : spending.costUsd),
    }),
  }),
});

function targetOf({ sample, output, trace }: Input): Target {
  const given: Target[] = [];
  if (sample) {
    const whole = { ...sample, documents: withoutNulls(sample.documents), toolCalls: withoutNulls(sample.toolCalls) };
    given.push({ sample: withoutNulls([whole])?.[0] as TypedSample });
  }
  if (output)
    given.push({ output: { ...output, experimentId: idOf(output.experimentId), baselineId: idOf(output.baselineId) } });
  if (trace) given.push({ trace });
  const [target] = given;
  if (!target || given.length > 1) throw badInput('Give exactly one of sample, output and trace.');
  return target;
}

async function requestOf({ db, caller }: Context, input: Input): Promise<TryRequest> {
  const { kind, maxCostUsd, bypassCache } = input;
  const projectId = idOf(input.projectId) ?? caller.key?.projectId;
  if (projectId !== undefined) found(await db.project.findUnique({ where: { id: projectId } }), 'project');
  const threshold = checkThreshold(input.threshold);
  const request = { projectId, threshold, maxCostUsd, bypassCache, target: targetOf(input) };
  if (kind != null && !input.evaluatorId)
    return { ...request, kind, config: checkObject(input.config, 'config') ?? {} };
  if (!input.evaluatorId || kind != null || input.config != null)
    throw badInput('Give a kind, with its config if it has one, or else an evaluatorId.');
  const saved = found(
    await db.evaluator.findUnique({ where: { id: idOf(input.evaluatorId), projectId } }),
    'evaluator',
  );
  return {
    ...request,
    projectId: saved.projectId,
    kind: saved.kind,
    config: saved.config as JsonObject,
    threshold: threshold ?? saved.threshold,
  };
}

builder.mutationField('tryEvaluator', (t) =>
  t.field({
    type: TriedEvaluator,
    description:
      "Gives an evaluator's verdict on a typed sample, a stored output or a trace, and stores no result. It is a mutation because it runs a plugin and may pay a judge.",
    extensions: { forProjectKeys: true },
    args: { input: t.arg({ type: TryEvaluatorInput, required: true }) },
    resolve: async (_, { input }, context) => makeTry(context, evaluatorTry, await requestOf(context, input)),
  }),
);
