import { graphql, type ResultOf } from '../base/graphql.ts';
import { asText } from '../base/json.ts';
import { counted } from '../base/words.ts';
import { type Block, excerpt } from './blocks.ts';

export const TranscriptFields = graphql(
  'fragment TranscriptFields on ChatMessage { role content reasoning toolCallId toolName failed toolCalls { id: callId name arguments } }',
);

export type MessageData = ResultOf<typeof TranscriptFields>;
type Line = [label: string, text: string];

/** What is shown of each thing that was said, and of each call and result, in characters. */
export interface Lengths {
  words: number;
  tools: number;
}

function linesOf({ role, content, toolName, failed, toolCalls }: MessageData, { words, tools }: Lengths): Line[] {
  if (role === 'tool')
    return [[failed ? 'failed' : 'result', `${toolName ?? 'tool'}: ${excerpt(content, tools) || '(empty)'}`]];
  const calls = toolCalls.map(
    (call): Line => ['calls', `${call.name} ${excerpt(asText(call.arguments ?? undefined), tools)}`],
  );
  return content || calls.length === 0 ? [[role, excerpt(content, words)], ...calls] : calls;
}

export function transcriptBlock(title: string, messages: MessageData[], lengths: Lengths): Block {
  return { kind: 'case', title, fields: messages.flatMap((message) => linesOf(message, lengths)) };
}

const LAST_LINES = 8;
const BRIEF: Lengths = { words: 160, tools: 100 };

/** The last lines of one output's conversation, for a report on many cases. */
export interface Ending {
  itemKey: string;
  trial: number;
  earlierLines: number;
  lines: Line[];
}

export function endingOf(messages: MessageData[]): Pick<Ending, 'earlierLines' | 'lines'> {
  const spoken = messages.filter(({ role }) => role !== 'system' && role !== 'developer');
  const lines = spoken.flatMap((message) => linesOf(message, BRIEF));
  return { earlierLines: Math.max(lines.length - LAST_LINES, 0), lines: lines.slice(-LAST_LINES) };
}

export function endingBlock(experiment: string, { trial, earlierLines, lines }: Ending): Block {
  const gap: Line[] = [['…', `${counted(earlierLines, 'earlier line')}, which "evalgraph show" prints`]];
  const title = `The conversation in ${excerpt(experiment, 24)}${trial > 1 ? `, trial ${trial}` : ''}`;
  return { kind: 'case', title, fields: earlierLines > 0 ? [...gap, ...lines] : lines };
}
