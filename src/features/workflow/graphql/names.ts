import { builder } from '../../../graphql/builder.ts';
import { encodeGlobalID } from '../../../graphql/global-id.ts';
import {
  findNamed,
  type Named,
  type Noun,
  orNotFound,
  resolveAppConfig,
  resolveExperiment,
  resolveVersioned,
  type Scope,
  scopeOf,
  whyNotFound,
} from '../names.ts';

interface Kind {
  description: string;
  typename: string;
  noun: Noun;
  resolve(scope: Scope, name: string): Promise<Named>;
}

const experiment = (description: string, aliases: Parameters<typeof resolveExperiment>[2]): Kind => ({
  description,
  typename: 'Experiment',
  noun: 'experiment',
  resolve: (scope, name) => resolveExperiment(scope, name, aliases),
});

const KINDS = {
  EXPERIMENT: experiment('The newest of that name, an id, or else an alias. `alias:NAME` is always an alias.', 'last'),
  BASELINE: experiment('An experiment, but an alias comes before a name.', 'first'),
  EXPERIMENT_ITSELF: experiment('An experiment by its name or id, and never by an alias.', 'never'),
  DATASET: {
    description: 'A dataset.',
    typename: 'Dataset',
    noun: 'dataset',
    resolve: async (scope, name) =>
      orNotFound(scope, await findNamed<Named>(scope, 'dataset', { name }), 'dataset', name),
  },
  ALIAS: {
    description: 'An alias itself, and not the experiment that it points at.',
    typename: 'ExperimentAlias',
    noun: 'alias',
    resolve: async (scope, name) =>
      orNotFound(scope, await findNamed<Named>(scope, 'experiment_alias', { name }), 'alias', name),
  },
  POLICY: {
    description: 'NAME or NAME@VERSION.',
    typename: 'ReleasePolicy',
    noun: 'policy',
    resolve: (scope, name) => resolveVersioned(scope, 'policy', name),
  },
  METRICS_SET: {
    description: 'NAME or NAME@VERSION.',
    typename: 'MetricsSet',
    noun: 'metrics set',
    resolve: (scope, name) => resolveVersioned(scope, 'metrics set', name),
  },
  APP_CONFIG: {
    description: 'An alias of an app config, NAME or NAME@VERSION.',
    typename: 'AppConfig',
    noun: 'app config',
    resolve: resolveAppConfig,
  },
} satisfies Record<string, Kind>;

const NameKind = builder.enumType('NameKind', {
  description: 'What a name is expected to stand for.',
  values: KINDS,
});

const ResolvedName = builder.objectRef<Named & { typename: string }>('ResolvedName').implement({
  description: 'What a name stands for. `node(id)` fetches the rest.',
  fields: (t) => ({
    id: t.id({ resolve: ({ typename, id }) => encodeGlobalID(typename, id) }),
    name: t.exposeString('name'),
  }),
});

builder.queryFields((t) => {
  const args = {
    projectSlug: t.arg.string({ required: true }),
    kind: t.arg({ type: NameKind, required: true }),
    name: t.arg.string({ required: true }),
  };
  return {
    resolveName: t.field({
      type: ResolvedName,
      description: 'What a name that a user typed stands for, or a NOT_FOUND that suggests what may have been meant.',
      extensions: { forProjectKeys: true },
      args,
      async resolve(_, { projectSlug, kind, name }, context) {
        const { typename, resolve } = KINDS[kind];
        return { ...(await resolve(await scopeOf(context, projectSlug), name)), typename };
      },
    }),
    whyNotFound: t.string({
      description: 'The message of that error, for a client whose own query found nothing of this name.',
      extensions: { forProjectKeys: true },
      args,
      resolve: async (_, { projectSlug, kind, name }, context) =>
        whyNotFound(await scopeOf(context, projectSlug), KINDS[kind].noun, name),
    }),
  };
});
