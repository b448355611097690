// What a comparison says of the experiments themselves.
import { builder } from '../../../graphql/builder.ts';
import { codeDiffUrlOf, type Difference, differencesOf, type LoggedChange, loggedChanges } from '../differences.ts';
import { replacementFor } from '../figures.ts';
import { Comparison } from './comparison.ts';

const SetupDifference = builder.objectRef<Difference>('SetupDifference').implement({
  description: 'A setting that differs between two experiments.',
  fields: (t) => ({
    path: t.exposeString('path', { description: 'Such as `datasetVersion` or `modelConfig.model.temperature`.' }),
    baseline: t.expose('baseline', { type: 'JSON', nullable: true }),
    candidate: t.expose('candidate', { type: 'JSON', nullable: true }),
  }),
});

const ExperimentMetricChange = builder.objectRef<LoggedChange>('ExperimentMetricChange').implement({
  description: 'A logged metric on both sides. It has no status: one number says nothing of its own noise.',
  fields: (t) => ({
    name: t.exposeString('name'),
    baseline: t.exposeFloat('baseline', { nullable: true }),
    candidate: t.exposeFloat('candidate', { nullable: true }),
    delta: t.float({
      nullable: true,
      resolve: ({ baseline, candidate }) =>
        baseline === undefined || candidate === undefined ? null : candidate - baseline,
    }),
  }),
});

builder.objectFields(Comparison, (t) => ({
  differences: t.field({
    type: [SetupDifference],
    description: 'What differed in the dataset version, config, parameters, metrics set and code.',
    resolve: (sides, _, { db }) => differencesOf(db, sides),
  }),
  codeDiffUrl: t.string({
    nullable: true,
    description: 'The changes between the two commits, when the remote is on GitHub or GitLab.',
    resolve: codeDiffUrlOf,
  }),
  experimentMetrics: t.field({
    type: [ExperimentMetricChange],
    description: "By name. The baseline's value is null while it was computed in another way.",
    resolve: async ({ candidate, baseline, figures }, _, { db }) =>
      (await loggedChanges(db, candidate.id, baseline.id)).map((change) => {
        const replacement = replacementFor(change.name, figures);
        return replacement ? { ...change, baseline: replacement.baseline?.value } : change;
      }),
  }),
}));
