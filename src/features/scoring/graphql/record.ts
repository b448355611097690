import { builder } from '../../../graphql/builder.ts';
import { NamedValueInput } from '../../../graphql/values.ts';
import { THRESHOLD } from '../../evaluators/graphql/evaluator.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { MeasureDirectionInput } from './measures.ts';
import { baselineFields } from './pairwise.ts';
import { RunSource } from './run.ts';

export const ResultInput = builder.inputType('ResultInput', {
  description: 'A verdict on one output: a score or `passed` (or both), or else `skip`, or else `error`.',
  fields: (t) => ({
    itemKey: t.string({ required: true }),
    trial: t.int({ description: 'Counts from 1, which is the default.' }),
    score: t.float({ description: 'From 0 to 1, higher is better.' }),
    passed: t.boolean(),
    skip: t.string({ description: 'Why the evaluator does not apply.' }),
    error: t.string({ description: 'How the evaluator failed.' }),
    label: t.string(),
    metrics: t.field({ type: [NamedValueInput], description: 'Measures: other figures, on any scale.' }),
    explanation: t.string(),
    metadata: t.field({ type: 'JSON', description: 'An object.' }),
  }),
});

/** Its mutation is in the reviews feature, which keeps each person's label. */
export const RecordResultsInput = builder.inputType('RecordResultsInput', {
  description: 'Up to 5,000 results of one metric. Later batches may leave the settings out.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    name: t.string({ required: true, description: "The metric's name. It cannot be a metric that the server scores." }),
    source: t.field({ type: RunSource, required: true, defaultValue: 'CLIENT' }),
    version: t.string({ description: "The evaluator's version. Runs with different versions are not compared." }),
    config: t.field({
      type: 'JSON',
      description: "The evaluator's config, as an object. Runs with different configs are not compared.",
    }),
    threshold: t.float({ description: THRESHOLD }),
    betterWhen: t.field({
      type: [MeasureDirectionInput],
      description: "Which way each of the results' `metrics` is better. It is read from the batch that starts the run.",
    }),
    newRun: t.boolean({ description: "Starts a new run instead of adding to the metric's latest." }),
    forComparison: t.boolean({
      description:
        "Scores a baseline again without replacing its own run: see `Experiment.rescoringPlan`. Give the settings with every batch. An output's first result stands.",
    }),
    reasoningSplit: t.boolean({
      description:
        'Says, with every batch, that the results are of `Output.answer`. Such a run is not compared with one that scored reasoning too.',
    }),
    pairwise: t.boolean({
      description:
        "The scores say how each output did against its `baselineOutput`. Pairs with a failed side, and items that the baseline lacks, get the server's own result whatever is sent.",
    }),
    reviewer: t.string({
      description: "With the source HUMAN: whose labels these are. A signed-in person's are always their own.",
    }),
    settles: t.boolean({ description: "With the source HUMAN: these labels decide, whatever other people's say." }),
    ...baselineFields(t),
    results: t.field({ type: [ResultInput], required: true }),
  }),
});
