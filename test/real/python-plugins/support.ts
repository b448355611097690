import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { packagePath } from '../../../src/base/package.ts';
import { pythonWith } from '../support/python.ts';

/** It has numpy, pydantic, pytest and sacreBLEU, but not evalgraph, which the host brings. */
export const PYTHON = await pythonWith(packagePath('test/real/python-plugins/requirements.txt'));

/** Runs Python as an author does, with the package in reach. Gives what it printed. */
export async function runPython(args, cwd) {
  const env = { PYTHONPATH: packagePath('python/src'), PYTHONDONTWRITEBYTECODE: '1' };
  return (await promisify(execFile)(PYTHON, args, { cwd, env })).stdout;
}

export const pytest = (folder) => runPython(['-m', 'pytest', '-q', '-p', 'no:cacheprovider', folder], folder);

/** A file with one evaluator, whose function has the lines of `body`. */
export const pythonPlugin = (kind, body, { options = '', head = 'def evaluate(sample, context)', top = '' } = {}) => `
import os, sys
from evalgraph.plugin import *
${top}
@evaluator(kind="${kind}", version="1", description="For a test.", ${options})
${head}:
${body.replace(/^/gm, '    ')}
`;
