import { hash } from 'node:crypto';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { filesIn, inRoot, writeIfChanged } from './files.js';

const digestOf = (path) =>
  statSync(inRoot(path)).isDirectory()
    ? filesIn(inRoot(path)).map((name) => digestOf(`${path}/${name}`))
    : [path, hash('sha256', readFileSync(inRoot(path)))];

/** Calls `make`, unless `output` is as it made it from the same `inputs`, which are files and folders. */
export async function unlessFresh(output, inputs, make) {
  const file = inRoot('build/stamps', output.replaceAll('/', '-'));
  const fromInputs = hash('sha256', JSON.stringify(inputs.map(digestOf)));
  const stamp = () => `${fromInputs} ${digestOf(output)}`;
  if (existsSync(inRoot(output)) && existsSync(file) && readFileSync(file, 'utf8') === stamp()) return;
  await make();
  writeIfChanged(file, stamp());
}
