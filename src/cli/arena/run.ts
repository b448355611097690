// Runs an arena from this machine, and records it through the schema.
import { setMaxListeners } from 'node:events';
import { badInput, conflict, messageOf } from '../../base/errors.ts';
import { canonicalJson, contentHash, type JsonObject } from '../../base/json.ts';
import { dollars } from '../../base/words.ts';
import { dueCells } from '../../runner/arena/due.ts';
import { type Cell, type Ending, play } from '../../runner/arena/play.ts';
import { Purse } from '../../runner/arena/purse.ts';
import { ACCURACY, saverTo } from '../../runner/arena/saver.ts';
import { interruptible } from '../../runner/interrupt.ts';
import { Dataset, itemsFile } from '../../sdk/datasets.ts';
import { outputSaver } from '../../sdk/experiment/saving.ts';
import { detectGit } from '../../sdk/git.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import { createProgress } from '../../sdk/progress.ts';
import type { Session } from '../../sdk/session.ts';
import type { Prepared } from './prepare.ts';
import { newestArena, storedCases } from './stored.ts';

export const INTERRUPTED = 'It was interrupted. Go on with --resume.';

/** After Ctrl-C, for the calls that are under way. */
const WAIT_FOR_CALLS_MS = 30_000;

const Opened = graphql(`
  fragment Opened on Arena {
    id runsOnServer config
    entries { key model usage { plannedCalls costUsd judgeCostUsd } experiment { id trials modelConfig outputCount failedOutputCount run(name: "accuracy") { config } } }
  }
`);
const Create = graphql(`mutation CreateArena($input: CreateArenaInput!) { createArena(input: $input) { ...Opened } }`, [
  Opened,
]);
const Read = graphql(`query OpenedArena($id: ID!) { node(id: $id) { __typename ...Opened } }`, [Opened]);
const Resume = graphql(`mutation ResumeArena($input: ResumeArenaInput!) { resumeArena(input: $input) { id } }`);
const Finish = graphql(`mutation FinishArena($input: FinishArenaInput!) { finishArena(input: $input) { id } }`);
const RecordResults = graphql(
  `mutation RecordAccuracy($input: RecordResultsInput!) { recordResults(input: $input) { id } }`,
);

export interface RunOptions {
  resume?: boolean;
  label?: string;
  git: boolean;
}

const hashOf = (cases: Prepared['cases']): string =>
  contentHash(cases.map(({ place: _, ...testCase }) => testCase)).slice(0, 16);

async function resume(
  session: Session,
  id: string,
  { config, cases, entrants, scoring }: Prepared,
): Promise<ResultOf<typeof Opened>> {
  const { node: arena } = await session.api.request(Read, { id });
  if (arena?.__typename !== 'Arena' || arena.runsOnServer)
    throw conflict('The newest arena of this name is run by the server, so it cannot be resumed from here.');
  const unlike = (what: string) =>
    conflict(
      `${what} has changed since the arena began, so old and new results would not be alike. Run it without --resume.`,
    );
  if ((arena.config as JsonObject).cases_hash !== hashOf(cases)) throw unlike('A case');
  if (arena.entries[0]?.experiment.trials !== config.run.trials) throw unlike('The number of trials');
  for (const { entry } of entrants)
    if (!arena.entries.some(({ key }) => key === entry.key))
      notice(`warning: ${entry.key} was not in the arena when it began, and is left out.`);
  const stopped = arena.entries.flatMap(({ key, model, experiment }) => {
    const entry = entrants.find((entrant) => entrant.entry.key === key)?.entry;
    const { params, setup } = experiment.modelConfig as JsonObject;
    if (
      entry &&
      canonicalJson([entry.model, entry.params, entry.setup, scoring]) !==
        canonicalJson([model, params, setup, experiment.run?.config])
    )
      throw unlike(`${key} or its scoring`);
    const reason = entry ? entry.skipReason : 'It was left out when the arena was resumed.';
    return reason ? { key, reason } : [];
  });
  await session.api.request(Resume, { input: { id, stopped } });
  return arena;
}

