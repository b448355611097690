import type { Command } from 'commander';
import { withSpending } from '../evaluators.ts';
import { type GateOptions, passGate, prepareGate, withGate } from '../gate.ts';
import { type ClientOptions, examples, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

export function checkCommand(program: Command): void {
  const command = program
    .command('check')
    .summary('say whether an experiment may ship')
    .description('Checks a scored experiment against a policy. Exits with 0 if it passes, and 1 if it does not.')
    .argument('<candidate>', 'a name, an alias or an id');
  withConnection(withSpending(withGate(command)))
    .addHelpText(
      'after',
      examples(
        'check rerank-v2 --baseline main --policy policy.yaml --markdown report.md',
        'check rerank-v2 --baseline main --promote main',
      ),
    )
    .action((reference: string, options: ClientOptions & GateOptions) =>
      inSession(options, async (session) => {
        const candidate = await session.experiment(reference);
        const { result, report } = await passGate(session, candidate, await prepareGate(session, options), options);
        await show(options, result, report);
      }),
    );
}
