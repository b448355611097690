import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { folderWith } from '../support/files.ts';

/** What the package managers need. No other setting or key of whoever runs the tests reaches a guide. */
const INHERITED = /^(PATH|HOME|TMPDIR|XDG_\w+|UV_\w+|SSL_CERT_\w+|NODE_EXTRA_CA_CERTS|npm_config_registry|\w+_proxy)$/i;

/** A shell in a new, empty folder, which keeps its variables and its working folder from one command to the next. */
export function openTerminal(settings) {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const env = { ...Object.fromEntries(inherited), ...settings };
  const state = folderWith({ folder: folderWith(), variables: '' });
  const folder = () => readFileSync(join(state, 'folder'), 'utf8').trim();

  function start(line) {
    const keep = `export -p >${state}/variables; pwd >${state}/folder`;
    const script = `exec 2>&1; . ${state}/variables\n${line}\ncode=$?; ${keep}; exit $code`;
    // In a process group of its own, so that npx and what it starts end together.
    const child = spawn('bash', ['-c', script], {
      cwd: folder(),
      env,
      detached: true,
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const job = { output: '', ended: false };
    child.stdout.setEncoding('utf8').on('data', (text) => {
      job.output += text;
    });
    job.exitCode = once(child, 'close').then(([code]) => {
      job.ended = true;
      return code;
    });
    onTestFinished(async () => {
      if (!job.ended) process.kill(-child.pid, 'SIGKILL');
      await job.exitCode;
    });
    return job;
  }

  return {
    folder,
    async run(line) {
      const job = start(line);
      return { exitCode: await job.exitCode, output: job.output };
    },
    /** Starts a server, and returns once it has printed its address. */
    async leaveRunning(line) {
      const job = start(line);
      await expect.poll(() => job.ended || /http:\/\/127\.0\.0\.1:\d+\/\W/.test(job.output)).toBe(true);
      expect(job.ended, `${line}\n${job.output}`).toBe(false);
      return job;
    },
  };
}
