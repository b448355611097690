import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { JUDGE, PRICES, PROVIDER } from './simulated-model.js';

const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const example = (file) => path(`examples/support-bot/${file}`);
export const evalgraph = (args, stdio) => spawn(process.execPath, [path('dist/cli/main.js'), ...args], { stdio });

function writeConfig(modelUrl) {
  const folder = mkdtempSync(join(tmpdir(), 'evalgraph-demo-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  const config = {
    providers: [{ id: PROVIDER, kind: 'openai_compatible', base_url: modelUrl }],
    judge: { provider: PROVIDER, model: JUDGE },
    pricing: { models: PRICES },
  };
  writeFileSync(join(folder, 'evalgraph.yaml'), JSON.stringify(config));
  return join(folder, 'evalgraph.yaml');
}

/** `evalgraph serve`, with the simulated model as its judge. This process ends when it does. */
export async function serve(modelUrl, flags) {
  const own = ['--plugins', example('plugins'), '--config', writeConfig(modelUrl), '--log-level', 'warn'];
  const server = evalgraph(['serve', ...own, ...flags], ['ignore', 'pipe', 'inherit']);
  server.on('exit', (code) => process.exit(code ?? 1));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => server.kill(signal));
  const [ready] = await once(createInterface(server.stdout), 'line');
  function stop() {
    server.removeAllListeners('exit').kill();
    return once(server, 'exit');
  }
  return { url: new URL(/http\S+/.exec(ready)[0]).origin, stop };
}
