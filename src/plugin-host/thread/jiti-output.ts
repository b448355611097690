// All that the plugin host assumes about the code that jiti generates. jiti's `transform` is public, but the form of
// its output is not, and its public loader reads files again, so it could run other code than was hashed.
// package.json therefore pins jiti exactly, and test/plugin-host/jiti-output.test.ts checks these assumptions.
import { runInThisContext } from 'node:vm';

/** jiti rewrites every form of import as one of these two calls. */
const IMPORT_CALL = /\b(jitiImport|require)\(\s*(["'`])([^"'`\n]+)\2/g;
const SYNTAX_ERROR = 'exports.__JITI_ERROR__ = ';
const PARAMETERS = 'exports, require, module, __filename, __dirname, jitiImport, jitiESMResolve';

export type ModuleFunction = (
  exports: unknown,
  require: (specifier: string) => unknown,
  module: { exports: unknown },
  filename: string,
  dirname: string,
  importModule: (specifier: string) => Promise<unknown>,
  resolveUrl: (specifier: string) => string,
) => Promise<void> | undefined;

/** What the code may load. `async` is true for `import` and false for `require`. */
export const importsIn = (code: string): { specifier: string; async: boolean }[] =>
  [...code.matchAll(IMPORT_CALL)].map(([, call, , specifier = '']) => ({ specifier, async: call === 'jitiImport' }));

/** jiti does not throw for a file that it cannot parse. It returns code that describes the error. */
export const syntaxErrorIn = (code: string): { line: number; message: string } | undefined =>
  code.startsWith(SYNTAX_ERROR) ? JSON.parse(code.slice(SYNTAX_ERROR.length)) : undefined;

export const functionOf = ({ file, code, async }: { file: string; code: string; async: boolean }): ModuleFunction =>
  runInThisContext(`(${async ? 'async ' : ''}function (${PARAMETERS}) {${code}\n})`, { filename: file });
