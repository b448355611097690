// Evaluators that are functions of the user's program.

import { isPairwise } from '../../evaluation/pairwise.ts';
import type { Sample } from '../../plugin/index.ts';
import { skipFor } from '../../plugin-host/evaluation.ts';
import { prepare, runInProcess } from '../../plugin-host/in-process.ts';
import type { Result, RunResult } from '../../plugin-host/types.ts';
import type { TaskRun } from '../../runner/run-tasks.ts';
import { badInput } from '../errors.ts';
import { notice } from '../notice.ts';
import type { Against } from '../scoring.ts';
import type { Session } from '../session.ts';
import type { Summariser } from './figures.ts';
import { directionsOf, saveResults } from './saving.ts';
import { subjectOfSlot } from './stored-samples.ts';
import type { StoredSlot } from './stored-slots.ts';

export type Local = Awaited<ReturnType<typeof prepare>> & { name: string; threshold?: number };

/** Takes a function, an object with a name, or a plugin's evaluator. */
export async function prepareLocal(choice: object, method: 'evaluate' | 'evaluateRun'): Promise<Local> {
  const given: { name?: string; kind?: string; threshold?: number } =
    typeof choice === 'function' ? { name: choice.name, [method]: choice } : choice;
  const { name = given.kind, threshold, ...evaluator } = given;
  if (!(method in given)) throw badInput(`${name} needs a function named ${method} here.`);
  if (!name)
    throw badInput('A local evaluator needs a name for its metric. Use a named function, or { name, evaluate }.');
  const prepared = await prepare({ kind: 'local', version: '1', description: name, ...evaluator }).catch(
    (error: Error) => {
      throw badInput(`The evaluator ${name}: ${error.message}`);
    },
  );
  if (prepared.uses.length > 0)
    throw badInput(
      `The evaluator ${name} uses ${prepared.uses[0]}, which only the server provides. Load it with "plugins", and name its kind.`,
    );
  return { ...prepared, name, threshold };
}

export type LocalScoring = NonNullable<TaskRun<StoredSlot>['scoring']> & {
  /** Set when an evaluator is pairwise: the slots must be read with this baseline's outputs. */
  baselineId?: string;
};

/**
 * Opens a run for each evaluator, and gives them in the form that the task runner takes.
 * Call it before any task runs, so that a name or a threshold which the server refuses costs nothing.
 */
export async function openLocalRuns(
  session: Session,
  experimentId: string,
  locals: Local[],
  { forComparison = false, against }: { forComparison?: boolean; against?: Against } = {},
): Promise<LocalScoring> {
  const { api } = session;
  const settings = new Map(
    locals.map(({ name, info, threshold }) => [
      name,
      { version: info.version, threshold, forComparison, betterWhen: directionsOf(info) },
    ]),
  );
  const running: Local[] = [];
  let baselineId: string | undefined;
  for (const local of locals) {
    const { name, info } = local;
    // An alias is resolved once, so that every run has the same baseline even if it moves meanwhile.
    const baseline = baselineId
      ? { baselineId }
      : { baselineId: against?.baselineId, baselineAlias: against?.baselineAlias };
    const opening = { experimentId, name, ...settings.get(name), newRun: !forComparison, results: [] };
    const { recordResults: run } = await saveResults(
      api,
      isPairwise(info) ? { ...opening, pairwise: true, ...baseline } : opening,
    );
    baselineId ??= run.baseline?.id;
    if (run.skipReason) notice(`warning: ${name} did not run. ${run.skipReason}`);
    else running.push(local);
  }
  const pairingOf = (name: string) =>
    running.some((local) => local.name === name && isPairwise(local.info)) && { pairwise: true, baselineId };
  return {
    baselineId,
    evaluators: running.map(({ name, info, parts, work, threshold = null }) => {
      const evaluateOne = async (sample: Sample): Promise<Result> =>
        skipFor({ ...info, kind: name }, sample) ?? runInProcess<Result>(work, sample, info.timeoutMs);
      const partsFor = async (samples: Sample[]) => new Map(parts.length > 0 ? samples.map((one) => [one, parts]) : []);
      return {
        name,
        threshold,
        pairwise: isPairwise(info),
        partsFor,
        run: (samples) => Promise.all(samples.map(evaluateOne)),
      };
    }),
    subjectOf: (slot, output, stored) => subjectOfSlot(session, slot, output, stored),
    saveResults: (_, name, results) =>
      saveResults(api, { experimentId, name, ...settings.get(name), ...pairingOf(name), results }),
  };
}

export const summariserOf = ({ name, parts, work, info }: Local): Summariser => ({
  name,
  parts,
  run: (items) => runInProcess<RunResult>(work, items, info.timeoutMs),
});
