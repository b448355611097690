import { defineEvaluator, z } from 'evalgraph/plugin';
import { NOT_RECORDED, recordedCalls } from '../_shared/recorded-calls.ts';
import { type ArgumentMode, checkListedArguments, differences } from './_arguments.ts';
import { type Call, callsOf } from './_calls.ts';
import { type ExpectedCall, expectedCallsOf } from './_expected.ts';
import { matchInAnyOrder, matchInOrder } from './_matching.ts';
import { amongKnownTools, checkSpelling, ignoreTools, isAmong, knownTools, nameMatches } from './_names.ts';
import { explain, isFault, recordOf, rowsOf } from './_rows.ts';

/** Every expected call is compared with every call of its tool. */
const MOST_EXPECTED = 1_000;
const MOST_PAIRS = 1_000_000;

const MODES = ['exact', 'subset', 'ignore'] as const;

const settings = z.strictObject({
  order: z
    .enum(['any', 'in_order'])
    .default('any')
    .describe('`in_order` needs the expected calls in their order. Other calls may come between them.'),
  arguments: z
    .enum(MODES)
    .default('exact')
    .describe('`subset` lets a call have more arguments than were expected. `ignore` compares names alone.'),
  arguments_by_tool: z
    .record(z.string(), z.union([z.enum([...MODES, 'text']), z.array(z.string().min(1)).min(1)]))
    .default({})
    .describe('For single tools: another mode, `text` for one that takes plain text, or the arguments to compare.'),
  extra_calls: z
    .enum(['allow', 'forbid'])
    .default('allow')
    .describe('Whether the application may make calls that were not expected.'),
  ignore_tools: ignoreTools,
  known_tools: knownTools,
});

type Config = z.output<typeof settings>;

const namesIn = (config: Config): string[] => [...config.ignore_tools, ...Object.keys(config.arguments_by_tool)];

/** A tool's own name goes before a pattern that covers it. */
function modeOf(config: Config, tool: string): ArgumentMode {
  const modes = Object.entries(config.arguments_by_tool);
  const own = modes.find(([name]) => name === tool) ?? modes.find(([pattern]) => nameMatches(pattern, tool));
  return own?.[1] ?? config.arguments;
}

function checkExpected(expected: ExpectedCall[], calls: Call[], config: Config): void {
  if (expected.length > MOST_EXPECTED || expected.length * calls.length > MOST_PAIRS) {
    throw new Error(
      `${expected.length} expected calls and ${calls.length} actual ones are too many. The limits are ${MOST_EXPECTED} expected calls, and ${MOST_PAIRS} for the product of the two counts.`,
    );
  }
  for (const call of expected) {
    if (config.known_tools?.includes(call.name) === false)
      throw new Error(`The item expects a call to ${JSON.stringify(call.name)}, which is not among known_tools.`);
    const mode = modeOf(config, call.name);
    if (Array.isArray(mode)) checkListedArguments(call, mode);
  }
}

export default defineEvaluator({
  kind: 'tool_calls',
  version: '1.0.0',
  description: "Passes when the application made each of the item's `expected_tool_calls`.",
  config: settings.superRefine(amongKnownTools(namesIn)),
  betterWhen: { precision: 'higher', recall: 'higher' },
  evaluate(sample, { config }) {
    const takesText = (tool: string): boolean => modeOf(config, tool) === 'text';
    const written = expectedCallsOf(sample, takesText);
    if (!written) return { skip: 'The item has no expected_tool_calls.' };
    const expectedNames = written.map(({ name }) => name);
    if (!config.known_tools) checkSpelling(namesIn(config), sample, expectedNames);
    const expected = written.filter(({ name }) => !isAmong(config.ignore_tools, name));
    // Many programs leave the list out when it is empty. That fails an expected call, and can pass nothing.
    const toolCalls = sample.toolCalls ?? (expected.length > 0 ? [] : undefined);
    const calls = callsOf({ ...sample, toolCalls }, config.ignore_tools).map((call) =>
      takesText(call.name) ? { ...call, unparsable: false } : call,
    );
    checkExpected(expected, calls, config);

    const differencesOf = (wanted: ExpectedCall, call: Call) =>
      differences(wanted, call.arguments, modeOf(config, wanted.name));
    const fits = expected.map((wanted) =>
      calls.flatMap((call, at) =>
        call.name === wanted.name && !call.unparsable && differencesOf(wanted, call).next().done ? at : [],
      ),
    );
    const matching = config.order === 'any' ? matchInAnyOrder(fits) : matchInOrder(fits);
    const forbidsExtra = config.extra_calls === 'forbid';
    const rows = rowsOf({ expected, calls, matching, forbidsExtra, differences: differencesOf });

    const matched = matching.filter((call) => call !== undefined).length;
    const metrics = {
      precision: calls.length > 0 ? matched / calls.length : Number(expected.length === 0),
      recall: expected.length > 0 ? matched / expected.length : 1,
    };
    const details = { metrics, metadata: { tool_call_comparison: recordOf(rows) } };
    const [fault, ...others] = rows.filter(isFault);
    if (!fault) {
      const checksNothing = expected.length === 0 && calls.length > 0;
      const explanation = 'No call is expected, and extra calls are allowed. To fail them, set extra_calls to forbid.';
      return { passed: true, explanation: checksNothing ? explanation : undefined, ...details };
    }
    if (!recordedCalls(sample)) return { passed: false, explanation: NOT_RECORDED, ...details };
    const more =
      others.length > 0 ? ` ${others.length} more ${others.length === 1 ? 'call differs' : 'calls differ'}.` : '';
    return { passed: false, explanation: `${explain(fault, rows)}${more}`, ...details };
  },
});
