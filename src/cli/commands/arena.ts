import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { badInput, conflict } from '../../base/errors.ts';
import { packagePath } from '../../base/package.ts';
import { counted, dollars, fixed } from '../../base/words.ts';
import type { ArenaData } from '../../reports/arena.ts';
import { matchesOf } from '../../runner/arena/matches.ts';
import { notice } from '../../sdk/notice.ts';
import type { HistoryOptions } from '../arena/history.ts';
import type { RunOptions } from '../arena/open.ts';
import type { Overrides, Prepared } from '../arena/prepare.ts';
import { EXIT } from '../exit.ts';
import { prepareToWrite } from '../files.ts';
import {
  amount,
  type ClientOptions,
  commaList,
  examples,
  pairs,
  repeated,
  wholeNumber,
  withConnection,
} from '../options.ts';
import { show, table } from '../output.ts';
import { inSession } from '../session.ts';

type Running = ClientOptions & Overrides & RunOptions & { dryRun?: boolean; yes?: boolean; failUnder?: number };
type Reporting = ClientOptions & {
  weight?: [string, string][];
  markdown?: string;
  csv?: string;
  jsonFile?: string;
  failUnder?: number;
};

const FAIL_UNDER =
  "exit with 1 unless the arena completed and the winner's composite reaches this, with all its results scored";

const withOverrides = (command: Command): Command =>
  command
    .argument('[dir]', 'the folder with config.yaml', '.')
    .option('--models <keys>', 'only these models', commaList)
    .option('--ids <ids>', 'only these cases', commaList)
    .option('--tags <tags>', 'only cases with any of these tags', commaList)
    .option('--exclude-tags <tags>', 'no cases with these tags', commaList)
    .option('--limit <n>', 'only the first cases', wholeNumber(1))
    .option('--trials <n>', 'runs of each case', wholeNumber(1, 100))
    .option('--allow-exec', 'let code_exec run what the models write, unsandboxed');

function showPlan(
  { config, selected, entrants, matching, warnings }: Prepared,
  options: { json?: boolean },
): Promise<void> {
  const models = entrants.map(({ estimate, entry }) => ({ ...estimate, skipReason: entry.skipReason }));
  const rows = models.map(({ key, calls, costUsd, skipReason }) => [
    key,
    calls,
    skipReason ?? (costUsd === null ? 'not known' : `about ${dollars(costUsd)}`),
  ]);
  const comparisons =
    matching &&
    matchesOf(entrants.filter(({ entry }) => !entry.skipReason)).length * selected.length * config.run.trials;
  const judging = matching ? ` ${matching.kind} will compare ${counted(comparisons ?? 0, 'pair')} of answers.` : '';
  const text = `${config.arenaName} is valid: ${counted(selected.length, 'case')} and ${counted(config.run.trials, 'trial')}. Estimates leave out judges and hidden reasoning.${judging}`;
  return show(options, { name: config.arenaName, cases: selected.length, models, comparisons, warnings }, [
    { kind: 'text', text },
    ...table(['model', 'calls', 'cost'], rows),
  ]);
}

async function prepared(folder: string, options: Overrides, work: (arena: Prepared) => Promise<void>): Promise<void> {
  await (await import('../arena/prepare.ts')).withArena(folder, options, (arena) => {
    for (const warning of arena.warnings) notice(`note: ${warning}`);
    arena.runtime.models.onWarning = (warning) => notice(`note: ${warning}`);
    return work(arena);
  });
}

/** What is unknown never passes. */
function applyFailUnder({ status, ranking }: ArenaData, floor: number | undefined): void {
  if (floor === undefined) return;
  const { composite, unscored, unjudged } = ranking.standings[0] ?? {};
  const fault =
    status !== 'COMPLETED'
      ? 'the arena did not complete'
      : composite == null
        ? 'there is no winner'
        : unscored || unjudged
          ? 'the winner has unscored results'
          : composite < floor - 1e-9 && `the winner has ${fixed(composite)}`;
  if (!fault) return;
  notice(`--fail-under ${floor}: ${fault}.`);
  process.exitCode = EXIT.gateFailed;
}

