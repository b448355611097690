#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { messageOf } from '../base/errors.ts';
import { packageVersion } from '../base/package.ts';
import { notice } from '../sdk/notice.ts';
import { activityCommand } from './commands/activity.ts';
import { aliasCommand } from './commands/alias.ts';
import { arenaCommand } from './commands/arena.ts';
import { checkCommand } from './commands/check.ts';
import { compareCommand } from './commands/compare.ts';
import { compareReleasesCommand } from './commands/compare-releases.ts';
import { deleteCommand } from './commands/delete.ts';
import { diffCommand } from './commands/diff.ts';
import { exportCommand } from './commands/export.ts';
import { groupsCommand } from './commands/groups.ts';
import { importCommand } from './commands/import.ts';
import { keysCommand } from './commands/keys.ts';
import { listCommand } from './commands/list.ts';
import { logCommand } from './commands/log.ts';
import { invitationsCommand, membersCommand } from './commands/members.ts';
import { monitorsCommand } from './commands/monitors.ts';
import { moveCommand } from './commands/move.ts';
import { pluginCommand } from './commands/plugin.ts';
import { promptCommand } from './commands/prompt.ts';
import { queuesCommand } from './commands/queues.ts';
import { retryCommand } from './commands/retry.ts';
import { runCommand } from './commands/run.ts';
import { saveCommand } from './commands/save.ts';
import { scoreCommand } from './commands/score.ts';
import { serveCommand, workerCommand } from './commands/serve.ts';
import { sessionCommand, sessionsCommand } from './commands/sessions.ts';
import { showCommand } from './commands/show.ts';
import { testJudgeCommand } from './commands/test-judge.ts';
import { tracesCommand } from './commands/traces.ts';
import { usersCommand } from './commands/users.ts';
import { dropBlankVariables } from './environment.ts';
import { EXIT, exitCodeOf } from './exit.ts';

const program = new Command('evalgraph')
  .description('Tells you whether a change to an LLM application made it better, and whether it may ship.')
  .version(packageVersion)
  .exitOverride()
  .showHelpAfterError('Add --help to see how it is used.')
  .addHelpText(
    'after',
    `
Start with:
  evalgraph run cases.csv old-outputs.jsonl new-outputs.jsonl -e exact_match

Commands need no server: they open the database in ./.evalgraph, or at DATABASE_URL.
Exit codes: 0 passed, 1 the gate failed, 2 bad usage or input, 3 infrastructure.`,
  );

const groups: Record<string, ((program: Command) => void)[]> = {
  'From files to a verdict:': [runCommand, importCommand, scoreCommand, retryCommand, compareCommand, checkCommand],
  'Choosing a prompt or a model:': [promptCommand, arenaCommand],
  'Production:': [tracesCommand, sessionsCommand, sessionCommand, groupsCommand, compareReleasesCommand],
  'Reviews by people:': [queuesCommand, testJudgeCommand],
  'Looking and keeping:': [
    listCommand,
    showCommand,
    diffCommand,
    exportCommand,
    saveCommand,
    logCommand,
    aliasCommand,
    deleteCommand,
    activityCommand,
  ],
  'Operating:': [serveCommand, workerCommand, moveCommand, monitorsCommand, keysCommand, pluginCommand],
  'People:': [usersCommand, membersCommand, invitationsCommand],
};
for (const [heading, commands] of Object.entries(groups)) {
  program.commandsGroup(heading);
  for (const add of commands) add(program);
}

dropBlankVariables();

// A reader such as `head` may stop early. That changes no verdict, so the command goes on to its own exit code.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') throw error;
});
// Node's own code for a crash is 1, which would read as a failed gate.
process.on('uncaughtException', (error) => {
  notice(`error: ${error.stack}`);
  process.exit(EXIT.infrastructure);
});

try {
  await program.parseAsync();
} catch (error) {
  const isUsage = error instanceof CommanderError;
  process.exitCode = isUsage ? error.exitCode && EXIT.badInput : exitCodeOf(error);
  if (!isUsage) notice(`error: ${messageOf(error)}`);
  if (process.exitCode && process.argv.includes('--json')) {
    const code = isUsage ? 'BAD_USER_INPUT' : ((error as { code?: string }).code ?? 'INFRASTRUCTURE');
    console.log(JSON.stringify({ error: { code, message: messageOf(error) } }));
  }
}