async function open(session: Session, prepared: Prepared, options: RunOptions): Promise<ResultOf<typeof Opened>> {
  const { config, cases, selected, entrants, criteria, scoring } = prepared;
  const { arenaName: name, description, snapshot } = config;
  const begun = options.resume && (await newestArena(session, name));
  if (begun) return resume(session, begun, prepared);
  const input = {
    ...{ name, description, criteria, scoring, label: options.label, trials: config.run.trials },
    config: { ...snapshot, cases_hash: hashOf(cases) },
    datasetId: (await Dataset.mirror(session, name)).id,
    itemsFile: { file: itemsFile(cases, 'cases'), format: 'JSONL' as const, archiveOthers: true },
    selection: selected.length < cases.length ? { keys: selected.map(({ key }) => key) } : undefined,
    entries: entrants.map(({ entry }) => entry),
    git: options.git ? await detectGit(config.folder) : undefined,
  };
  const { createArena } = await session.api.request(Create, { input });
  session.keep();
  return createArena;
}

/** Gives the arena's id, once its ranking is stored. */
export async function runArena(session: Session, prepared: Prepared, options: RunOptions): Promise<string> {
  const [{ api }, { config, entrants, scorers, hooks }] = [session, prepared];
  const contestants = entrants.flatMap(({ entry, contestant }) => (entry.skipReason ? [] : contestant));
  if (contestants.length === 0)
    throw badInput(`No model can run.\n${entrants.map(({ entry }) => `${entry.key}: ${entry.skipReason}`).join('\n')}`);
  const { id, entries } = await open(session, prepared, options);

  const playing = entries.filter(({ key }) => contestants.some((contestant) => contestant.key === key));
  const bars = new Map(
    playing.map(({ key, usage, experiment }) => [
      key,
      {
        name: key,
        done: experiment.outputCount - experiment.failedOutputCount,
        total: usage.plannedCalls,
        remark: '',
        experimentId: experiment.id,
      },
    ]),
  );
  const experimentOf = (key: string): string => bars.get(key)?.experimentId ?? '';
  const saver = saverTo({
    async outputs(key, outputs) {
      await outputSaver(api, experimentOf(key))(outputs);
      const bar = bars.get(key);
      if (bar) bar.done += outputs.length;
    },
    results: (key, results) =>
      api.request(
        RecordResults,
        { input: { experimentId: experimentOf(key), name: ACCURACY, results } },
        { repeatable: true },
      ),
  });
  async function* cells(): AsyncGenerator<Cell> {
    for await (const { item, cells: stored } of storedCases(session, id)) {
      const states = stored
        .filter(({ key }) => bars.has(key))
        .map(({ key, trial, output, result }) => ({
          key,
          trial,
          output: output.status === 'OK' ? output : null,
          resultStatus: result?.status,
        }));
      yield* dueCells({ ...item, metadata: item.metadata as JsonObject | null }, states);
    }
  }

  const { max_run_usd: maxRunUsd, max_model_usd: maxModelUsd, on_exceed } = config.budgets;
  const purse = new Purse(
    { maxRunUsd, maxModelUsd, warnOnly: on_exceed === 'warn' },
    entries.map(({ key, usage }) => ({ key, ...usage })),
  );
  const progress = await createProgress(`Running ${config.arenaName}`);
  const drawing = setInterval(() => progress.update([...bars.values()], `${dollars(purse.totalUsd)} spent`), 200);
  const finish = (ending: Partial<Ending>) => api.request(Finish, { input: { id, ...ending } }, { repeatable: true });
  try {
    const { concurrency, fail_fast: failFast, seed } = config.run;
    await interruptible(async (windDown) => {
      const impatience = new AbortController();
      const { signal } = impatience;
      setMaxListeners(0, signal);
      windDown.addEventListener('abort', () => setTimeout(() => impatience.abort(), WAIT_FOR_CALLS_MS).unref());
      const ending = await play({
        ...saver,
        cells: cells(),
        contestants,
        scorers,
        purse,
        hooks,
        concurrency,
        failFast,
        seed,
        signal,
        windDown,
      }).finally(saver.flush);
      await finish(windDown.aborted ? { ...ending, stopReason: INTERRUPTED } : ending);
    });
  } catch (error) {
    if ((error as { code?: string }).code !== 'UNREACHABLE')
      await finish({ stopReason: messageOf(error) }).catch(() => {});
    throw error;
  } finally {
    clearInterval(drawing);
    progress.end();
  }
  for (const key of purse.enforced ? [] : [undefined, ...bars.keys()]) {
    const excess = purse.excess(key);
    if (excess) notice(`warning: ${key ? `${key}: ` : ''}${excess}`);
  }
  return id;
}
