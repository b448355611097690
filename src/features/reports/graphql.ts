import type { ArgBuilder } from '@pothos/core';
import { badInput } from '../../base/errors.ts';
import { builder } from '../../graphql/builder.ts';
import { idOf } from '../../graphql/global-id.ts';
import { NamedValueInput } from '../../graphql/values.ts';
import { renderHtml } from '../../reports/html.ts';
import { renderJunit } from '../../reports/junit.ts';
import { renderMarkdown } from '../../reports/markdown.ts';
import type { Terminal } from '../../reports/terminal.ts';
import { Arena } from '../arenas/graphql/arena.ts';
import { Comparison } from '../comparisons/graphql/comparison.ts';
import { Experiment } from '../experiments/graphql/experiment.ts';
import { ProductionComparison } from '../production/graphql.ts';
import { ReleaseCheck } from '../releases/graphql/release-check.ts';
import { EvaluationRun } from '../scoring/graphql/run.ts';
import { Scoring } from '../scoring/graphql/scoring.ts';
import {
  type GateReport,
  type Report as ReportShape,
  reportOnArena,
  reportOnComparison,
  reportOnExperiment,
  reportOnGate,
  reportOnProduction,
  reportOnScores,
  reportOnScoring,
  type ScoresChoice,
} from './reports.ts';

const MAX_RUNS = 1000;

/** Its libraries are slow to load, and many servers never print a report. */
const textOf = async ({ blocks }: Pick<ReportShape, 'blocks'>, terminal?: Terminal): Promise<string> =>
  (await import('../../reports/terminal.ts')).renderText(blocks, terminal);

const gateAlone = (gate: GateReport): ReportShape => ({ blocks: gate.blocks, data: { check: gate.check }, gate });

export const ClientKind = builder.enumType('ClientKind', {
  description: 'Who is asking. Advice is written in the syntax of that client.',
  values: ['CLI', 'TYPESCRIPT', 'PYTHON'] as const,
});

const Report = builder.objectRef<ReportShape>('Report');
Report.implement({
  description: "What clients print, with the verdict first. In every format, users' text stays text.",
  fields: (t) => ({
    text: t.string({
      description: 'For a terminal or a log.',
      args: {
        width: t.arg.int({ description: 'In columns. Nothing is wrapped unless it is given.' }),
        color: t.arg.boolean({ description: 'Adds ANSI colours.' }),
      },
      resolve: (report, { width, color }) => textOf(report, { width: width ?? undefined, color: color ?? false }),
    }),
    markdown: t.string({
      description: 'For a pull request. It is cut at 60,000 characters.',
      resolve: ({ blocks }) => renderMarkdown(blocks),
    }),
    html: t.string({
      description: 'For a notebook: one element, with no script.',
      resolve: ({ blocks }) => renderHtml(blocks),
    }),
    junit: t.string({
      nullable: true,
      description: 'JUnit XML with a test case for each check. Null if the report has no release check.',
      resolve: async ({ gate }) => gate && renderJunit(gate.check, gate.dataset, await textOf(gate)),
    }),
    gate: t.field({
      type: Report,
      nullable: true,
      description: 'The part on the release check alone. Null if there is none.',
      resolve: ({ gate }) => gate && gateAlone(gate),
    }),
    data: t.expose('data', {
      type: 'JSON',
      description:
        'What it was made from, as the commands print it with --json: those of `check`, `comparison`, `production`, `experiment`, `runs` (a list for each experiment), `evaluatorFit` and `arena` that apply.',
    }),
  }),
});

const ScoredExperimentInput = builder.inputType('ScoredExperimentInput', {
  description: 'An experiment, and the runs of it to show.',
  fields: (t) => ({
    experimentId: t.globalID({ for: Experiment, required: true }),
    runIds: t.globalIDList({ for: EvaluationRun, required: true }),
  }),
});

const ScoresReportInput = builder.inputType('ScoresReportInput', {
  description: 'What a command has just scored.',
  fields: (t) => ({
    experiments: t.field({ type: [ScoredExperimentInput], required: true, description: 'The candidate comes last.' }),
    byDefault: t.boolean({ description: 'No evaluator was named. If nothing was scored, advice replaces the skips.' }),
    client: t.field({ type: ClientKind, required: true, defaultValue: 'CLI' }),
  }),
});

