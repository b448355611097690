import { contentHash } from '../../base/content-hash.ts';
import { badInput, notFound } from '../../base/errors.ts';
import type { VersionGuard } from '../../base/guards.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import type { AppConfig, AppConfigAlias, Database, Db } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import type { Caller } from '../../graphql/access.ts';
import { logActivity, versionName } from '../../graphql/activity.ts';
import { nextVersion } from '../projects/next-version.ts';
import { lockProject } from '../projects/projects.ts';

export interface AppConfigInput extends VersionGuard {
  name: string;
  description?: string | null;
  prompt?: Json;
  model?: Json;
  retrieval?: Json;
  /** Returns the name's latest version, instead of adding one, if it has the same content. */
  reuse?: boolean | null;
}

export function createAppConfig(db: Database, projectId: number, input: AppConfigInput): Promise<AppConfig> {
  const name = checkName(input.name);
  const part = (field: 'prompt' | 'model' | 'retrieval'): JsonObject => checkObject(input[field], field) ?? {};
  const content = { prompt: part('prompt'), model: part('model'), retrieval: part('retrieval') };
  const data = { projectId, name, description: input.description, ...content, contentHash: contentHash(content) };
  return db.$transaction(async (tx) => {
    const version = await nextVersion(tx, 'app_config', projectId, name, input);
    const same = { projectId, name, version: version - 1, contentHash: data.contentHash };
    return (
      (input.reuse && (await tx.appConfig.findFirst({ where: same }))) ||
      tx.appConfig.create({ data: { ...data, version } })
    );
  });
}

/** Creates the alias, or moves it. */
export function setAppConfigAlias(
  { db, caller }: { db: Database; caller: Caller },
  typedName: string,
  appConfigId: number,
): Promise<AppConfigAlias> {
  const name = checkName(typedName);
  return db.$transaction(async (tx) => {
    const config = await holdRow<AppConfig>(tx, 'app_config', appConfigId);
    const { projectId } = config;
    await lockProject(tx, projectId);
    const where = { projectId_name: { projectId, name } };
    const from = (await tx.appConfigAlias.findUnique({ where, include: { appConfig: true } }))?.appConfig;
    const alias = await tx.appConfigAlias.upsert({
      where,
      create: { projectId, name, appConfigId },
      update: { appConfigId },
    });
    if (from?.id === appConfigId) return alias;
    await logActivity(tx, caller, {
      projectId,
      action: 'MOVED',
      type: 'AppConfigAlias',
      id: alias.id,
      name,
      before: from && { appConfig: versionName(from) },
      after: { appConfig: versionName(config) },
    });
    return alias;
  });
}

export interface AppConfigChoice {
  appConfigId?: number;
  appConfigAlias?: string | null;
}

/** The config that an id or an alias names, if either is given. It cannot be deleted until the transaction ends. */
export async function chooseAppConfig(
  tx: Db,
  projectId: number,
  choice: AppConfigChoice,
): Promise<AppConfig | undefined> {
  const { appConfigId, appConfigAlias: name } = choice;
  if (name == null) return appConfigId === undefined ? undefined : holdRow(tx, 'app_config', appConfigId, projectId);
  if (appConfigId !== undefined) throw badInput('Give appConfigId or appConfigAlias, not both.');
  const aliases = await tx.appConfigAlias.findMany({ where: { projectId } });
  const alias = aliases.find((candidate) => candidate.name === name);
  if (alias) return holdRow(tx, 'app_config', alias.appConfigId);
  const names = aliases.map((known) => known.name);
  throw notFound(`The project has no app config alias ${quoted(name)}.${didYouMean(name, names)}`);
}
