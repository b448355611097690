import type { Json, JsonObject } from '../../base/json.ts';
import { counted } from '../../base/words.ts';
import { attemptTask } from '../../runner/attempt.ts';
import { Outbox } from '../../runner/outbox.ts';
import { runEach } from '../../runner/run-each.ts';
import { graphql } from '../graphql.ts';
import { paginate } from '../paging.ts';
import { createProgress } from '../progress.ts';
import type { Named, Session } from '../session.ts';
import type { ExperimentOptions, TaskItem } from './options.ts';
import { outputSaver } from './saving.ts';

export const DEFAULT_CONCURRENCY = 8;
const DEFAULT_TIMEOUT_MS = 300_000;
const FRESH_FOR_MS = 1_800_000;
const DRAW_EVERY_MS = 100;

const Due = graphql(`
  query DueOutputs($id: ID!, $first: Int = 1000, $after: String, $itemKey: String) {
    node(id: $id) { __typename ... on Experiment {
      outputs(first: $first, after: $after, filter: { status: [MISSING, FAILED], itemKey: $itemKey }) {
        nodes { trial item { key input context metadata tags mediaReferences { field referenceString jsonPath media { mediaId contentType contentLength url urlExpiry } } } }
        pageInfo { hasNextPage endCursor }
      }
    } }
  }
`);

async function* dueItems({ api }: Session, id: string, itemKey?: string): AsyncGenerator<TaskItem> {
  const slots = paginate(async (after, first) => {
    const { node } = await api.request(Due, { id, after, first, itemKey });
    return node?.__typename === 'Experiment' ? node.outputs : null;
  });
  for await (const { trial, item } of slots) {
    const mediaReferences = item.mediaReferences
      .filter(({ field }) => field !== 'EXPECTED_OUTPUT')
      .map(({ media, ...reference }) => ({
        ...reference,
        media: media && { ...media, url: `${api.url}${media.url}` },
      }));
    yield { ...item, trial, metadata: (item.metadata ?? {}) as JsonObject, mediaReferences };
  }
}

/** Items are fetched long before a slow run reaches them, and their URLs last an hour. */
async function withFreshLinks(session: Session, id: string, item: TaskItem): Promise<TaskItem> {
  if (!item.mediaReferences.some(({ media }) => media && Date.parse(media.urlExpiry) < Date.now() + FRESH_FOR_MS))
    return item;
  for await (const { mediaReferences } of dueItems(session, id, item.key)) return { ...item, mediaReferences };
  return item;
}

export async function runTasks(
  session: Session,
  experiment: Named & { due: number },
  options: ExperimentOptions<Json>,
  signal: AbortSignal,
): Promise<void> {
  const { task, concurrency = DEFAULT_CONCURRENCY, timeoutMs = DEFAULT_TIMEOUT_MS, tracing = true } = options;
  const tracer = tracing ? new (await import('./tracing.ts')).ItemTracer(session, experiment.name) : undefined;
  const [saver, progress] = [
    new Outbox(outputSaver(session.api, experiment.id)),
    await createProgress(`Running ${experiment.name}`, session.quiet),
  ];
  let [done, failed] = [0, 0];
  const draw = (): void =>
    progress.update(
      [
        {
          name: 'tasks',
          done,
          total: Math.max(experiment.due, done, 1),
          remark: failed ? counted(failed, 'failure') : '',
        },
      ],
      '',
    );
  const drawing = setInterval(draw, DRAW_EVERY_MS);
  try {
    await runEach(dueItems(session, experiment.id), { concurrency, signal }, async (due) => {
      await saver.ready();
      const item = await withFreshLinks(session, experiment.id, due);
      const call = (signalOf: () => AbortSignal): unknown =>
        task(item, {
          get signal() {
            return signalOf();
          },
        });
      const attempt = () => attemptTask(call, timeoutMs, signal);
      const output = await (tracer ? tracer.trace(item, attempt) : attempt());
      if (!output) return;
      saver.add({ ...output, itemKey: item.key, trial: item.trial });
      done++;
      failed += Number(output.error !== undefined);
    });
  } finally {
    await Promise.all([saver.flush(), tracer?.close()]).finally(() => {
      clearInterval(drawing);
      progress.end();
    });
  }
}
