// All files share one run of the demo, and a second origin that serves the custom dashboard.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';
import sirv from 'sirv';
import { packagePath } from '../../src/base/package.ts';
import { createTestDatabase } from '../support/database.ts';
import prepareDatabases from '../support/global-setup.ts';

async function runDemo({ databaseUrl, dataDir }, flags) {
  const env = { ...process.env, DATABASE_URL: databaseUrl ?? '', EVALGRAPH_DATA: dataDir, EVALGRAPH_API_KEY: '' };
  const demo = spawn(process.execPath, [packagePath('scripts/demo.js'), '--port', '0', ...flags], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  let printed = '';
  for await (const line of createInterface(demo.stdout)) {
    printed += `${line}\n`;
    if (line.startsWith('The API is at')) return { printed, stop: () => demo.kill() && exited };
  }
  throw new Error(`The demo ended early:\n${printed}`);
}

export default async function setUp(project) {
  const dropDatabases = await prepareDatabases(project);
  const database = await createTestDatabase();
  const examples = createServer(sirv(packagePath('examples')));
  await once(examples.listen(0, '127.0.0.1').unref(), 'listening');
  const otherOrigin = `http://127.0.0.1:${examples.address().port}`;

  // Twice, since the second run must find its work done.
  await (await runDemo(database, [])).stop();
  const slowly = ['--plugins', packagePath('test/browser/plugins'), '--threads', '1'];
  const { printed, stop } = await runDemo(database, ['--allowed-origins', otherOrigin, ...slowly]);
  const comparison = /comparison is at (\S+)/.exec(printed)[1];
  project.provide('demo', { url: new URL(comparison).origin, comparison, printed, otherOrigin });
  return async () => {
    await stop();
    await database.drop();
    await dropDatabases?.();
  };
}
