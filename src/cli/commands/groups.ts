import { Argument, type Command } from 'commander';
import type { Session } from '../../sdk/session.ts';
import { groupOptions } from '../groups/options.ts';
import { checkFlagsFit, type ResultGroupOptions, showResultGroups, withResultFilter } from '../groups/results.ts';
import { showSpanGroups, showTraceGroups } from '../groups/traces.ts';
import { examples, withConnection } from '../options.ts';
import { inSession } from '../session.ts';

const SUBJECTS: Record<string, (session: Session, options: ResultGroupOptions) => Promise<void>> = {
  traces: showTraceGroups,
  spans: showSpanGroups,
  results: showResultGroups,
};

export function groupsCommand(program: Command): void {
  const command = program
    .command('groups')
    .description('show counts, errors, latency, cost and scores by day, model, user or any other field')
    .addArgument(new Argument('[what]').choices(Object.keys(SUBJECTS)).default('traces'));
  withConnection(withResultFilter(groupOptions(command)))
    .addHelpText(
      'after',
      examples(
        'groups --by day --score helpful --from 7d --time-zone Europe/Paris',
        'groups --by user --order cost --limit 10',
        'groups spans --by tool --order error-rate --where environment=production',
        'groups results --by item --dataset support --score correctness --order score-mean --ascending',
      ),
    )
    .action((what: string, options: ResultGroupOptions) => {
      checkFlagsFit(what, options);
      return inSession(options, async (session) => SUBJECTS[what]?.(session, options));
    });
}
