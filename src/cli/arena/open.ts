// Makes the arena that a command is to run, or opens the one that it resumes.

import { contentHash } from '../../base/content-hash.ts';
import { conflict, notFound } from '../../base/errors.ts';
import { canonicalJson, type JsonObject } from '../../base/json.ts';
import { itemsFile } from '../../sdk/datasets.ts';
import { detectGit } from '../../sdk/git.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import type { Prepared } from './prepare.ts';

const Opened = graphql(`
  fragment Opened on Arena {
    id config pairwise stopEarlyNote
    entries { key model dropReason usage { plannedCalls costUsd judgeCostUsd } experiment { id trials modelConfig outputCount failedOutputCount run(name: "accuracy") { config } } }
  }
`);
export type OpenedArena = ResultOf<typeof Opened>;

const Create = graphql(
  `mutation CreateArena($input: CreateArenaInput!) { createArena(input: $input) { ...Opened itemWarnings } }`,
  [Opened],
);
const Read = graphql(`query OpenedArena($id: ID!) { node(id: $id) { __typename ...Opened } }`, [Opened]);
const Resume = graphql(`mutation ResumeArena($input: ResumeArenaInput!) { resumeArena(input: $input) { ...Opened } }`, [
  Opened,
]);

export interface RunOptions {
  resume?: boolean;
  cache: boolean;
  label?: string;
  git: boolean;
}

const hashOf = (cases: Prepared['cases']): string =>
  contentHash(cases.map(({ place: _, ...testCase }) => testCase)).slice(0, 16);

const pairwiseOf = (pin: Prepared['matching']) => (pin ? { kind: pin.kind, config: pin.config } : null);

/** Call it under the arena's lease, so that what it reads of earlier work is final. */
export async function resumeArena(
  session: Session,
  id: string,
  { config, cases, entrants, scoring, matching }: Prepared,
): Promise<OpenedArena> {
  const { node: arena } = await session.api.request(Read, { id });
  if (arena?.__typename !== 'Arena') throw notFound('The arena has been deleted.');
  const unlike = (what: string) =>
    conflict(
      `${what} has changed since the arena began, so old and new results would not be alike. Run it without --resume.`,
    );
  if ((arena.config as JsonObject).cases_hash !== hashOf(cases)) throw unlike('A case');
  if (arena.entries[0]?.experiment.trials !== config.run.trials) throw unlike('The number of trials');
  if (canonicalJson(arena.pairwise) !== canonicalJson(pairwiseOf(matching))) throw unlike('The pairwise evaluator');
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
  return (await session.api.request(Resume, { input: { id, stopped, stopEarly: config.run.stop_early } })).resumeArena;
}

export async function createArena(session: Session, prepared: Prepared, options: RunOptions): Promise<OpenedArena> {
  const { config, cases, selected, entrants, criteria, scoring, matching } = prepared;
  const { arenaName: name, description, snapshot } = config;
  const input = {
    ...{ name, description, criteria, scoring, label: options.label, trials: config.run.trials },
    config: { ...snapshot, cases_hash: hashOf(cases) },
    datasetId: (await session.dataset({ name, mirror: true })).id,
    itemsFile: { file: itemsFile(cases, 'cases'), format: 'JSONL' as const, archiveOthers: true, reuseSettings: false },
    selection: selected.length < cases.length ? { keys: selected.map(({ key }) => key) } : undefined,
    pairwise: pairwiseOf(matching),
    stopEarly: config.run.stop_early,
    // A model's seed may be wider than the schema's 32 bits.
    seed: config.run.seed === undefined ? undefined : config.run.seed | 0,
    entries: entrants.map(({ entry }) => entry),
    git: options.git ? await detectGit(config.folder) : undefined,
  };
  const { createArena: arena } = await session.api.request(Create, { input });
  session.keep();
  for (const warning of arena.itemWarnings) notice(`warning: ${warning}`);
  return arena;
}
