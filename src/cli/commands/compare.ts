import type { Command } from 'commander';
import { refuseBlankNames } from '../../sdk/blank-settings.ts';
import { comparisonReport } from '../../sdk/reports/comparison.ts';
import { loadComparison } from '../../sdk/reports/data.ts';
import { loadOnlyErrors, onlyErrorsReport } from '../../sdk/reports/only-errors.ts';
import { type ReportOptions, warnOfNoGroups, withReport } from '../gate.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession, requireStoredData } from '../session.ts';

export function compareCommand(program: Command): void {
  const command = program
    .command('compare')
    .summary('show what changed between two experiments')
    .description('Compares a candidate with a baseline, item by item. It gates nothing: see "check".')
    .argument('<candidate>', 'a name, an alias or an id')
    .argument('[baseline]', "the candidate's own baseline unless given")
    .option('--cluster-by <field>', 'a metadata field; items that share its value are resampled together');
  withConnection(withReport(command))
    .addHelpText('after', examples('compare rerank-v2 main --group-by topic'))
    .action(
      (
        candidate: string,
        baseline: string | undefined,
        options: ClientOptions & ReportOptions & { clusterBy?: string },
      ) => {
        refuseBlankNames({ 'The baseline': baseline });
        requireStoredData(options, '"compare"');
        return inSession(options, async (session) => {
          const comparison = await loadComparison(session, candidate, baseline, options);
          warnOfNoGroups(comparison, options);
          const onlyErrors: string[] = [];
          for (const experiment of [comparison.candidate, comparison.baseline]) {
            const sentences = await loadOnlyErrors(session, experiment);
            onlyErrors.push(...sentences.map((sentence) => `${experiment.name}: ${sentence}`));
          }
          const report = [...onlyErrorsReport(onlyErrors), ...comparisonReport(comparison, options.cases)];
          await show(options, { ...comparison, onlyErrors }, report);
        });
      },
    );
}
