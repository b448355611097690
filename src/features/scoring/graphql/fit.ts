import { builder } from '../../../graphql/builder.ts';
import { EvaluatorKind } from '../../evaluators/graphql/kinds.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import {
  type FitContext,
  type FittingKind,
  fitContextOf,
  fittingKinds,
  metricsSetApplies,
  OUTPUTS_SAMPLED,
} from '../evaluator-fit.ts';

const FittingEvaluatorKind = builder.objectRef<FittingKind>('FittingEvaluatorKind').implement({
  description: "A kind of evaluator for which some of an experiment's items and outputs have what it needs.",
  fields: (t) => ({
    kind: t.expose('kind', { type: EvaluatorKind }),
    outputs: t.exposeInt('outputs', { description: 'How many of the sampled outputs it could score.' }),
    requiredConfig: t.exposeStringList('requiredConfig', { description: 'The config keys that have no default.' }),
    obstacle: t.exposeString('obstacle', {
      nullable: true,
      description: 'Why this server cannot run it with its default config, such as that it has no judge.',
    }),
  }),
});

const EvaluatorFit = builder.objectRef<FitContext>('EvaluatorFit').implement({
  description: `Which evaluators could score an experiment, going by up to ${OUTPUTS_SAMPLED} of its outputs that did not fail.`,
  fields: (t) => ({
    sampledOutputs: t.int({
      description: 'How many outputs were looked at. With none, nothing is known to fit.',
      resolve: ({ samples }) => samples.length,
    }),
    metricsSetApplies: t.boolean({
      description: "Whether the experiment's metrics set, or else the project's default, could score any of them.",
      resolve: (fit, _, context) => metricsSetApplies(context, fit),
    }),
    kinds: t.field({
      type: [FittingEvaluatorKind],
      description:
        'The kinds whose `needs` are met. Built-in ones that only compute are also tried on the sample. `by_eval_type` comes first if items name a type.',
      resolve: fittingKinds,
    }),
  }),
});

builder.prismaObjectField(Experiment, 'evaluatorFit', (t) =>
  t.field({
    type: EvaluatorFit,
    description: 'Which evaluators fit its items and outputs. No model is asked, and no result is stored.',
    resolve: (experiment, _, context) => fitContextOf(context, experiment),
  }),
);
