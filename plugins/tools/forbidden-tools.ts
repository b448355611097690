import { defineEvaluator, type Sample, z } from 'evalgraph/plugin';
import { quote } from '../_shared/text.ts';
import { callsOf, describeCall, listNames } from './_calls.ts';
import { entriesOf, fieldOf, isToolName } from './_fields.ts';
import { amongKnownTools, checkSpelling, isAmong, knownTools, nameMatches, toolNames } from './_names.ts';

const settings = z.strictObject({
  tools: toolNames.default([]).describe("Tools that must not be called, besides an item's own. * stands for any text."),
  allowed: toolNames.optional().describe('If given, every tool that is not listed here is forbidden.'),
  known_tools: knownTools,
});

const namesIn = ({ tools, allowed = [] }: z.output<typeof settings>): string[] => [...tools, ...allowed];

function forbiddenByItem({ metadata }: Sample, known: string[] | undefined): string[] | undefined {
  const field = fieldOf(metadata, ['forbidden_tools', 'forbidden_tool']);
  return (
    field &&
    entriesOf(field.value).map((entry) => {
      if (typeof entry !== 'string' || !isToolName(entry))
        throw new Error(`The item's ${field.name} holds ${quote(entry)}. Write names, as in ["delete_account"].`);
      const name = entry.trim();
      if (known?.some((tool) => nameMatches(name, tool)) === false)
        throw new Error(`The item's ${field.name} holds ${quote(name)}, which is not among known_tools.`);
      return name;
    })
  );
}

export default defineEvaluator({
  kind: 'forbidden_tools',
  version: '1.0.0',
  description: "Passes when the application called none of `tools`, nor of the item's `forbidden_tools`.",
  config: settings.superRefine(amongKnownTools(namesIn)),
  betterWhen: { forbidden_calls: 'lower' },
  evaluate(sample, { config }) {
    const { allowed, known_tools } = config;
    const forbidden = [...config.tools, ...(forbiddenByItem(sample, known_tools) ?? [])];
    if (forbidden.length === 0 && !allowed) return { skip: 'Neither the config nor the item forbids a tool.' };
    // A call that failed was still attempted.
    const offences = callsOf(sample).filter(
      ({ name }) => isAmong(forbidden, name) || (allowed && !isAmong(allowed, name)),
    );
    const metrics = { forbidden_calls: offences.length };
    const [first, ...others] = offences;
    if (!known_tools) checkSpelling(first ? (allowed ?? []) : forbidden, sample);
    if (!first) return { passed: true, metrics };
    const more =
      others.length > 0
        ? ` So ${others.length === 1 ? 'is 1' : `are ${others.length}`} more: ${listNames(others)}.`
        : '';
    return { passed: false, metrics, explanation: `${describeCall(first)} is forbidden.${more}` };
  },
});
