// A program in any language, declared by a `*.plugin.json` file.
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, resolve } from 'node:path';
import { z } from 'zod';
import { contentHash } from '../../base/content-hash.ts';
import { messageOf } from '../../base/errors.ts';
import { checkShape } from '../../base/shape.ts';
import { isFile } from '../discover.ts';
import { launch } from '../launch.ts';
import { isWithin, realPathOf } from '../paths.ts';
import type { PluginFile } from '../runner.ts';
import { nodeRuntime } from '../sandbox/node-runtime.ts';
import { PluginMistake } from '../thread/mistake.ts';
import type { Language } from './plugin.ts';

const MANIFEST = z.strictObject({
  command: z.array(z.string()).min(1),
  code: z.array(z.string()).optional(),
});

function readManifest(path: string): z.output<typeof MANIFEST> {
  try {
    return checkShape(MANIFEST, JSON.parse(readFileSync(path, 'utf8')), () => basename(path));
  } catch (error) {
    throw new PluginMistake(error instanceof SyntaxError ? `It is not valid JSON: ${error.message}` : messageOf(error));
  }
}

export function manifest({ path, sandbox }: PluginFile): Language {
  const cwd = dirname(path);
  // This process reads these files, and must not show an isolated source what its sandbox hides.
  const checkInside = (file: string): void => {
    if (sandbox && !isWithin(sandbox.root, realPathOf(file) ?? file))
      throw new PluginMistake(`${file} is outside the folder of this isolated source.`);
  };
  checkInside(path);
  const { command, code: listed } = readManifest(path);
  const code = listed ?? [];
  const [program = '', ...args] = command;
  const absent = code.find((file) => !isFile(resolve(cwd, file)));
  if (absent) throw new PluginMistake(`"code" lists ${absent}, which is not a file in ${cwd}.`);
  // An absolute path is an installed program, which is no more a part of the plugin than a package is.
  const named = command.filter((word) => !isAbsolute(word) && isFile(resolve(cwd, word)));
  const files = [...new Set([...named, ...code].map((file) => resolve(cwd, file)))];
  for (const file of files) checkInside(file);
  const hashNow = (): string =>
    contentHash([command, files.map((file) => isFile(file) && hash('sha256', readFileSync(file)))]);
  const hashed = hashNow();

  const executable =
    program === 'node' ? process.execPath : basename(program) === program ? program : resolve(cwd, program);
  return {
    launch: launch(
      { command: executable, args, cwd, runtime: sandbox && program === 'node' ? nodeRuntime() : [] },
      sandbox,
    ),
    whenMissing: `could not start ${program}. Check "command" in ${basename(path)}, and that the program is installed and executable.`,
    request: {},
    codeOf() {
      // With a command such as "go run .", an edit of the plugin would read as a change of the application.
      if (files.length === 0 && !listed)
        throw new PluginMistake(
          'Its command names no file, so an edit of its code would go unseen. List its files as "code", or write "code": [] for an installed program.',
        );
      return {
        hash: hashed,
        files: [path, ...files],
        requestAgain() {
          if (hashNow() === hashed) return {};
          throw new PluginMistake(
            'has changed since it was loaded. Restart Evalgraph, or use --watch, and score again.',
          );
        },
      };
    },
  };
}
