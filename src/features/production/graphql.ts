import { allOf } from '../../db/sql.ts';
import { builder } from '../../graphql/builder.ts';
import { Interval } from '../../graphql/values.ts';
import type { SideFigures } from '../../stats/unpaired.ts';
import { ComparisonStatus } from '../comparisons/graphql/finding.ts';
import { Project } from '../projects/graphql.ts';
import { MeasureDirection, MeasureDirectionInput } from '../scoring/graphql/measures.ts';
import { tracesMatching } from '../traces/filter.ts';
import { TraceFilter } from '../traces/graphql/lists.ts';
import type { Change, MetricSide, Side } from './changes.ts';
import { compareProduction, MAX_SCORES, type ProductionComparison as Shape } from './compare.ts';
import { ranAtDifferentTimes, type Traffic } from './notes.ts';
import { NOT_AN_EXPERIMENT } from './traces.ts';

const TraceCluster = builder.enumType('TraceCluster', {
  description: 'Which traces are not independent of each other.',
  values: {
    USER: { description: 'Those of one user. A trace with no user goes by its session, or else stands alone.' },
    SESSION: { description: 'Those of one session. A trace with no session stands alone.' },
  },
});

const ProductionMetricKind = builder.enumType('ProductionMetricKind', {
  description: 'What is compared.',
  values: {
    SCORE: { description: "The mean of a trace's current scores of one name, its spans' and its session's included." },
    ERROR_RATE: { description: 'The share of traces whose status is ERROR.' },
    LATENCY: { description: 'In milliseconds, of the traces that did not fail.' },
    COST: { description: 'In US dollars, of the traces that did not fail and whose model calls all have a price.' },
  },
});

const ProductionSide = builder.objectRef<Traffic>('ProductionSide').implement({
  description: 'The traces on one side of a comparison.',
  fields: (t) => {
    const start = (at: number, description: string) =>
      t.field({
        type: 'DateTime',
        nullable: true,
        description,
        resolve: ({ starts }) => starts && new Date(starts[at] ?? 0),
      });
    return {
      name: t.exposeString('name'),
      traces: t.exposeInt('traces'),
      from: start(0, 'When its first trace started.'),
      to: start(3, 'When its last trace started.'),
    };
  },
});

const ProductionSample = builder.objectRef<MetricSide & SideFigures>('ProductionSample').implement({
  description: 'What one side has of one metric.',
  fields: (t) => ({
    traces: t.exposeInt('measured', { description: 'The traces that have a value.' }),
    unknown: t.exposeInt('unknown', {
      description: 'The traces left out for a failed evaluator, or a missing price or root span.',
    }),
    coverage: t.float({
      nullable: true,
      description: "The share of the side's traces that have a value.",
      resolve: ({ measured, traces }) => (traces > 0 ? measured / traces : null),
    }),
    clusters: t.exposeInt('clusters'),
    effectiveClusters: t.exposeFloat('effectiveClusters', {
      description: 'How many clusters of equal size they are worth. A verdict needs 5 on each side.',
    }),
  }),
});

const ProductionChange = builder.objectRef<Change>('ProductionChange').implement({
  description: 'The change in one metric between two sets of traces.',
  fields: (t) => {
    const sample = (side: Side) =>
      t.field({ type: ProductionSample, resolve: (change) => ({ ...change[side], ...change.statistics[side] }) });
    const mean = (side: Side) =>
      t.float({
        nullable: true,
        resolve: ({ statistics }) => (statistics[side].count > 0 ? statistics[side].mean : null),
      });
    return {
      kind: t.expose('kind', { type: ProductionMetricKind }),
      name: t.exposeString('name'),
      betterWhen: t.expose('betterWhen', {
        type: MeasureDirection,
        nullable: true,
        description: 'Null if it was not stated and the scores do not show it.',
      }),
      status: t.expose('status', { type: ComparisonStatus }),
      explanation: t.exposeString('explanation', {
        description: 'The status in plain words, with what it cannot rule out.',
      }),
      warnings: t.exposeStringList('warnings', {
        description: 'Reasons to doubt the status, such as uneven coverage.',
      }),
      baseline: sample('baseline'),
      candidate: sample('candidate'),
      baselineMean: mean('baseline'),
      candidateMean: mean('candidate'),
      delta: t.float({
        nullable: true,
        description: 'Candidate minus baseline. Null if the sides cannot be compared.',
        resolve: ({ status, test, statistics }) => (test || status === 'INSUFFICIENT_N' ? statistics.delta : null),
      }),
      interval: t.field({
        type: Interval,
        nullable: true,
        description: 'The 95% cluster-robust interval of delta. Null when there is no verdict.',
        resolve: ({ test }) => test?.interval,
      }),
      guardedInterval: t.field({
        type: Interval,
        nullable: true,
        description:
          'For values from 0 to 1, an interval that also holds when nearly all pass. Use it to rule a drop out.',
        resolve: ({ test }) => test?.guardedInterval,
      }),
      pValue: t.float({ nullable: true, description: 'Two-sided.', resolve: ({ test }) => test?.pValue }),
      adjustedPValue: t.exposeFloat('adjustedPValue', {
        nullable: true,
        description: "Holm's adjustment for the other metrics of the comparison.",
      }),
    };
  },
});

