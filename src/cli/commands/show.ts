import type { Command } from 'commander';
import { notFound } from '../../base/errors.ts';
import { asText } from '../../base/json.ts';
import { counted, fixed, quoted } from '../../base/words.ts';
import { type Block, excerpt } from '../../reports/blocks.ts';
import { type Lengths, TranscriptFields, transcriptBlock } from '../../reports/transcript.ts';
import { graphql, type ResultOf } from '../../sdk/graphql.ts';
import { noteIfStopped } from '../../sdk/stop-early.ts';
import { type ClientOptions, examples, wholeNumber, withConnection } from '../options.ts';
import { show, table } from '../output.ts';
import { inSession } from '../session.ts';

const ShownOutput = graphql(
  `fragment ShownOutput on Output {
    trial status answer error item { key input expectedOutput }
    toolCalls { name arguments result success } transcript { ...TranscriptFields }
    results { run { name } status score passed explanation }
  }`,
  [TranscriptFields],
);
const OneOutput = graphql(
  `query ShowOutput($id: ID!, $filter: OutputFilter!) {
    node(id: $id) { __typename ... on Experiment { name trials outputs(first: 1, filter: $filter) { nodes { ...ShownOutput } } } }
  }`,
  [ShownOutput],
);

const USUAL: Lengths = { words: 2_000, tools: 200 };
const FULL: Lengths = { words: Infinity, tools: Infinity };

function outputBlocks(title: string, output: ResultOf<typeof ShownOutput>, lengths: Lengths): Block[] {
  const { item, status, answer, error, toolCalls, transcript, results } = output;
  const calls = (transcript ? [] : (toolCalls ?? [])).map(({ name, arguments: given, success }) => [
    success === false ? 'failed' : 'calls',
    `${name} ${excerpt(asText(given ?? undefined), lengths.tools)}`,
  ]);
  const fields = [
    ['input', excerpt(item.input ?? '', lengths.words)],
    ['expected', excerpt(item.expectedOutput ?? '', lengths.words)],
    ...calls,
    ['output', status === 'MISSING' ? '(not recorded)' : excerpt(answer ?? '', lengths.words)],
    ['error', excerpt(error ?? '', lengths.words)],
  ].flatMap(([label = '', text]): [string, string][] => (text ? [[label, text]] : []));
  const rows = results.map(({ run, status, score, passed, explanation }) => [
    run.name,
    score === null ? '' : fixed(score),
    status === 'SCORED' ? (passed ? 'passed' : 'failed') : status.toLowerCase(),
    excerpt(explanation ?? '', lengths.words),
  ]);
  return [
    { kind: 'case', title, fields },
    ...(transcript ? [transcriptBlock('Conversation', transcript, lengths)] : []),
    ...table(['metric', 'score', 'verdict', 'why'], rows, 'It has not been scored.'),
  ];
}

export function showCommand(program: Command): void {
  const command = program
    .command('show')
    .description('show one output, with its conversation and its scores')
    .argument('<experiment>')
    .argument('<item>', "the item's key")
    .option('--trial <n>', 'which trial', wholeNumber(1), 1)
    .option('--full', 'do not shorten long messages and results');
  withConnection(command)
    .addHelpText('after', examples('show agent-v2 refund-late --trial 2'))
    .action((reference: string, itemKey: string, options: ClientOptions & { trial: number; full?: boolean }) =>
      inSession(options, async (session) => {
        const { trial, full } = options;
        const { id } = await session.experiment(reference);
        const { node } = await session.api.request(OneOutput, { id, filter: { itemKey, trial } });
        if (node?.__typename !== 'Experiment') throw notFound(`The experiment ${quoted(reference)} was deleted.`);
        const { name, trials, outputs } = node;
        if (trial > trials) throw notFound(`${name} has ${counted(trials, 'trial')}, so there is no trial ${trial}.`);
        const [output] = outputs.nodes;
        if (!output) throw notFound(`${name} has no item with the key ${quoted(itemKey)}.`);
        const title = `${itemKey} in ${name}${trials > 1 ? `, trial ${trial} of ${trials}` : ''}`;
        if (output.results.length === 0) await noteIfStopped(session, { id, name });
        await show(options, output, outputBlocks(title, output, full ? FULL : USUAL));
      }),
    );
}
