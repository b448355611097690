import { cleanText } from '../../base/clean.ts';
import { Problems } from '../../base/errors.ts';
import { isObject } from '../../base/json.ts';
import { extended } from '../../base/objects.ts';
import { counted, listed } from '../../base/words.ts';
import { type Db, type Experiment, jsonColumn } from '../../db/client.ts';
import { writeOverlapped } from '../../db/overlap.ts';
import { type Batches, execute, raw, recordSet, rowForEach, snakeCase, sql } from '../../db/sql.ts';
import { hasFailed, type OutputContent, withTranscriptRead } from '../../evaluation/sample.ts';
import { isAbandoned, simulationFault, withoutPartialUsage } from '../../evaluation/simulation.ts';
import { BadValue } from '../../formats/record.ts';
import { announceOutputs, type PositionAndTrial } from './arrivals.ts';
import { lockExperiment, MAX_TRIALS } from './experiments.ts';
import { type LocatedOutput, OutputLocator } from './locate-outputs.ts';
import { mergeOutput } from './merge-output.ts';
import type { OutputDraft } from './output-draft.ts';
import { loadSlots, OUTPUT_FIELDS, type OutputField, outputFields } from './outputs.ts';
import { keepOwnCalls } from './own-calls.ts';
import { outdateClientResults, outdateRunsAgainst, outdateServerRuns } from './staleness.ts';

const AMOUNTS = [
  'latencyMs',
  'inputTokens',
  'outputTokens',
  'totalTokens',
  'costUsd',
  'attempts',
  'spanCount',
] as const;
/** Two counts of tokens must still add up to an Int. */
const MAX_AMOUNT = 1e9;

export interface RecordOptions {
  dryRun?: boolean | null;
  /** Raises the experiment's number of trials to the highest that an output names. */
  growTrials?: boolean;
  /** Is shown each batch once its items are found. */
  onLocated?(outputs: LocatedOutput[], problems: Problems): Promise<void>;
}

export interface Recording {
  experiment: Experiment;
  created: number;
  updated: number;
  unchanged: number;
}

type Row = OutputContent & { position: number; trial: number };

const hasSucceeded = (output: OutputContent): boolean => !hasFailed(output) && !isAbandoned(output);

function faultOf(draft: OutputDraft, trials: number): string | undefined {
  const { trial, metadata } = draft;
  if (draft.itemKey == null && draft.input == null) return "it does not name its item. Give the item's id.";
  if (trial != null && trial < 1) return `trial is ${trial}, but trials count from 1.`;
  if (trial != null && trial > trials)
    return `trial is ${trial}, but the experiment allows ${counted(trials, 'trial')}.`;
  if (metadata != null && !isObject(metadata)) return 'metadata must be a JSON object.';
  const simulation = draft.simulation != null && simulationFault(draft.simulation);
  if (simulation) return simulation;
  const outOfRange = AMOUNTS.find((field) => !((draft[field] ?? 0) >= 0 && (draft[field] ?? 0) <= MAX_AMOUNT));
  return (
    outOfRange && `${outOfRange} is ${draft[outOfRange]}. It must be from 0 to ${MAX_AMOUNT.toLocaleString('en-US')}.`
  );
}

async function store(tx: Db, experimentId: number, outputs: Row[]): Promise<void> {
  if (outputs.length === 0) return;
  const types = outputFields.map((field) => `"${field}" ${OUTPUT_FIELDS[field]}`).join(', ');
  const columns = ['failed', ...outputFields.map(snakeCase)];
  const records = outputs.map((output) =>
    extended(output, { place: undefined, input: undefined, failed: hasFailed(output) }),
  );
  await execute(
    tx,
    sql`
    insert into output (experiment_id, position, trial, ${raw(columns.join(', '))})
    select ${experimentId}, r.* from ${recordSet(records, 'r', `position int, trial int, failed bool, ${types}`)}
    on conflict (experiment_id, position, trial) do update
    set ${raw(columns.map((column) => `${column} = excluded.${column}`).join(', '))}, recorded_at = now()`,
  );
}

/** One call's worth of outputs, under the experiment's lock. */
class OutputWrite {
  readonly counts = { created: 0, updated: 0, unchanged: 0 };
  readonly conflicts = new Problems();
  newlyFailed = 0;
  affectsScores = false;
  /** An output that had succeeded was changed in a way that evaluators can see. */
  revisesSuccess = false;
  readonly newlySucceeded: PositionAndTrial[] = [];
  readonly #tx: Db;
  readonly #experiment: Experiment;

  constructor(tx: Db, experiment: Experiment) {
    this.#tx = tx;
    this.#experiment = experiment;
  }

