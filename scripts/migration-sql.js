// Prints the SQL that creates prisma/schema.prisma in an empty database. It needs no database and no network.
import { readFileSync } from 'node:fs';
import * as bindings from '@prisma/schema-engine-wasm/schema_engine_bg';

// The package's own entry imports its .wasm file in a way that only bundlers understand.
const wasm = new URL('schema_engine_bg.wasm', import.meta.resolve('@prisma/schema-engine-wasm'));
const { instance } = await WebAssembly.instantiate(readFileSync(wasm), { './schema_engine_bg.js': bindings });
bindings.__wbg_set_wasm(instance.exports);
instance.exports.__wbindgen_start();

const path = process.argv[2] ?? new URL('../prisma/schema.prisma', import.meta.url);
// The schema's first lines say why these columns are declared as Int.
const content = readFileSync(path, 'utf8').replace(/^( +\w+ +)Int(?=.*\/\/ bigint$)/gm, '$1BigInt');

// The engine insists on connecting, though a diff from nothing takes only the dialect from the connection.
const dialect = { provider: 'postgres', adapterName: 'offline', errorRegistry: { consumeError() {} } };
const ok = (value) => ({ ok: true, value });
const connection = {
  ...dialect,
  queryRaw: async () => ok({ columnNames: [], columnTypes: [], rows: [] }),
  executeRaw: async () => ok(0),
  executeScript: async () => ok(),
  dispose: async () => ok(),
};
const adapter = { ...dialect, connect: async () => ok(connection), connectToShadowDb: async () => ok(connection) };

const engine = await bindings.SchemaEngine.new({ datamodels: [['schema.prisma', content]] }, () => {}, adapter);
const { stdout } = await engine.diff({
  from: { tag: 'empty' },
  to: { tag: 'schemaDatamodel', files: [{ path: 'schema.prisma', content }] },
  script: true,
  exitCode: null,
  filters: { externalTables: [], externalEnums: [] },
});
process.stdout.write(stdout);
