import { execFile } from 'node:child_process';
import { packagePath } from '../../src/base/package.ts';

const INHERITED = ['PATH', 'HOME', 'TMPDIR'].map((name) => [name, process.env[name]]);

/** Runs a Node program to its end, with none of the settings of whoever runs the tests. */
export function runNode(args, { cwd, env } = {}) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      args,
      { cwd, env: { ...Object.fromEntries(INHERITED), ...env } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
  });
}

/** The built command. Text is split at spaces; a list is passed as it is. */
export const commandLine =
  (options) =>
  (...parts) =>
    runNode(
      [packagePath('dist/cli/main.js'), ...parts.flatMap((part) => (Array.isArray(part) ? part : part.split(' ')))],
      options,
    );

/** The command, pointed at a test's project. */
export const commandFor = ({ api, slug }, cwd, env = {}) =>
  commandLine({ cwd, env: { EVALGRAPH_URL: api.url, EVALGRAPH_PROJECT: slug, ...env } });

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join('');
