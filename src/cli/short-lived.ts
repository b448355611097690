import modules from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { packagePath } from '../base/package.ts';

/** Sets V8 up for a command that is about to load the server and will soon end. A user's own program is left as it is. */
export function tuneForShortLife(): void {
  // By default V8 optimises a WebAssembly function after about a millisecond in it. For PGlite and Prisma that takes
  // seconds of CPU, which a command never earns back. Functions that are really hot are still optimised.
  setFlagsFromString('--wasm-tiering-budget=2000000000');
  // The same for JavaScript, most of which runs only while the schema is built. Later releases of Node lack this flag.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=2000000');
  // From Node 22, what is loaded from here on is compiled only once. The cache holds for one set of flags, so it comes
  // second. Its default folder is the shared temporary one, where another user could plant code.
  const { enableCompileCache }: { enableCompileCache?(folder: string): void } = Object(modules);
  enableCompileCache?.(packagePath('node_modules/.cache/node'));
}
