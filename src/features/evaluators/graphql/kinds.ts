import { ExpectedError } from '../../../base/errors.ts';
import { checkObject } from '../../../base/json.ts';
import { pinEvaluator } from '../../../evaluation/evaluators.ts';
import { isPairwise } from '../../../evaluation/pairwise.ts';
import { configWarnings } from '../../../evaluation/warnings.ts';
import { builder } from '../../../graphql/builder.ts';
import type { PluginInfo, PluginProblem as Problem } from '../../../plugin-host/host.ts';
import { WARNINGS } from './evaluator.ts';

const EvaluatorScope = builder.enumType('EvaluatorScope', {
  description: 'What an evaluator looks at.',
  values: {
    ITEM: { description: 'One output, which it scores.' },
    RUN: { description: 'All results, from which it computes experiment metrics.' },
  },
});

export const EvaluatorKind = builder.objectRef<PluginInfo>('EvaluatorKind').implement({
  description: 'A way of scoring, provided by a plugin that this server loaded.',
  fields: (t) => ({
    kind: t.exposeString('kind'),
    version: t.exposeString('version'),
    description: t.exposeString('description'),
    configSchema: t.expose('configSchema', {
      type: 'JSON',
      nullable: true,
      description: 'A JSON Schema of its config, or null when it publishes none.',
    }),
    pairwise: t.boolean({ description: "It scores each output against a baseline's.", resolve: isPairwise }),
    needs: t.exposeStringList('needs', { description: 'An item that lacks one of these fields is skipped.' }),
    scope: t.expose('scope', { type: EvaluatorScope }),
    uses: t.exposeStringList('uses', {
      description: 'Which of `judge`, `embed` and `exec` it uses with its default config.',
    }),
    timeoutMs: t.exposeInt('timeoutMs', { description: 'How long it may take for one item.' }),
    builtIn: t.exposeBoolean('builtIn'),
    file: t.exposeString('file', { description: 'Where it was loaded from.' }),
    sourceHash: t.exposeString('sourceHash', { description: 'Changes when its code or a file that it declares does.' }),
    source: t.exposeString('source', {
      nullable: true,
      description: 'The folder or package that holds it. Null for a built-in.',
    }),
    isolated: t.exposeBoolean('isolated', { description: 'It runs in a sandbox, which shows it only its own files.' }),
    network: t.exposeBoolean('network', {
      description: 'It can use the network. Only a sandbox can keep it from that.',
    }),
    secrets: t.exposeStringList('secrets', {
      description: 'The names of the secrets that it declares and was granted.',
    }),
    files: t.exposeStringList('files', {
      description: 'The paths and globs that it declares, which count in `sourceHash`.',
    }),
  }),
});

const PluginProblem = builder.objectRef<Problem>('PluginProblem').implement({
  description: 'A plugin file that did not load, or an evaluator in one that cannot run.',
  fields: (t) => ({
    file: t.exposeString('file'),
    kind: t.exposeString('kind', {
      nullable: true,
      description: 'Set when the problem is with one evaluator, such as a secret that it lacks.',
    }),
    message: t.exposeString('message'),
  }),
});

builder.queryFields((t) => ({
  evaluatorKinds: t.field({
    type: [EvaluatorKind],
    description: 'The built-in kinds, and those from plugin folders.',
    extensions: { forProjectKeys: true },
    resolve: async (_, __, { plugins }) => (await plugins.catalog()).plugins,
  }),
  evaluatorConfig: t.field({
    type: 'JSON',
    description: 'A config with its defaults filled in, or the error that `createEvaluator` would give for it.',
    args: { kind: t.arg.string({ required: true }), config: t.arg({ type: 'JSON' }) },
    extensions: { forProjectKeys: true },
    resolve: (_, { kind, config }, { plugins }) => plugins.resolveConfig(kind, checkObject(config, 'config') ?? {}),
  }),
  evaluatorObstacle: t.string({
    nullable: true,
    description: 'Why this server could not run an evaluator, such as that it has no judge. Null when it could.',
    args: { kind: t.arg.string({ required: true }), config: t.arg({ type: 'JSON' }) },
    extensions: { forProjectKeys: true },
    resolve: (_, { kind, config }, context) =>
      pinEvaluator(context, kind, checkObject(config, 'config') ?? {}).then(
        () => null,
        (error: unknown) => (error instanceof ExpectedError ? error.message : Promise.reject(error)),
      ),
  }),
  evaluatorWarnings: t.stringList({
    description: WARNINGS,
    args: { kind: t.arg.string({ required: true }), config: t.arg({ type: 'JSON' }) },
    extensions: { forProjectKeys: true },
    resolve: (_, { kind, config }, { plugins }) =>
      configWarnings(plugins, { kind, config: checkObject(config, 'config') }),
  }),
  pluginProblems: t.field({
    type: [PluginProblem],
    description: 'The files that failed to load, with the reason.',
    extensions: { forProjectKeys: true },
    resolve: async (_, __, { plugins }) => (await plugins.catalog()).problems,
  }),
}));
