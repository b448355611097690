import { found } from '../../base/errors.ts';
import type { Db } from '../../db/client.ts';
import { sql } from '../../db/sql.ts';
import { builder } from '../../graphql/builder.ts';
import { idOf } from '../../graphql/global-id.ts';
import { BASELINE_ID } from '../comparisons/graphql/rescoring.ts';
import { lockExperiment } from '../experiments/experiments.ts';
import { Experiment } from '../experiments/graphql/experiment.ts';
import { stopInForce } from '../experiments/stopped.ts';
import { ReleaseCheck, WithoutBaseline } from '../releases/graphql/release-check.ts';
import { beginEarlyStop, type StopEarlyInput as Input } from './begin.ts';
import { describeEarlyStop, type EarlyStopState } from './describe.ts';
import { earlyStopTopic } from './pacing.ts';
import { finishEarlyStop } from './stop.ts';

const EarlyStopStatus = builder.enumType('EarlyStopStatus', {
  description: 'Where an experiment that may stop early stands.',
  values: {
    WATCHING: { description: 'The verdict is still open.' },
    STOPPED: { description: 'The verdict is settled. Start no more tasks.' },
    NOT_STOPPED: { description: 'Every item is run, or has been.' },
    FINISHED: { description: 'It had stopped, and has since been scored on every item.' },
  },
});

const EarlyStop = builder.objectRef<EarlyStopState>('EarlyStop').implement({
  description: 'A gate that stops an experiment once its verdict on all items is settled.',
  fields: (t) => ({
    status: t.expose('status', { type: EarlyStopStatus }),
    policy: t.exposeString('policy', { description: 'The only policy that the verdict holds for.' }),
    baseline: t.field({
      type: Experiment,
      nullable: true,
      description: 'The only baseline that the verdict holds for.',
      resolve: ({ baselineId: id }, _, { db }) => (id === null ? null : db.experiment.findUnique({ where: { id } })),
    }),
    seed: t.exposeInt('seed', { description: 'Decides the order of the items.' }),
    allowance: t.exposeInt('allowance', {
      description:
        'While it is WATCHING, a program starts no more tasks than this plus its concurrency. It grows as outputs are scored.',
    }),
    itemsCounted: t.exposeInt('itemsCounted', { description: 'The first items of the order that have every result.' }),
    itemCount: t.exposeInt('itemCount'),
    passed: t.exposeBoolean('passed', { nullable: true, description: 'The settled verdict. Null unless STOPPED.' }),
    notes: t.exposeStringList('notes', {
      description: 'What keeps the run going, such as a rule that needs every item.',
    }),
    summary: t.exposeString('summary', {
      nullable: true,
      description: 'When it stopped, what that saved and how to finish it. Null unless STOPPED.',
    }),
    savedTasks: t.exposeInt('savedTasks', { description: 'Outputs whose task was not run.' }),
    savedResults: t.exposeInt('savedResults', { description: 'Results that were not computed, over all metrics.' }),
    savedCostUsd: t.exposeFloat('savedCostUsd', {
      nullable: true,
      description: 'An estimate from what tasks and judges had cost so far. Null when neither has a known cost.',
    }),
    savedSeconds: t.exposeFloat('savedSeconds', {
      nullable: true,
      description: 'An estimate from the pace so far. Null when there was no task and no judge.',
    }),
  }),
});

export const StopEarlyInput = builder.inputType('StopEarlyInput', {
  description: 'The gate to stop for, as `planGate` gives it. Check the experiment with the same afterwards.',
  fields: (t) => ({
    policy: t.string({ required: true, description: 'The policy, as YAML.' }),
    baselineId: t.globalID({ for: Experiment, description: BASELINE_ID }),
    baselineAlias: t.string(),
    withoutBaseline: t.field({ type: WithoutBaseline }),
    promote: t.string({ description: 'The alias that a pass is to move. Then only a failure stops the experiment.' }),
    seed: t.int({
      description:
        "Decides the order. Unless given, the experiment's earlier one or else a random one. If the experiment has used it and its outputs may have changed since, the next unused seed is taken.",
    }),
    localMetrics: t.stringList({
      description: 'The metrics that the caller fills with `recordResults` as outputs come. Open their runs first.',
    }),
  }),
});

export const stopEarlyOf = (input: typeof StopEarlyInput.$inferInput): Input => ({
  ...input,
  baselineId: idOf(input.baselineId),
});

async function readState(db: Db, id: number): Promise<EarlyStopState | null> {
  const experiment = await db.experiment.findUnique({ where: { id } });
  return experiment && describeEarlyStop(db, experiment);
}

builder.prismaObjectFields(Experiment, (t) => ({
  earlyStop: t.field({
    type: EarlyStop,
    nullable: true,
    description: 'Null unless it was asked to stop early.',
    resolve: (experiment, _, { db }) => describeEarlyStop(db, experiment),
  }),
  stoppedEarly: t.boolean({
    description:
      'Its scores cover only some items. Until it is finished it is no baseline, and no alias can point at it.',
    async resolve({ id, earlyStopId }, _, { batch }) {
      if (earlyStopId === null) return false;
      return (await batch(sql`select true as stopped where ${stopInForce(id)} is not null`)).length > 0;
    },
  }),
}));

builder.objectField(ReleaseCheck, 'earlyStop', (t) =>
  t.field({
    type: EarlyStop,
    nullable: true,
    description: 'Set when this is the verdict that the candidate stopped early for.',
    resolve: ({ settledEarly, candidate }, _, { db }) => (settledEarly ? describeEarlyStop(db, candidate) : null),
  }),
);

builder.mutationFields((t) => ({
  startEarlyStop: t.field({
    type: EarlyStop,
    description:
      'For a program that scores every output itself; otherwise use `ScoreExperimentInput.stopEarly`. Run the tasks in the order of `outputs(shuffled: true)`.',
    args: {
      experimentId: t.arg.globalID({ for: Experiment, required: true }),
      input: t.arg({ type: StopEarlyInput, required: true }),
    },
    async resolve(_, { experimentId, input }, { db }) {
      const id = idOf(experimentId);
      await db.$transaction(async (tx) => beginEarlyStop(tx, await lockExperiment(tx, id), stopEarlyOf(input)));
      return found(await readState(db, id), 'early stop');
    },
  }),
  finishEarlyStop: t.field({
    type: EarlyStop,
    description:
      'Says that the program has sent all that it will. After a stop, its own runs keep only the items that counted; before one, there will be none. Safe to repeat.',
    args: { experimentId: t.arg.globalID({ for: Experiment, required: true }) },
    resolve: async (_, { experimentId }, { db }) =>
      found(await describeEarlyStop(db, await finishEarlyStop(db, idOf(experimentId))), 'early stop'),
  }),
}));

builder.subscriptionField('earlyStopProgress', (t) =>
  t.field({
    type: EarlyStop,
    description: 'The current state at once, then each change, ending once it is no longer WATCHING.',
    args: { experimentId: t.arg.globalID({ for: Experiment, required: true }) },
    async subscribe(_, { experimentId }, { db, notifications }) {
      const id = idOf(experimentId);
      const read = () => readState(db, id);
      found(await read(), 'early stop');
      return notifications.watch({ topic: earlyStopTopic(id), read, isFinal: ({ status }) => status !== 'WATCHING' });
    },
    resolve: (state: EarlyStopState) => state,
  }),
);
