import type { Command } from 'commander';
import { badInput } from '../../base/errors.ts';
import { counted, quoted } from '../../base/words.ts';
import { graphql } from '../../sdk/graphql.ts';
import { type ClientOptions, examples, pairs, withConnection } from '../options.ts';
import { show } from '../output.ts';
import { inSession } from '../session.ts';

const LogMetrics = graphql(
  `mutation LogMetrics($input: LogExperimentMetricsInput!) { logExperimentMetrics(input: $input) { name experimentMetrics { name value } } }`,
);

export function logCommand(program: Command): void {
  const command = program
    .command('log')
    .description('record numbers about a whole experiment, for a policy to gate')
    .argument('<experiment>')
    .argument('<name=number...>', 'the metrics', pairs);
  withConnection(command)
    .addHelpText('after', examples('log rerank-v2 index_size_mb=412 build_seconds=95'))
    .action((reference: string, given: [string, string][], options: ClientOptions) => {
      const metrics = given.map(([name, text]) => {
        if (/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$/i.test(text)) return { name, value: Number(text) };
        throw badInput(`${name}: ${quoted(text)} is not a number. Write it as in 1234.5.`);
      });
      return inSession(options, async (session) => {
        const { logExperimentMetrics: logged } = await session.api.request(LogMetrics, {
          input: { experimentId: (await session.experiment(reference)).id, metrics },
        });
        await show(options, logged, `Logged ${counted(metrics.length, 'metric')} for ${logged.name}.`);
      });
    });
}
