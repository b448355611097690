// Tool names in a config. One that is misspelt would match nothing, and so would check nothing.
import { type Sample, z } from 'evalgraph/plugin';
import { distance } from 'fastest-levenshtein';
import { quote } from '../_shared/text.ts';
import { readDefinitions, toolsOffered } from './_definitions.ts';
import { entriesOf, isToolName, plain } from './_fields.ts';

const toolName = z.string().trim().refine(isToolName, 'must be the name of a tool');

/** On the command line, a list is most easily typed as a,b. */
export const toolNames = z.preprocess(
  (given) => (typeof given === 'string' ? entriesOf(given) : given),
  z.array(toolName),
);

export const knownTools = toolNames
  .optional()
  .describe("All the application's tools. Every other name in this config must then be one of them.");

export const ignoreTools = toolNames.default([]).describe('Tools whose calls are left out. * stands for any text.');

/** `*` stands for any text. */
export function nameMatches(pattern: string, name: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return pattern === name;
  if (!name.startsWith(first)) return false;
  let from = first.length;
  for (const part of rest) {
    const at = name.indexOf(part, from);
    if (at < 0) return false;
    from = at + part.length;
  }
  return name.slice(from).endsWith(last);
}

export const isAmong = (patterns: readonly string[], name: string): boolean =>
  patterns.some((pattern) => nameMatches(pattern, name));

const lettersOf = (text: string): string => [...text].sort().join('');
const withoutDigits = (text: string): string => text.replace(/\d/g, '');

/** Whether `typed` is probably meant as `real`. Pairs such as get_user and set_user, or v1 and v2, are not. */
export function isSlipFor(typed: string, real: string): boolean {
  if (typed === real) return false;
  // Frameworks put a server's or a namespace's name before a tool's.
  const unprefixed = real.split(/__|[./:]/).at(-1) ?? real;
  if (typed.includes('*'))
    return [real, unprefixed].some((name) => nameMatches(typed.toLowerCase(), name.toLowerCase()));
  const a = plain(typed);
  const b = plain(real);
  if (a === b || a === plain(unprefixed)) return true;
  if (a.length < 5 || a[0] !== b[0] || withoutDigits(a) === withoutDigits(b)) return false;
  const edits = distance(a, b);
  return edits === 1 || (edits === 2 && lettersOf(a) === lettersOf(b));
}

/** A config check that refuses, before anything is scored, a name which is not among `known_tools`. */
export function amongKnownTools<Config extends { known_tools?: string[] }>(
  namesIn: (config: Config) => string[],
): (config: Config, context: z.RefinementCtx) => void {
  return (config, context) => {
    const known = config.known_tools;
    for (const typed of known ? namesIn(config) : []) {
      if (known?.some((name) => nameMatches(typed, name))) continue;
      const meant = known?.find((name) => isSlipFor(typed, name));
      const message = `${quote(typed)} is not among known_tools.${meant ? ` Did you mean ${quote(meant)}?` : ''}`;
      context.addIssue({ code: 'custom', message });
    }
  };
}

/** A field named "tools" may mean something else to its owner. It only helps here, so that is no error. */
function namesOffered(sample: Sample): string[] {
  try {
    return readDefinitions(toolsOffered(sample) ?? []).map(({ name }) => name);
  } catch {
    return [];
  }
}

/** Throws if a name matches no tool that the sample shows, but is a slip away from one. */
export function checkSpelling(typedNames: string[], sample: Sample, alsoKnown: string[] = []): void {
  if (typedNames.length === 0) return;
  const called = (sample.toolCalls ?? []).map(({ name }) => name);
  const real = [...new Set([...called, ...namesOffered(sample), ...alsoKnown])];
  for (const typed of typedNames) {
    if (real.some((name) => nameMatches(typed, name))) continue;
    // A tool that the config names as well cannot be what this name was meant to be.
    const meant = real.find((name) => isSlipFor(typed, name) && !isAmong(typedNames, name));
    if (meant === undefined) continue;
    throw new Error(
      `No tool is named ${quote(typed)}. Did you mean ${quote(meant)}? If both exist, list all tools in known_tools.`,
    );
  }
}
