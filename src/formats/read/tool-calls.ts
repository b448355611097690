// A list of tool calls, as a file's cell or a task gives it.
import { isObject, type Json } from '../../base/json.ts';
import { quoted } from '../../base/words.ts';
import type { AnsweredCall } from '../messages/transcript.ts';
import { BadValue } from '../record.ts';
import { parseArguments } from '../responses/response.ts';
import { fieldsOf } from './fields.ts';
import { asBoolean, asList, asName } from './values.ts';

function asToolCall(entry: Json): AnsweredCall {
  if (typeof entry === 'string') return { name: entry };
  const call = isObject(entry) ? entry : {};
  const { take } = fieldsOf(call);
  // OpenAI nests the name, with the arguments as JSON text.
  const nested = isObject(call.function) ? call.function : {};
  const name = take(['name', 'tool', 'toolname'], asName) ?? nested.name;
  if (typeof name !== 'string') {
    throw new BadValue(
      `holds ${quoted(entry)}, which names no tool. Write calls as {"name": "search", "arguments": {}}.`,
    );
  }
  const first = (...values: (Json | undefined)[]): Json | undefined => values.find((value) => value !== undefined);
  const failed =
    Boolean(call.error) || /^(error|failed|failure)$/i.test(typeof call.status === 'string' ? call.status : '');
  const read = {
    name,
    arguments: first(
      call.arguments,
      call.args,
      call.input,
      call.inputParameters,
      call.input_parameters,
      parseArguments(nested.arguments),
      take(['parameters', 'params', 'kwargs', 'toolinput', 'toolargs'], (given) => given),
    ),
    result: first(call.result, call.output, call.error || undefined),
    success: take(['success'], asBoolean) ?? (failed ? false : undefined),
  };
  return Object.fromEntries(Object.entries(read).filter(([, value]) => value !== undefined)) as AnsweredCall;
}

export const asToolCalls = (value: Json): AnsweredCall[] => asList(value).map(asToolCall);
