// A runner leaves the file STARTED before it runs the code, and FINISHED once the tests have run to their end.
// An exit status alone would pass code that exits with 0, and blame the code for a broken interpreter.
export const STARTED = '.started';
export const FINISHED = '.finished';

const PYTHON_RUNNER = `import os, sys, traceback, types, unittest

folder = os.getcwd()

def mark(name):
    open(os.path.join(folder, name), "w").close()

def load(name):
    with open(os.path.join(folder, name), encoding="utf-8") as file:
        return compile(file.read(), name, "exec")

tests = load("_tests.py")
mark("${STARTED}")
runner = sys.modules["__main__"]
main = sys.modules["__main__"] = types.ModuleType("__main__")
main.__file__ = os.path.join(folder, "_code.py")
exec(load("_code.py"), main.__dict__)
try:
    exec(tests, main.__dict__)
    # Tests that are only defined, as for pytest or unittest, would otherwise pass anything.
    for name in tests.co_names:
        test = main.__dict__.get(name)
        if isinstance(test, type) and issubclass(test, unittest.TestCase) and test is not unittest.TestCase:
            unittest.defaultTestLoader.loadTestsFromTestCase(test).debug()
        elif name.startswith("test") and isinstance(test, types.FunctionType):
            if test.__code__.co_filename == "_tests.py" and test.__code__.co_argcount == 0:
                test()
except SystemExit as stop:
    # unittest.main() ends by exiting. The code may not do that for it.
    if all(frame.filename != "_code.py" for frame in traceback.extract_tb(stop.__traceback__)):
        mark("${FINISHED}")
    raise
mark("${FINISHED}")
`;

const JAVASCRIPT_RUNNER = `import assert from 'node:assert';
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const mark = (name) => writeFileSync(new URL(name, import.meta.url), '');
const exports = {};
Object.assign(globalThis, { assert, require: createRequire(import.meta.url), module: { exports }, exports });
mark('${STARTED}');
await import('./_program.mjs');
// Not emitted by process.exit(), so tests that run later, as those of node:test do, are covered too.
process.once('beforeExit', () => mark('${FINISHED}'));
`;

export interface Language {
  /** The tags of its code fences. */
  fences: string[];
  command: string;
  runner: string;
  files(code: string, tests: string): Record<string, string>;
}

export const LANGUAGES = {
  python: {
    fences: ['python', 'py', 'python3'],
    command: process.platform === 'win32' ? 'python' : 'python3',
    runner: '_runner.py',
    files: (code, tests) => ({ '_runner.py': PYTHON_RUNNER, '_code.py': code, '_tests.py': tests }),
  },
  javascript: {
    fences: ['javascript', 'js', 'mjs', 'node'],
    command: process.execPath,
    runner: '_runner.mjs',
    files: (code, tests) => ({ '_runner.mjs': JAVASCRIPT_RUNNER, '_program.mjs': `${code}\n;\n${tests}\n` }),
  },
} satisfies Record<string, Language>;
