import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/base/package.ts';
import { KINDS } from '../../src/models/kinds.ts';

const read = (file) => readFileSync(packagePath(file), 'utf8');

test("Compose gives every provider's key to the worker, and none to the API", () => {
  const { api, worker } = parse(read('docker-compose.yml'), { merge: true }).services;
  const keys = Object.values(KINDS).flatMap((kind) => kind.keys ?? []);

  expect(keys.filter((key) => !(key in worker.environment))).toEqual([]);
  expect(keys.filter((key) => key in api.environment)).toEqual([]);
});

test('the image holds every folder of the package but its manual', () => {
  const folders = JSON.parse(read('package.json')).files.filter((name) => name !== 'docs' && !name.startsWith('!'));
  const copied = [...read('Dockerfile').matchAll(/(?<=^COPY --from=build.* \/app\/)\S+/gm)].map(([name]) => name);
  const sent = read('.dockerignore').split('\n');

  expect(copied).toEqual(expect.arrayContaining(folders));
  expect(
    folders.filter((name) => name !== 'dist' && ![name, name.split('/')[0]].some((path) => sent.includes(`!${path}`))),
  ).toEqual([]);
});