  /** The rows to store for a batch, and the outputs among them that an existing result may rest on. */
  async reconcile(outputs: LocatedOutput[]): Promise<{ rows: Row[]; revised: Row[] }> {
    const { id: experimentId, outputCount } = this.#experiment;
    const slots =
      outputCount === 0
        ? []
        : await loadSlots(
            this.#tx,
            outputs.map(({ position, trial }) => ({ experimentId, position, trial })),
            { transcripts: true },
          );
    const rows: Row[] = [];
    const revised: LocatedOutput[] = [];
    const overwrites: (LocatedOutput & { fields: OutputField[] })[] = [];
    for (const [at, output] of outputs.entries()) {
      const old = slots[at];
      if (old?.failed == null) {
        this.counts.created++;
        this.newlyFailed += Number(hasFailed(output));
        this.affectsScores = true;
        rows.push(output);
        if (hasSucceeded(output)) this.newlySucceeded.push([output.position, output.trial]);
        continue;
      }
      const { content, changed, overwritten, affectsScores } = mergeOutput(old, output);
      this.counts[changed.length > 0 ? 'updated' : 'unchanged']++;
      this.newlyFailed += Number(hasFailed(content)) - Number(old.failed);
      this.affectsScores ||= affectsScores;
      const hadSucceeded = !old.failed && !isAbandoned(old);
      this.revisesSuccess ||= affectsScores && hadSucceeded;
      if (!hadSucceeded && hasSucceeded(content)) this.newlySucceeded.push([output.position, output.trial]);
      if (affectsScores) revised.push(output);
      if (changed.length > 0) rows.push({ ...content, position: output.position, trial: output.trial });
      if (overwritten.length > 0) overwrites.push({ ...output, fields: overwritten });
    }
    if (overwrites.length > 0) await this.#refuseScored(overwrites);
    return { rows, revised };
  }

  async #refuseScored(overwrites: (LocatedOutput & { fields: OutputField[] })[]): Promise<void> {
    const scored = await rowForEach(
      this.#tx,
      overwrites.map(({ position, trial }) => ({ position, trial })),
      'position int, trial int',
      sql`select from evaluation_run run
          where experiment_id = ${this.#experiment.id} and (status in ('QUEUED', 'RUNNING') or (
            select not missing from evaluation_result where (run_id, position, trial) = (run.id, k.position, k.trial)))`,
    );
    for (const [at, { place, fields }] of overwrites.entries()) {
      if (!scored[at]) continue;
      this.conflicts.add(
        place,
        `this output has been scored, so its ${listed(fields)} cannot change. Make a new experiment.`,
      );
    }
  }
}

/** Records outputs, all or none. Call it in a transaction. */
export async function recordOutputs(
  tx: Db,
  experimentId: number,
  read: (problems: Problems) => Batches<OutputDraft>,
  { dryRun, growTrials, onLocated }: RecordOptions = {},
): Promise<Recording> {
  const experiment = await lockExperiment(tx, experimentId);
  const problems = new Problems();
  const locator = new OutputLocator(tx, experiment, problems);
  const write = new OutputWrite(tx, experiment);
  let { trials } = experiment;
  async function* changes(): AsyncGenerator<{ rows: Row[]; revised: Row[] }> {
    for await (const drafts of read(problems)) {
      const valid = drafts.map(cleanText).flatMap((draft) => {
        try {
          const fault = faultOf(draft, growTrials ? MAX_TRIALS : trials);
          if (!fault) return withTranscriptRead(withoutPartialUsage(draft));
          problems.add(draft.place, fault);
        } catch (error) {
          if (!(error instanceof BadValue)) throw error;
          problems.add(draft.place, `transcript ${error.message}`);
        }
        return [];
      });
      const located = await keepOwnCalls(tx, experiment, await locator.locate(valid));
      await onLocated?.(located, problems);
      const { rows, revised } = await write.reconcile(located);
      for (const { trial } of rows) trials = Math.max(trials, trial);
      if (!dryRun && !problems.any && !write.conflicts.any) yield { rows, revised };
    }
  }
  await writeOverlapped(changes(), async ({ rows, revised }) => {
    await store(tx, experimentId, rows);
    await outdateClientResults(tx, experimentId, revised);
  });
  problems.throwIfAny();
  write.conflicts.throwIfAny('CONFLICT');
  if (dryRun || write.counts.created + write.counts.updated === 0) return { experiment, ...write.counts };

  const onlyArrivals = !write.revisesSuccess && trials === experiment.trials;
  if (write.affectsScores) await outdateServerRuns(tx, experimentId, { onlyArrivals });
  if (write.affectsScores) await outdateRunsAgainst(tx, experimentId);
  if (experiment.status === 'RUNNING') await announceOutputs(tx, experiment, write.newlySucceeded);
  const counters = {
    outputCount: { increment: write.counts.created },
    failedOutputCount: { increment: write.newlyFailed },
  };
  const updated = await tx.experiment.update({
    where: { id: experimentId },
    data: { ...counters, trials, usage: jsonColumn(null) },
  });
  return { experiment: updated, ...write.counts };
}
