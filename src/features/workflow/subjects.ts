// What a run scores, for a caller that has the plugin. It is made as a worker makes it, so both see the same samples.
import { ExpectedError, found, orRefusal } from '../../base/errors.ts';
import { groupBy } from '../../base/lists.ts';
import type { EvaluationRun } from '../../db/client.ts';
import { inSizedBatches, MAX_BATCH_BYTES } from '../../db/sized-batches.ts';
import type { Part } from '../../evaluation/large-parts.ts';
import type { PortableSubject } from '../../evaluation/portable-subject.ts';
import type { Services } from '../../graphql/context.ts';
import { loadBaselineSides } from '../experiments/baselines.ts';
import { type Case, readCases } from '../experiments/outputs.ts';
import { storedSubject } from '../experiments/stored-subjects.ts';
import { pairKeysOf } from '../scoring/pairwise-runs.ts';

const OUTPUTS_IN_A_PAGE = 1_000;
/** Large parts are read this many items at a time, until the page is full. */
const ITEMS_WITH_PARTS = 16;

async function portable(
  { db, traces }: Services,
  run: EvaluationRun,
  cases: Case[],
  parts: Part[],
): Promise<PortableSubject[]> {
  const baselines = run.pairwise ? await loadBaselineSides(db, pairKeysOf(run, cases), { answers: true }) : [];
  async function read<Value>(load: () => Promise<Value>): Promise<{ value?: Value; error?: string }> {
    const value = await orRefusal(load);
    return value instanceof ExpectedError ? { error: value.message } : { value };
  }
  return Promise.all(
    cases.map(async (row, at) => {
      const subject = storedSubject({ db, traces, projectId: run.projectId }, row);
      return {
        sample: subject.sample,
        error: subject.error,
        baseline: baselines[at],
        spans: parts.includes('spans') ? await read(async () => subject.loadSpans?.()) : undefined,
        rawTranscript: parts.includes('outputMetadata.transcript')
          ? await read(async () => subject.loadRawTranscript?.())
          : undefined,
        transcript: parts.includes('transcript') ? await read(async () => subject.loadTranscript?.()) : undefined,
      };
    }),
  );
}

/** The outputs after an item's position, in a page of a few megabytes. The server scores failed and missing ones itself. */
export async function subjectsOfRun(
  services: Services,
  run: EvaluationRun,
  after: number,
  parts: Part[],
): Promise<{ subjects: PortableSubject[]; next?: number }> {
  const { db } = services;
  const experiment = found(await db.experiment.findUnique({ where: { id: run.experimentId } }), 'experiment');
  const batches = inSizedBatches<Case>(db, Math.ceil(OUTPUTS_IN_A_PAGE / experiment.trials), (from, _, items) =>
    readCases(from, experiment, { after, items }),
  );
  const { done, value: read } = await batches.next();
  const items = done ? [] : [...groupBy(read, ({ position }) => position).values()];
  const step = parts.length > 0 || run.pairwise ? ITEMS_WITH_PARTS : OUTPUTS_IN_A_PAGE;
  const subjects: PortableSubject[] = [];
  let next: number | undefined;
  for (let at = 0, size = 0; at < items.length && size < MAX_BATCH_BYTES; at += step) {
    const cases = items.slice(at, at + step).flat();
    const more = await portable(
      services,
      run,
      cases.filter(({ failed }) => failed === false),
      parts,
    );
    subjects.push(...more);
    size += JSON.stringify(more).length;
    next = cases.at(-1)?.position;
  }
  return { subjects, next };
}
