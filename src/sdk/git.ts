import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { publicRemoteUrl } from '../base/git-remote.ts';
import type { SchemaType } from './graphql.ts';

type GitState = SchemaType<'GitStateInput'>;
type Env = NodeJS.ProcessEnv;

function fromCi(env: Env): Partial<GitState> {
  const github = env.GITHUB_REPOSITORY && `${env.GITHUB_SERVER_URL || 'https://github.com'}/${env.GITHUB_REPOSITORY}`;
  const githubBranch = env.GITHUB_HEAD_REF || (env.GITHUB_REF_TYPE !== 'tag' && env.GITHUB_REF_NAME);
  return {
    commit: env.GITHUB_SHA || env.CI_COMMIT_SHA || env.CIRCLE_SHA1 || env.BUILDKITE_COMMIT || env.GIT_COMMIT,
    branch:
      githubBranch ||
      env.CI_MERGE_REQUEST_SOURCE_BRANCH_NAME ||
      env.CI_COMMIT_BRANCH ||
      env.CIRCLE_BRANCH ||
      env.BUILDKITE_BRANCH ||
      env.GIT_BRANCH,
    remoteUrl: github || env.CI_PROJECT_URL || env.CIRCLE_REPOSITORY_URL || env.BUILDKITE_REPO || env.GIT_URL,
  };
}

/** The checkout's state, or else what CI's variables say. Files that git does not track, such as outputs, do not make it dirty. */
export async function detectGit(cwd = process.cwd(), env: Env = process.env): Promise<GitState | undefined> {
  if (/^(1|true|yes)$/i.test(env.EVALGRAPH_DISABLE_GIT ?? env.OPENGRADE_DISABLE_GIT ?? '')) return undefined;
  const git = (...args: string[]): Promise<string | undefined> =>
    promisify(execFile)('git', ['--no-optional-locks', ...args], {
      cwd,
      env,
      timeout: 10_000,
      maxBuffer: 2 ** 28,
    }).then(
      ({ stdout }) => stdout.trim(),
      () => undefined,
    );
  const [head, branch, changes, remote] = await Promise.all([
    git('rev-parse', '--verify', 'HEAD'),
    git('branch', '--show-current'),
    git('status', '--porcelain', '--untracked-files=no'),
    git('config', '--get', 'remote.origin.url'),
  ]);
  const ci = fromCi(env);
  const commit = head || ci.commit;
  if (!commit || !/^[\da-f]{7,64}$/i.test(commit)) return undefined;
  return {
    commit,
    // CI checks out a commit, not a branch.
    branch: branch || ci.branch || undefined,
    dirty: head && changes !== undefined ? changes !== '' : undefined,
    remoteUrl: publicRemoteUrl(remote || ci.remoteUrl || ''),
  };
}
