import type { Command } from 'commander';
import { refuseBlankNames } from '../../sdk/blank-settings.ts';
import { loadComparison } from '../../sdk/reports.ts';
import { type SpendingOptions, spendingOf, withSpending } from '../evaluators.ts';
import { type ReportOptions, warnOfNoGroups, withReport } from '../gate.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { layout, show } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';

export function compareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('show what changed between two experiments')
    .description('Compares a candidate with a baseline, item by item. It gates nothing: see "check".')
    .argument('<candidate>', 'a name, an alias or an id')
    .argument('[baseline]', "the candidate's own baseline unless given")
    .option('--cluster-by <field>', 'a metadata field; items that share its value are resampled together')
    .option('--rescore-judges', 'with --plugins, score the stored outputs even with those that call a model');
  withConnection(withSpending(withReport(command)))
    .addHelpText('after', examples('compare rerank-v2 main --group-by topic'))
    .action(
      (
        candidate: string,
        baseline: string | undefined,
        options: ClientOptions & ReportOptions & SpendingOptions & { clusterBy?: string; rescoreJudges?: boolean },
      ) => {
        refuseBlankNames({ 'The baseline': baseline });
        requireStoredData(options, '"compare"');
        return inSession(options, async (session) => {
          const report = await loadComparison(session, candidate, baseline, {
            ...options,
            ...spendingOf(options),
            ...layout(),
          });
          warnOfNoGroups(report.data.comparison, options);
          await show(options, report.data.comparison, report);
        });
      },
    );
}
