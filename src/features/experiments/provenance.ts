// What an experiment records of where it came from.
import { badInput } from '../../base/errors.ts';
import { publicRemoteUrl } from '../../base/git-remote.ts';
import { checkObject, type Json, type JsonObject } from '../../base/json.ts';
import { checkName } from '../../base/names.ts';
import { quoted } from '../../base/words.ts';
import type { AppConfig, Db } from '../../db/client.ts';
import { holdRow } from '../../db/references.ts';
import { encodeGlobalID } from '../../graphql/global-id.ts';
import { type AppConfigChoice, chooseAppConfig } from '../app-configs/app-configs.ts';

export interface GitState {
  commit: string;
  branch?: string | null;
  dirty?: boolean | null;
  remoteUrl?: string | null;
}

export interface ProvenanceInput extends AppConfigChoice {
  metricsSetId?: number;
  modelConfig?: Json;
  parameters?: Json;
  versionLabel?: string | null;
  git?: GitState | null;
}

export interface Provenance {
  metricsSetId?: number;
  appConfigId?: number;
  modelConfig?: JsonObject;
  parameters: JsonObject;
  versionLabel?: string;
  gitCommit?: string;
  gitBranch?: string;
  gitDirty?: boolean | null;
  gitRemoteUrl?: string;
}

const snapshotOf = ({ id, name, version, contentHash, prompt, model, retrieval }: AppConfig): JsonObject =>
  ({
    app_config_id: encodeGlobalID('AppConfig', id),
    name,
    version,
    content_hash: contentHash,
    prompt,
    model,
    retrieval,
  }) as JsonObject;

function gitColumns({ commit, branch, dirty, remoteUrl }: GitState): Partial<Provenance> {
  if (!/^[\da-f]{7,64}$/i.test(commit))
    throw badInput(`git.commit is ${quoted(commit)}. It must be 7 to 64 hex digits.`);
  return {
    gitCommit: commit.toLowerCase(),
    gitBranch: branch ? checkName(branch, 'git.branch') : undefined,
    gitDirty: dirty,
    gitRemoteUrl: remoteUrl ? publicRemoteUrl(remoteUrl) : undefined,
    versionLabel: `${commit.slice(0, 7).toLowerCase()}${dirty ? '-dirty' : ''}`,
  };
}

/** The experiment's columns. What they pin cannot be edited or deleted until the transaction ends. */
export async function pinProvenance(tx: Db, projectId: number, input: ProvenanceInput): Promise<Provenance> {
  const { metricsSetId, versionLabel, git } = input;
  if (metricsSetId !== undefined) await holdRow(tx, 'metrics_set', metricsSetId, projectId);
  const appConfig = await chooseAppConfig(tx, projectId, input);
  return {
    metricsSetId,
    appConfigId: appConfig?.id,
    modelConfig: appConfig ? snapshotOf(appConfig) : (checkObject(input.modelConfig, 'modelConfig') ?? undefined),
    parameters: checkObject(input.parameters, 'parameters') ?? {},
    ...(git && gitColumns(git)),
    ...(versionLabel != null && { versionLabel: checkName(versionLabel, 'versionLabel') }),
  };
}