export const ProductionComparison = builder.objectRef<Shape>('ProductionComparison').implement({
  description: 'Two sets of traces, compared without pairs. It shows what differs, and cannot show why.',
  fields: (t) => ({
    headline: t.exposeString('text', { description: 'The verdict in one sentence.' }),
    status: t.expose('status', {
      type: ComparisonStatus,
      description: 'It is IMPROVED or UNCHANGED only if every metric has a verdict.',
    }),
    baseline: t.expose('baseline', { type: ProductionSide }),
    candidate: t.expose('candidate', { type: ProductionSide }),
    clusterBy: t.expose('clusterBy', { type: TraceCluster }),
    weighEqually: t.exposeBoolean('weighEqually'),
    ranAtDifferentTimes: t.boolean({ resolve: ({ baseline, candidate }) => ranAtDifferentTimes(baseline, candidate) }),
    metrics: t.expose('metrics', {
      type: [ProductionChange],
      description: 'The scores, the error rate, latency and, if a model was called, cost.',
    }),
    notes: t.exposeStringList('notes', { description: "The metrics' warnings, and what the comparison cannot know." }),
  }),
});

builder.prismaObjectField(Project, 'productionComparison', (t) =>
  t.field({
    type: ProductionComparison,
    description:
      "Compares two releases in production, or any two sets of traces. An experiment's are left out unless a filter names their environment.",
    args: {
      baseline: t.arg({ type: TraceFilter, required: true }),
      candidate: t.arg({
        type: TraceFilter,
        required: true,
        description: 'A trace that matches both counts only here.',
      }),
      filter: t.arg({ type: TraceFilter, description: 'What the traces of both sides must meet as well.' }),
      clusterBy: t.arg({ type: TraceCluster, required: true, defaultValue: 'USER' }),
      weighEqually: t.arg.boolean({
        required: true,
        defaultValue: false,
        description: 'Each cluster counts once in the means, however many traces it has.',
      }),
      scores: t.arg.stringList({ description: `The scores to compare, up to ${MAX_SCORES}. All unless given.` }),
      directions: t.arg({ type: [MeasureDirectionInput], description: 'Which way each of some scores is better.' }),
      baselineName: t.arg.string({ description: 'Its release unless given, where the releases differ.' }),
      candidateName: t.arg.string({ description: 'Its release unless given, where the releases differ.' }),
    },
    resolve({ id }, args, context) {
      const { baseline, candidate, filter } = args;
      const nameOf = (side: Side) =>
        args[`${side}Name`] || (baseline.release !== candidate.release && args[side].release) || side;
      const matching = (side: Side) =>
        allOf(
          tracesMatching(id, args[side]),
          filter && tracesMatching(id, filter),
          (args[side].environment ?? filter?.environment) == null && NOT_AN_EXPERIMENT,
        );
      return compareProduction(context, {
        ...args,
        projectId: id,
        baseline: matching('baseline'),
        candidate: matching('candidate'),
        names: { baseline: nameOf('baseline'), candidate: nameOf('candidate') },
        directions: args.directions ?? [],
        chosenByOutcome: [baseline, candidate, filter].some(
          (one) => (one?.status ?? one?.score ?? one?.minDurationMs) != null,
        ),
      });
    },
  }),
);