function scoresChoice({ experiments, byDefault, client }: typeof ScoresReportInput.$inferInput): ScoresChoice {
  if (experiments.reduce((count, { runIds }) => count + 1 + runIds.length, 0) > MAX_RUNS)
    throw badInput(`A report shows up to ${MAX_RUNS} experiments and runs.`);
  return {
    experiments: experiments.map(({ experimentId, runIds }) => ({
      id: idOf(experimentId),
      runIds: runIds.map((id) => idOf(id)),
    })),
    byDefault: byDefault ?? false,
    client,
  };
}

type Args = ArgBuilder<typeof builder.$inferSchemaTypes>;

const comparisonArgs = (arg: Args) => ({
  cases: arg.int({ required: true, defaultValue: 5, description: 'How many of the cases that got worse to show.' }),
  groupBy: arg.string({ description: 'Also shows the changes by "tags" or a metadata field.' }),
});

const checkArgs = (arg: Args) => ({
  ...comparisonArgs(arg),
  notes: arg.stringList({ description: "Shown before the check's own, such as those on what was scored again." }),
  promote: arg.string({ description: 'The alias that the decision was to move. The report says whether it did.' }),
});

builder.objectFields(ReleaseCheck, (t) => ({
  report: t.field({
    type: Report,
    description: 'The verdict, each check, and the comparison.',
    args: { ...checkArgs(t.arg), scores: t.arg({ type: ScoresReportInput, description: 'Runs to show below it.' }) },
    async resolve(check, args, context, info) {
      const gate = await reportOnGate({ context, info }, check, args);
      return args.scores ? reportOnScores({ context, info }, scoresChoice(args.scores), gate) : gateAlone(gate);
    },
  }),
  experimentReport: t.field({
    type: Report,
    description: "This check's report followed by the candidate's, as a program prints its result.",
    args: { ...checkArgs(t.arg), client: t.arg({ type: ClientKind, required: true, defaultValue: 'TYPESCRIPT' }) },
    async resolve(check, args, context, info) {
      const gate = await reportOnGate({ context, info }, check, args);
      return reportOnExperiment({ context, info }, check.candidate.id, args.client, gate);
    },
  }),
}));

builder.objectField(Comparison, 'report', (t) =>
  t.field({
    type: Report,
    description: 'The changes, the cases that got worse, and what differed between the two sides.',
    args: comparisonArgs(t.arg),
    resolve: (comparison, args, context, info) => reportOnComparison({ context, info }, comparison, args),
  }),
);

builder.objectField(ProductionComparison, 'report', (t) =>
  t.field({
    type: Report,
    description: 'The verdict, each change, and what the comparison cannot know.',
    resolve: (comparison, _, context, info) => reportOnProduction({ context, info }, comparison),
  }),
);

builder.prismaObjectField(Experiment, 'report', (t) =>
  t.field({
    type: Report,
    description: 'Its metrics and its first failures. If nothing was scored, the evaluators that would fit.',
    args: { client: t.arg({ type: ClientKind, required: true, defaultValue: 'TYPESCRIPT' }) },
    resolve: ({ id }, { client }, context, info) => reportOnExperiment({ context, info }, id, client),
  }),
);

builder.prismaObjectField(Scoring, 'report', (t) =>
  t.field({
    type: Report,
    description: 'Each of its runs, with whatever went wrong.',
    resolve: ({ id }, _, context, info) => reportOnScoring({ context, info }, id),
  }),
);

builder.prismaObjectField(Arena, 'report', (t) =>
  t.field({
    type: Report,
    description: 'The ranking, what it is made of, and some failures.',
    args: { weights: t.arg({ type: [NamedValueInput], description: 'For a what-if, as in `ranking`.' }) },
    resolve: ({ id }, { weights }, context, info) => reportOnArena({ context, info }, id, weights),
  }),
);

builder.queryField('scoresReport', (t) =>
  t.field({
    type: Report,
    description: 'Some runs of some experiments. If they scored nothing, the evaluators that would fit.',
    args: { input: t.arg({ type: ScoresReportInput, required: true }) },
    resolve: (_, { input }, context, info) => reportOnScores({ context, info }, scoresChoice(input)),
  }),
);
