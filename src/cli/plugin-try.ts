// `evalgraph plugin try`.
import type { Command } from 'commander';
import type { z } from 'zod';
import { badInput } from '../base/errors.ts';
import type { Json } from '../base/json.ts';
import { counted } from '../base/words.ts';
import { type Block, excerpt, figure } from '../reports/blocks.ts';
import { type Tried, type TrySubject, tryEvaluator } from '../sdk/trying.ts';
import { type SpendingOptions, spendingOf, withSpending } from './evaluators.ts';
import { EXIT } from './exit.ts';
import { readSettings } from './files.ts';
import { type ClientOptions, examples, wholeNumber, withConnection } from './options.ts';
import { show } from './output.ts';
import { inSession } from './session.ts';

interface TryOptions extends ClientOptions, SpendingOptions {
  input?: string;
  output?: string;
  expected?: string;
  context?: string;
  sample?: string;
  experiment?: string;
  item?: string;
  trial?: number;
  baseline?: string;
  trace?: string;
  span?: string;
  session?: string;
}

const METADATA_SHOWN = 2_000;

/** The server checks the fields, and suggests the right name for one that it does not know. */
async function readSample(given: string): Promise<Record<string, Json>> {
  const text = given.trim();
  if (!text.startsWith('{')) return readSettings(given, (zod: typeof z) => zod.record(zod.string(), zod.json()));
  const { typedValue } = await import('../formats/typed-value.ts');
  const value = await typedValue(text, '--sample');
  if (typeof value === 'string') throw badInput('--sample starts with "{" but does not end with "}".');
  return value as Record<string, Json>;
}

async function subjectOf(options: TryOptions): Promise<TrySubject> {
  const { input, output, expected, context, sample, experiment, item, trial, baseline, trace, span, session } = options;
  const ways = [
    [input, output, expected, context, sample],
    [experiment, item, trial, baseline],
    [trace, span],
    [session],
  ];
  if (ways.filter((flags) => flags.some((value) => value !== undefined)).length !== 1)
    throw badInput(
      'Say what to try it on, in one way: --output or --sample; --experiment and --item; --trace; or --session.',
    );
  if (session !== undefined) return { sessionId: session };
  if (trace !== undefined) return { traceId: trace, spanId: span };
  if (span !== undefined) throw badInput('--span needs --trace, the id of its trace.');
  if (experiment !== undefined && item !== undefined) return { experiment, item, trial, baseline };
  if ((experiment ?? item ?? trial ?? baseline) !== undefined)
    throw badInput('A stored output is named by both --experiment and --item.');
  const typed = Object.entries({ input, output, expectedOutput: expected, context }).filter(
    ([, text]) => text !== undefined,
  );
  return { sample: { ...(sample === undefined ? {} : await readSample(sample)), ...Object.fromEntries(typed) } };
}

function reportOf(tried: Tried): Block[] {
  const { status, passed, score, kind, version, metrics, metadata, judgeModel, modelCalls, cachedCalls, costUsd } =
    tried;
  const verdict: Block =
    status === 'SCORED'
      ? {
          kind: 'verdict',
          text: `${passed ? 'Passed' : 'Failed'}: ${kind} scored ${figure(score)}`,
          tone: passed ? 'good' : 'bad',
        }
      : { kind: 'verdict', text: `${status === 'ERROR' ? 'Error' : 'Skipped'}: ${kind} gave no score`, tone: 'unsure' };
  const cost = costUsd === null ? 'cost unknown' : `$${costUsd.toFixed(4)}`;
  const facts = {
    label: tried.label,
    metrics: metrics.map(({ name, value }) => `${name} ${value}`).join(', '),
    metadata: metadata !== null && excerpt(metadata, METADATA_SHOWN),
    config: Object.keys(Object(tried.config)).length > 0 && excerpt(tried.config, METADATA_SHOWN),
    models:
      modelCalls + cachedCalls > 0 &&
      [judgeModel, counted(modelCalls, 'call'), `${cachedCalls} cached`, cost].filter(Boolean).join(', '),
    plugin: `version ${version}, source ${tried.sourceHash.slice(0, 12)}`,
  };
  const items = [
    ...Object.entries(facts).flatMap(([name, text]) => (text ? `${name}: ${text}` : [])),
    ...tried.warnings.map((warning) => `warning: ${warning}`),
  ];
  const explanation: Block[] = tried.explanation ? [{ kind: 'text', text: tried.explanation }] : [];
  return [verdict, ...explanation, { kind: 'list', items }];
}

export function tryCommand(plugin: Command): void {
  const command = plugin
    .command('try')
    .description("Gives an evaluator's verdict on one sample, and stores no result. Exits with 1 unless it passed.")
    .argument('<evaluator>', 'the name of a saved one, or kind[:config][@threshold]')
    .optionsGroup('A typed sample:')
    .option('--input <text>', 'what the application was asked')
    .option('--output <text>', 'what it answered')
    .option('--expected <text>', 'the expected output')
    .option('--context <text>', "the test case's context")
    .option('--sample <file>', 'any fields of a sample, as a YAML or JSON file or as {field: value}')
    .optionsGroup('A stored sample:')
    .option('--experiment <name>', 'the experiment that holds the output')
    .option('--item <key>', "the output's item")
    .option('--trial <n>', "the output's trial; 1 unless given", wholeNumber(1))
    .option('--baseline <name>', 'for an evaluator that compares with a baseline')
    .option('--trace <id>', 'a trace')
    .option('--span <id>', 'one span of that trace')
    .option('--session <id>', 'a session of traces');
  withSpending(withConnection(command))
    .addHelpText(
      'after',
      examples(
        "plugin try word_limit:max=5 --plugins evaluators --output 'Paris is the capital of France.'",
        'plugin try faithfulness --experiment rerank-v2 --item q17',
      ),
    )
    .action(async (evaluator: string, options: TryOptions) => {
      const subject = await subjectOf(options);
      await inSession(options, async (session) => {
        const tried = await tryEvaluator(session, evaluator, subject, spendingOf(options));
        await show(options, tried, reportOf(tried));
        if (!tried.passed) process.exitCode = EXIT.gateFailed;
      });
    });
}