const run = (folder: string, options: Running): Promise<void> =>
  prepared(folder, options, async (arena) => {
    if (options.dryRun) return showPlan(arena, options);
    const { budgets, output, folder: root } = arena.config;
    const estimate = arena.entrants.reduce((sum, { estimate: { costUsd } }) => sum + (costUsd ?? 0), 0);
    if (estimate > (budgets.confirm_above_usd ?? Infinity) && !options.yes)
      throw badInput(
        `This would cost about ${dollars(estimate)}, which is above budgets.confirm_above_usd. Add --yes to go ahead.`,
      );
    const formats = output.formats.filter((format) => format !== 'html');
    if (formats.length > 0) await prepareToWrite(resolve(root, output.dir, 'report'));
    const [{ runArena, INTERRUPTED }, { arenaJson, loadArena, REPORT_FILES, writeReport }] = await Promise.all([
      import('../arena/run.ts'),
      import('../arena/stored.ts'),
    ]);
    await inSession(options, async (session) => {
      const written = await loadArena(session, await runArena(session, arena, options));
      const data = written.data.arena;
      const results = resolve(root, output.dir, `${data.createdAt.replace(/\D/g, '').slice(0, 14)}-${data.id}`);
      for (const format of formats) await writeReport(session, written, format, join(results, REPORT_FILES[format]));
      await show(options, arenaJson(data), written);
      if (formats.length > 0) notice(`Reports are in ${results}`);
      applyFailUnder(data, options.failUnder);
      if (data.stopReason === INTERRUPTED) process.exitCode = EXIT.interrupted;
      else if (data.ranking.standings.every(({ status }) => status === 'NO_DATA'))
        process.exitCode = EXIT.infrastructure;
    });
  });

const report = (reference: string | undefined, options: Reporting): Promise<void> =>
  inSession(options, async (session) => {
    const { arenaJson, findArena, loadArena, writeReport } = await import('../arena/stored.ts');
    const written = await loadArena(
      session,
      await findArena(session, reference),
      options.weight?.map(([name, value]) => ({ name, value: amount(value) })),
    );
    const data = written.data.arena;
    for (const [format, path] of [
      ['markdown', options.markdown],
      ['csv', options.csv],
      ['json', options.jsonFile],
    ] as const)
      if (path) await writeReport(session, written, format, path);
    await show(options, arenaJson(data), written);
    applyFailUnder(data, options.failUnder);
  });

async function init(folder: string): Promise<void> {
  const taken = ['config.yaml', 'tests.yaml'].map((name) => join(folder, name)).find(existsSync);
  if (taken) throw conflict(`${taken} already exists.`);
  await cp(packagePath('examples/arena'), folder, { recursive: true, filter: (path) => !path.endsWith('results') });
  console.log(`Wrote an arena that runs offline on simulated models. Run it with: evalgraph arena run ${folder}`);
}

export function arenaCommand(program: Command): void {
  const arena = program
    .command('arena')
    .summary('rank models by accuracy, cost and latency')
    .description('Runs several models on the same cases, and ranks them.');
  arena
    .command('init')
    .description('Makes a project that runs offline on simulated models.')
    .argument('[dir]', 'the folder', 'arena')
    .action(init);

  withOverrides(
    arena
      .command('validate')
      .description('Checks the config and every case, and estimates the cost. It calls no model.'),
  )
    .option('--plugins <dir>', 'a folder or a package of evaluators; repeatable', repeated)
    .option('--json', 'print the result as JSON')
    .action((folder: string, options: Overrides & { json?: boolean }) =>
      prepared(folder, options, (checked) => showPlan(checked, options)),
    );

  const running = withOverrides(
    arena
      .command('run')
      .description('Calls the models from this machine. Ctrl-C stops it, and ranks what is finished.'),
  )
    .option('--dry-run', 'only check and estimate')
    .option('--resume', 'go on with the newest arena of this name, paying only for what is missing or failed')
    .option('--stop-early', 'shuffle the cases, and drop each model that can no longer win')
    .option('--no-stop-early', 'run every model on every case, whatever run.stop_early says')
    .option('--no-cache', 'ask the judges again')
    .option('--label <text>', 'a label for this run')
    .option('-y, --yes', 'go ahead above budgets.confirm_above_usd')
    .option('--no-git', 'record no commit')
    .option('--fail-under <composite>', FAIL_UNDER, amount);
  withConnection(running).addHelpText('after', examples('arena run my-arena --tags hard --fail-under 0.8')).action(run);

  const reporting = arena
    .command('report')
    .description('Shows a stored arena, or ranks it under other weights. It calls no model.')
    .argument('[arena]', 'a name or an id; the newest unless given')
    .option('--weight <metric=number>', 'a weight for a what-if; repeatable', pairs)
    .option('--markdown <file>', 'write the report')
    .option('--json-file <file>', 'write it as JSON')
    .option('--csv <file>', 'write a row for each model, case and trial')
    .option('--fail-under <composite>', FAIL_UNDER, amount);
  withConnection(reporting)
    .addHelpText('after', examples('arena report --weight accuracy=1 --weight cost=1'))
    .action(report);

  const history = arena
    .command('history')
    .description('Lists arenas, newest first.')
    .argument('[name]', 'only arenas of this name')
    .option('--model <key>', 'one model across arenas')
    .option('--case <id>', 'one case across models and arenas')
    .option('--flaky', 'the cases that a model both passed and failed, in the newest arena')
    .option('--limit <n>', 'how many arenas', wholeNumber(1, 1000), 20);
  withConnection(history).action((name: string | undefined, options: ClientOptions & HistoryOptions) =>
    inSession(options, async (session) =>
      show(options, ...(await (await import('../arena/history.ts')).historyOf(session, name, options))),
    ),
  );
}
