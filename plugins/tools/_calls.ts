// The calls that the application made.
import { type Json, parseStructured, type Sample, type ToolCall } from 'evalgraph/plugin';
import { NOT_RECORDED, recordedCalls } from '../_shared/recorded-calls.ts';
import { cut, quote } from '../_shared/text.ts';
import { isAmong } from './_names.ts';

export interface Call extends ToolCall {
  /** Counts from 1, among all the calls, the ignored ones too. */
  number: number;
  arguments: Json;
  /** The arguments are text that is not JSON. */
  unparsable: boolean;
}

function callOf(call: ToolCall, at: number): Call {
  const given = call.arguments ?? {};
  const isBlank = typeof given === 'string' && given.trim() === '';
  // A model that writes Python's quotes has not written JSON, and its tool would refuse the call.
  const parsed = isBlank ? {} : parseStructured(given, { python: false });
  return { ...call, number: at + 1, arguments: parsed, unparsable: typeof parsed === 'string' };
}

/** Throws where nothing was recorded: a check of calls that nobody can see must not pass. */
export function callsOf(sample: Sample, ignored: readonly string[] = []): Call[] {
  const toolCalls = recordedCalls(sample);
  if (!toolCalls) throw new Error(NOT_RECORDED);
  return toolCalls.map(callOf).filter(({ name }) => !isAmong(ignored, name));
}

export const describeCall = ({ number, name }: Call): string => `Call ${number}, to ${cut(name)},`;

export const unparsableCall = (call: Call): string =>
  `${describeCall(call)} has arguments that are not a JSON object: ${quote(call.arguments)}.`;

const NAMES_SHOWN = 5;

export function listNames(calls: { name: string }[]): string {
  const names = [...new Set(calls.map(({ name }) => cut(name)))];
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return `${names.slice(0, NAMES_SHOWN).join(', ')}${more}`;
}
