import { found } from '../../../base/errors.ts';
import type { EvaluationRun as RunRow } from '../../../db/client.ts';
import { sql } from '../../../db/sql.ts';
import { builder, type InputFields, loaderOptions } from '../../../graphql/builder.ts';
import { idOf } from '../../../graphql/global-id.ts';
import { loadBaselineSlots, type PairKey } from '../../experiments/baselines.ts';
import { Experiment } from '../../experiments/graphql/experiment.ts';
import { Output } from '../../experiments/graphql/output.ts';
import { headToHeadNotes, recordText, type HeadToHead as Tally } from '../head-to-head.ts';
import { headToHeadOf } from '../summary.ts';
import { EvaluationResult } from './result.ts';
import { RunSummary } from './summary.ts';

export const baselineFields = (t: InputFields) => ({
  baselineId: t.globalID({
    for: Experiment,
    description:
      "What pairwise evaluators compare with. If neither this nor an alias is given, it is the experiment's own `baseline`. Without a baseline, their runs have a `skipReason`.",
  }),
  baselineAlias: t.string({ description: 'The same, as the experiment that this alias points at now.' }),
});

export const HeadToHead = builder.objectRef<Tally>('HeadToHead').implement({
  description: "How an experiment's outputs did against a baseline's. Every trial counts, and weights do not.",
  fields: (t) => ({
    wins: t.exposeInt('wins', { description: 'Results above 0.5.' }),
    ties: t.exposeInt('ties'),
    losses: t.exposeInt('losses', { description: 'Results below 0.5.' }),
    winsByDefault: t.exposeInt('winsByDefault', { description: 'Wins where the baseline failed or gave no answer.' }),
    tiesByDefault: t.exposeInt('tiesByDefault', { description: 'Ties where both sides failed.' }),
    lossesByDefault: t.exposeInt('lossesByDefault', {
      description: 'Losses where the candidate failed or gave no answer.',
    }),
    askedInBothOrders: t.exposeInt('askedInBothOrders', { description: 'Pairs that a judge saw both ways round.' }),
    firstPositionDecided: t.exposeInt('firstPositionDecided', {
      description: 'Pairs whose verdict changed with the order, in favour of the answer that was shown first.',
    }),
    secondPositionDecided: t.exposeInt('secondPositionDecided', { description: 'The same for the second.' }),
    longerWon: t.exposeInt('longerWon', { description: 'Pairs that the longer answer won, whichever side gave it.' }),
    shorterWon: t.exposeInt('shorterWon'),
    record: t.string({ description: 'Such as `44 wins, 29 ties, 27 losses`.', resolve: recordText }),
    notes: t.stringList({ description: 'Position, length and failures, in sentences.', resolve: headToHeadNotes }),
  }),
});

builder.objectField(RunSummary, 'headToHead', (t) =>
  t.field({
    type: HeadToHead,
    nullable: true,
    description: 'Set for a pairwise run, whose `mean` is its win rate, with a tie as half a win.',
    resolve: headToHeadOf,
  }),
);

builder.objectField(Output, 'baselineOutput', (t) =>
  t.loadable({
    type: Output,
    nullable: true,
    description:
      "The baseline's output that a pairwise evaluator compares this one with. Null unless the baseline covers the item, unchanged.",
    args: { baselineId: t.arg.globalID({ for: Experiment, required: true }) },
    loaderOptions,
    load: (keys: PairKey[], { db }) => loadBaselineSlots(db, keys),
    async resolve({ experimentId, position, trial }, args, { batch }) {
      const baselineId = idOf(args.baselineId);
      found((await batch(sql`select id from experiment where id = ${baselineId}`))[0], 'baseline experiment');
      return { experimentId, position, trial, baselineId };
    },
  }),
);

builder.objectField(EvaluationResult, 'baselineOutput', (t) =>
  t.loadable({
    type: Output,
    nullable: true,
    description: "In a pairwise run, the baseline's output that this one was compared with, as it is now.",
    loaderOptions,
    load: (keys: PairKey[], { db }) => loadBaselineSlots(db, keys),
    async resolve({ runId, experimentId, position, trial }, _, { batch }) {
      const [run] = await batch<Pick<RunRow, 'baselineId'>>(
        sql`select baseline_id from evaluation_run where id = ${runId}`,
      );
      return run?.baselineId == null ? null : { experimentId, position, trial, baselineId: run.baselineId };
    },
  }),
);
