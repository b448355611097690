import { createRequire, isBuiltin } from 'node:module';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as contract from '../../plugin/index.ts';
import { type CompiledModule, linkKey, type Source } from '../protocol.ts';
import { functionOf } from './jiti-output.ts';

export const CONTRACT = 'evalgraph/plugin';

interface Instance {
  exports: unknown;
  finished?: Promise<void>;
}

const asCompiled = (namespace: object): object => ({ ...namespace, __esModule: true });
const sharedContract = asCompiled(contract);

/**
 * Runs a compiled plugin and gives its exports. jiti's own loader would read the files again,
 * and so could run other code than was hashed.
 */
export async function runSource({ modules }: Source): Promise<unknown> {
  const instances = new Map<CompiledModule, Instance>();

  function start(module: CompiledModule, importers: CompiledModule[]): Instance {
    const known = instances.get(module);
    if (known) return known;
    const instance: Instance = { exports: {} };
    instances.set(module, instance);
    const { file, local, packages } = module;
    const chain = [...importers, module];
    const nodeRequire = createRequire(file);
    const linked = (specifier: string, imported: boolean) => modules[local[linkKey(specifier, imported)] ?? -1];

    const require = (specifier: string): unknown => {
      if (specifier === CONTRACT) return sharedContract;
      const target = linked(specifier, false);
      if (target) return start(target, chain).exports;
      if (!packages[specifier] && !isBuiltin(specifier)) throw notFound(specifier, file);
      return nodeRequire(specifier);
    };
    const importModule = async (specifier: string): Promise<unknown> => {
      if (specifier === CONTRACT) return sharedContract;
      const target = linked(specifier, true);
      if (target) return load(target, chain);
      const url = isBuiltin(specifier) ? specifier : packages[specifier];
      if (!url) throw notFound(specifier, file);
      return asCompiled(await import(url));
    };
    const resolve = (specifier: string): string => pathToFileURL(nodeRequire.resolve(specifier)).href;

    const body = functionOf(module);
    require.resolve = nodeRequire.resolve;
    instance.finished = body(instance.exports, require, instance, file, dirname(file), importModule, resolve);
    return instance;
  }

  async function load(module: CompiledModule, importers: CompiledModule[]): Promise<unknown> {
    const instance = start(module, importers);
    // In a cycle, waiting for an importer would wait for ever.
    if (!importers.includes(module)) await instance.finished;
    return instance.exports;
  }

  return modules[0] && load(modules[0], []);
}

function notFound(specifier: string, file: string): Error {
  const advice = specifier.startsWith('.')
    ? 'Check the path, and write it as a plain string'
    : 'Install it beside the plugin, and write its name as a plain string';
  return Object.assign(new Error(`Cannot find "${specifier}", which ${file} imports. ${advice}.`), {
    code: 'MODULE_NOT_FOUND',
  });
}
