import { cached } from './compiling.ts';

/** Patterns that were written for Python often begin with their flags, as in (?i). */
const LEADING_FLAGS = /^\(\?([ims]+)\)/;

const withFlags = cached((flags) =>
  cached((pattern) => {
    const own = LEADING_FLAGS.exec(pattern)?.[1] ?? '';
    // Unicode mode refuses everyday escapes such as \-, so only patterns that need it, for \p{…} or \u{…}, get it.
    const unicode = /\\[pPu]\{/.test(pattern) ? 'u' : '';
    return new RegExp(pattern.replace(LEADING_FLAGS, '').normalize(), [...new Set(flags + own + unicode)].join(''));
  }),
);

/** A user's regular expression, for text in NFC. It is shared between samples, so leave its `lastIndex` at 0. */
export const compilePattern = (pattern: string, flags = ''): RegExp => withFlags(flags)(pattern);

/** A sticky pattern must match at `at`, and a global one may match anywhere from there on. */
export function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}
