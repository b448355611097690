/**
 * Reads a guide as the steps that its reader takes. Every fenced block is one of these, so none goes unchecked:
 *
 * - After a sentence that ends in "as `NAME`:", a file to write.
 * - A `diff`, after "in `NAME`:", an edit of that file.
 * - `sh`, commands. Each must exit with 0, unless it ends in "# exits with N" or "# leave it running".
 * - `text`, what the commands before it printed or, after "<!-- page: URL -->", what that page shows.
 */
export function stepsOf(markdown) {
  return [...markdown.matchAll(/(?<=^(.*)\n\n)```(\w*)\n([\s\S]*?)^```$/gm)].map(
    ({ 1: lead, 2: language, 3: text }) => {
      const [, preposition, name] = /\b(as|in) `([^`]+)`:$/.exec(lead) ?? [];
      if (language === 'diff' && preposition === 'in')
        return { kind: 'edit', name, before: sideOf(text, '-'), after: sideOf(text, '+') };
      if (preposition === 'as') return { kind: 'write', name, text };
      if (language === 'sh')
        return {
          kind: 'run',
          commands: text
            .trim()
            .split(/(?<!\\)\n/)
            .map(commandOf),
        };
      if (language !== 'text') throw new Error(`The block after "${lead}" is no file, edit, command or output.`);
      const url = /^<!-- page: (\S+) -->$/.exec(lead)?.[1];
      return { kind: url ? 'look' : 'read', url, shown: patternOf(text) };
    },
  );
}

const sideOf = (diff, sign) =>
  diff
    .split('\n')
    .filter((line) => line.startsWith(sign) || line.startsWith(' '))
    .map((line) => line.slice(1))
    .join('\n');

const commandOf = (line) => ({
  line,
  exitCode: Number(/# exits with (\d+)$/.exec(line)?.[1] ?? 0),
  staysUp: line.endsWith('# leave it running'),
});

/** Matches whole lines that follow each other. "…" stands for some text in a line, and alone for any lines. */
export function patternOf(shown) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const lines = shown
    .trimEnd()
    .split('\n')
    .map((line) => (line === '…' ? '(?:.*\\n)*?' : `${line.split('…').map(literal).join('.*')} *\\n`));
  return new RegExp(`^${lines.join('')}`, 'm');
}
