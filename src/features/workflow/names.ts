// What the names that users type stand for.
import { notFound } from '../../base/errors.ts';
import { parseGlobalID } from '../../base/global-id.ts';
import { isSlug } from '../../base/names.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { Db, Experiment } from '../../db/client.ts';
import { allOf, firstRow, raw, rows, sql } from '../../db/sql.ts';
import { type Caller, projectsWith, requireProject } from '../../graphql/access.ts';
import { idOf } from '../../graphql/global-id.ts';
import { aliasTarget } from '../experiments/aliases.ts';

const NAMES_SEARCHED = 200;
const NAMES_LISTED = 10;

/** A project as a caller names it. It has no id until something is written to it. */
export interface Scope {
  db: Db;
  caller: Caller;
  slug: string;
  projectId?: number;
}

export async function scopeOf({ db, caller }: { db: Db; caller: Caller }, slug: string): Promise<Scope> {
  const project = await db.project.findUnique({ where: { slug }, select: { id: true } });
  requireProject(caller, project?.id ?? null);
  return { db, caller, slug, projectId: project?.id };
}

const TABLES = {
  dataset: 'dataset',
  experiment: 'experiment',
  alias: 'experiment_alias',
  policy: 'release_policy',
  'metrics set': 'metrics_set',
  'app config': 'app_config',
};

export type Noun = keyof typeof TABLES;

/** NAME, or NAME@VERSION. */
export function versioned(reference: string): { name: string; version?: number } {
  const [, name, version] = /^(.+)@v?(\d{1,9})$/.exec(reference) ?? [];
  return name ? { name, version: Number(version) } : { name: reference };
}

export const withoutAliasPrefix = (reference: string): string => reference.replace(/^alias:/, '');

async function namesOf({ db, projectId }: Scope, noun: Noun): Promise<string[]> {
  const order = noun === 'experiment' ? sql`max(id) desc` : sql`name`;
  const found = await rows<{ name: string }>(
    db,
    sql`select name from ${raw(TABLES[noun])} where project_id = ${projectId} group by name order by ${order} limit ${NAMES_SEARCHED}`,
  );
  return found.map(({ name }) => name);
}

/** For a project's name that was given where its slug belongs. */
export async function whyNotASlug({ db, caller, slug }: Scope): Promise<string> {
  const named = await db.project.findFirst({ where: { name: slug, id: { in: projectsWith(caller, 'READ') } } });
  return named
    ? `${quoted(slug)} is the name of a project. Give its slug, ${quoted(named.slug)}.`
    : `There is no project ${quoted(slug)}, and it will not do as a slug, which has up to 64 lower-case letters, digits, "-" and "_". "evalgraph save project" makes a project of any name, and prints its slug.`;
}

/** Says that there is none of that name, and what may have been meant. */
export async function whyNotFound(scope: Scope, noun: Noun, name: string): Promise<string> {
  const { slug, projectId } = scope;
  if (projectId === undefined) {
    if (!isSlug(slug)) return whyNotASlug(scope);
    return `There is no project ${quoted(slug)}. Import something into it first, or choose another with --project.`;
  }
  const aliases = noun === 'experiment' ? await namesOf(scope, 'alias') : [];
  const known = [...new Set([...(await namesOf(scope, noun)), ...aliases])];
  const listing = known.length > 0 ? ` There are: ${known.slice(0, NAMES_LISTED).join(', ')}.` : '';
  return `The project ${quoted(slug)} has no ${noun} ${quoted(name)}.${didYouMean(name, known) || listing}`;
}

export async function orNotFound<Row>(
  scope: Scope,
  row: Row | null | undefined,
  noun: Noun,
  name: string,
): Promise<Row> {
  if (row == null) throw notFound(await whyNotFound(scope, noun, name));
  return row;
}

/** The newest row of that name, or the one of that version. */
export async function findNamed<Row>(
  { db, projectId }: Scope,
  table: string,
  { name, version }: { name: string; version?: number },
): Promise<Row | undefined> {
  if (projectId === undefined) return undefined;
  const where = allOf(
    sql`project_id = ${projectId} and name = ${name.trim()}`,
    version !== undefined && sql`version = ${version}`,
  );
  return firstRow<Row>(db, sql`select * from ${raw(table)} where ${where} order by id desc limit 1`);
}

export interface Named {
  id: number;
  name: string;
}

/** From NAME or NAME@VERSION. */
export const resolveVersioned = async <Row extends Named>(
  scope: Scope,
  noun: 'policy' | 'metrics set' | 'app config',
  reference: string,
): Promise<Row> => orNotFound(scope, await findNamed<Row>(scope, TABLES[noun], versioned(reference)), noun, reference);

/** What a name could mean. An experiment can also be named by its id, and an alias for certain as `alias:NAME`. */
export async function lookUpExperiment(
  scope: Scope,
  reference: string,
): Promise<{ named?: Experiment; aliased?: Experiment }> {
  const { db, projectId } = scope;
  const name = withoutAliasPrefix(reference);
  const aliased = projectId === undefined ? undefined : await aliasTarget(db, projectId, name);
  if (name !== reference) return { aliased };
  const named = await findNamed<Experiment>(scope, 'experiment', { name });
  return { aliased, named: named ?? (await experimentById(scope, reference)) };
}

/** An id needs no project beside it, so it is found in any that the caller reaches. */
async function experimentById({ db, caller }: Scope, reference: string): Promise<Experiment | undefined> {
  const globalId = parseGlobalID(reference);
  if (globalId?.typename !== 'Experiment') return undefined;
  const where = { id: idOf(globalId), projectId: { in: projectsWith(caller, 'READ') } };
  return (await db.experiment.findFirst({ where })) ?? undefined;
}

/** As a baseline, `main` means the alias even if an experiment has that name too; anywhere else, the experiment. */
export async function resolveExperiment(
  scope: Scope,
  reference: string,
  aliases: 'first' | 'last' | 'never',
): Promise<Experiment> {
  const { named, aliased } = await lookUpExperiment(scope, reference);
  const found = { first: aliased ?? named, last: named ?? aliased, never: named }[aliases];
  return orNotFound(scope, found, 'experiment', aliases === 'never' ? reference : withoutAliasPrefix(reference));
}

/** An alias comes before a name. */
export async function resolveAppConfig(scope: Scope, reference: string): Promise<Named> {
  const alias = await findNamed<{ appConfigId: number }>(scope, 'app_config_alias', { name: reference });
  const aliased = alias && (await scope.db.appConfig.findUnique({ where: { id: alias.appConfigId } }));
  return aliased ?? resolveVersioned(scope, 'app config', reference);
}
