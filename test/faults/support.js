import { once } from 'node:events';
import { createServer } from 'node:net';
import { createJiti } from 'jiti';

// The suite's own clients and fakes are TypeScript, which Node 20 cannot load by itself.
const jiti = createJiti(import.meta.url);
export const { Api } = await jiti.import('../support/server.ts');
export const { startModel } = await jiti.import('../support/model.ts');
export const { exportOf, newTraceId, post, span } = await jiti.import('../support/traces.ts');

export const range = (count) => Array.from({ length: count }, (_, at) => at);

export async function freePorts(count) {
  const probes = range(count).map(() => createServer().listen(0, '127.0.0.1'));
  await Promise.all(probes.map((probe) => once(probe, 'listening')));
  const ports = probes.map((probe) => probe.address().port);
  await Promise.all(probes.map((probe) => once(probe.close(), 'close')));
  return ports;
}
