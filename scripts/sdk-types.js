import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { minifyIntrospection, outputIntrospectionFile } from '@gql.tada/internal';
import { buildSchema, introspectionFromSchema } from 'graphql';

/** With these types, an operation that schema.graphql does not allow fails to compile. */
export function writeSdkTypes() {
  const schema = buildSchema(readFileSync(new URL('../schema.graphql', import.meta.url), 'utf8'));
  const options = { fileType: '.d.ts', shouldPreprocess: true };
  const types = outputIntrospectionFile(minifyIntrospection(introspectionFromSchema(schema)), options);
  const folder = new URL('../src/base/generated/', import.meta.url);
  mkdirSync(folder, { recursive: true });
  // Without the part that would set this schema for every user of gql.tada in a program.
  writeFileSync(new URL('introspection.ts', folder), types.slice(0, types.indexOf('import * as gqlTada')));
}
