// The calls that a test case expects, in the shapes that people and other tools write them in.
import { type Json, type JsonObject, parseStructured, type Sample, toolCallsIn } from 'evalgraph/plugin';
import { isObject } from '../_shared/json.ts';
import { quote } from '../_shared/text.ts';
import { entriesOf, fieldOf, isToolName, plain } from './_fields.ts';

export interface ExpectedCall {
  name: string;
  /** Absent when only the name is given, and then any arguments will do. */
  arguments?: JsonObject | string;
}

/** Ours first, then those of DeepEval, Ragas, Google's ADK and Vertex AI. */
const FIELDS = [
  'expected_tool_calls',
  'expected_tool_call',
  'expected_calls',
  'expected_tools',
  'expected_tool',
  'reference_tool_calls',
  'expected_tool_use',
  'expected_trajectory',
  'reference_trajectory',
];
const NAME_KEYS = ['name', 'tool', 'tool_name', 'function', 'function_name'];
const ARGUMENT_KEYS = [
  'arguments',
  'args',
  'input',
  'kwargs',
  'parameters',
  'params',
  'input_parameters',
  'tool_input',
];
/** What else a copied call may hold. Any other key may be a misspelling of "arguments". */
const OTHER_KEYS =
  'id type index call_id tool_call_id action_id requestor status result output success description reasoning note comment';
const KNOWN_KEYS = new Set([...NAME_KEYS, ...ARGUMENT_KEYS, ...OTHER_KEYS.split(' ')].map(plain));

const EXAMPLE = 'Write calls as [{"name": "refund", "arguments": {"order": 17}}], or give names alone.';

class Malformed extends Error {}

function argumentsOf(given: Json, name: string, takesText: boolean): JsonObject | string {
  const parsed = parseStructured(given);
  if (isObject(parsed) || (takesText && typeof parsed === 'string')) return parsed;
  throw new Malformed(`the arguments of ${quote(name)} are ${quote(given)}, which is not a JSON object.`);
}

/** A whole conversation may serve as the expectation. Only the calls in it count. */
function callsInMessage(message: JsonObject): Json[] {
  // LangChain lists the calls that are among a message's parts too, so only one of the two is read.
  const listed = entriesOf(fieldOf(message, ['tool_calls', 'function_call'])?.value ?? []);
  if (listed.length > 0) return listed;
  // Who speaks does not matter here, so a role that no transcript has is no fault.
  return toolCallsIn({ content: null, ...message, role: 'assistant' }).map(({ name, arguments: given = null }) => ({
    name,
    arguments: given,
  }));
}

/** A copied call may have a `role` too. LangChain's messages and the Responses API's items have a `type` in its place. */
function isMessage(entry: Json): entry is JsonObject {
  if (!isObject(entry)) return false;
  if (Object.keys(entry).some((key) => plain(key) === 'toolcalls')) return true;
  if ('role' in entry) return 'content' in entry || !('name' in entry);
  return ('content' in entry ? /^(human|ai|system|tool|reasoning)$/ : /^(reasoning|function_call_output)$/).test(
    String(entry.type),
  );
}

/** Results with no call would otherwise read as expecting nothing, which every agent passes. */
function callsAmong(entries: Json[]): Json[] {
  const calls = entries.flatMap((entry) => (isMessage(entry) ? callsInMessage(entry) : [entry]));
  const result = entries.find((entry) => isObject(entry) && (entry.role ?? entry.type) === 'tool');
  if (result && calls.length === 0) throw new Malformed(`${quote(result)} is a result, and no message has its call.`);
  return calls;
}

/** A reference conversation may start with the item's own history, whose calls the application need not make again. */
function repeatedCalls(entries: Json[], input: Json | undefined): number {
  try {
    return toolCallsIn(entries).length - toolCallsIn(entries, { after: input }).length;
  } catch {
    // A plain list of calls is no conversation.
    return 0;
  }
}

function callOf(entry: Json, takesText: (tool: string) => boolean): ExpectedCall {
  if (typeof entry === 'string' && isToolName(entry)) return { name: entry.trim() };
  const fields = isObject(entry) ? entry : {};
  const nested = fieldOf(fields, ['function', 'function_call'])?.value;
  if (isObject(nested)) return callOf(nested, takesText);
  const name = fieldOf(fields, NAME_KEYS)?.value;
  if (typeof name !== 'string' || !isToolName(name)) throw new Malformed(`${quote(entry)} is not a call.`);
  const given = fieldOf(fields, ARGUMENT_KEYS)?.value;
  if (given !== undefined) return { name: name.trim(), arguments: argumentsOf(given, name, takesText(name)) };
  const stray = Object.keys(fields).find((key) => !KNOWN_KEYS.has(plain(key)));
  if (stray !== undefined) throw new Malformed(`the call of ${quote(name)} has ${quote(stray)}, but no "arguments".`);
  return { name: name.trim() };
}

/** The expected output counts only where it plainly holds calls, as a reference conversation does. */
function expectationIn({ metadata, expectedOutput = null }: Sample): { name: string; value: Json } | undefined {
  const own = fieldOf(metadata, FIELDS);
  if (own) return own;
  const reference = parseStructured(expectedOutput);
  if (isObject(reference) && !Array.isArray(reference.messages)) return fieldOf(reference, [...FIELDS, 'tool_calls']);
  const messages = isObject(reference) ? reference.messages : reference;
  const holdsCalls =
    Array.isArray(messages) && messages.some((one) => isMessage(one) && callsInMessage(one).length > 0);
  return holdsCalls ? { name: 'expected output', value: messages } : undefined;
}

/** Undefined if the test case expects nothing either way. Throws if what it expects cannot be read. */
export function expectedCallsOf(sample: Sample, takesText: (tool: string) => boolean): ExpectedCall[] | undefined {
  const field = expectationIn(sample);
  if (!field) return undefined;
  if (typeof field.value === 'string' && /^\s*none\s*$/i.test(field.value))
    throw new Error(`The item's ${field.name} is ${quote(field.value)}. Write [] for no call, or leave it empty.`);
  try {
    const entries = entriesOf(field.value);
    return callsAmong(entries)
      .slice(repeatedCalls(entries, sample.input))
      .map((entry) => callOf(entry, takesText));
  } catch (error) {
    if (!(error instanceof Malformed)) throw error;
    throw new Error(`The item's ${field.name} cannot be read: ${error.message} ${EXAMPLE}`);
  }
}
