// Breaks a deployment of real processes while it works, then checks that nothing was lost. See docs/operation.md.
import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { program } from 'commander';
import pg from 'pg';
import { wholeNumber } from '../../build/cli/options.js';
import { check } from './checks.js';
import { createCluster } from './postgres.js';
import { inflictFaults } from './script.js';
import { Service } from './service.js';
import { Api, freePorts, range, startModel } from './support.js';
import { judgeReply, Traffic } from './traffic.js';

/** A job's sixth attempt comes about four minutes after its first. */
const SETTLE_MS = 300_000;

const { faults: count, seed } = program
  .option('--faults <n>', 'how many faults to inflict', wholeNumber(0), 50)
  .option('--seed <n>', 'fixes their order, targets and sizes', wholeNumber(0), 1)
  .parse()
  .opts();

const folder = await mkdtemp(join(tmpdir(), 'evalgraph-faults-'));
const [postgresPort, ...apiPorts] = await freePorts(3);
const [cluster, model] = await Promise.all([createCluster(postgresPort), startModel(judgeReply)]);
// The monitor's webhook refuses every third call.
const receiver = await startModel((_, nth) => ({ status: nth % 3 === 0 ? 503 : 200 }));
const services = [];

async function deploy() {
  const config = {
    providers: [{ id: 'lab', kind: 'openai_compatible', base_url: model.url, retry: { attempts: 2, backoff_s: 0.2 } }],
    judge: { provider: 'lab', model: 'judge' },
    webhooks: { allowed_hosts: [new URL(receiver.url).host] },
    plugins: [fileURLToPath(new URL('plugins', import.meta.url))],
  };
  await writeFile(join(folder, 'evalgraph.yaml'), JSON.stringify(config));
  await cluster.start();
  const start = (name, ...args) => new Service(name, [...args, '--threads=1'], { folder, databaseUrl: cluster.url });
  const apis = apiPorts.map((port, at) => start(`api-${at + 1}`, 'serve', '--no-worker', `--port=${port}`));
  const workers = range(3).map((at) => start(`worker-${at + 1}`, 'worker'));
  services.push(...apis, ...workers);
  await Promise.all(services.map((service) => service.ready()));
  return { apis, workers, cluster, model };
}

/** Gives the workers until the deadline to finish. Whatever is left then fails a check. */
async function settle(db, sending) {
  const deadline = Date.now() + SETTLE_MS;
  await Promise.race([sending, sleep(SETTLE_MS)]);
  const uncounted = `select from trace where name = 'watched' and not exists (select from monitor_sample where key = 'trace ' || trace_id and counted)`;
  while (Date.now() < deadline && (await db.query(uncounted)).rowCount > 0) await sleep(500);
  // Otherwise the monitor's checks would keep the queue from ever being empty.
  await db.query(`update monitor set due_at = now() + interval '1 day'`);
  const waiting = `select from graphile_worker.jobs where run_at < now() + interval '10 minutes'
    union all select from stale_mark where start_time is null or start_time < now() - interval '1 hour'`;
  while (Date.now() < deadline && (await db.query(waiting)).rowCount > 0) await sleep(500);
}

async function run() {
  const deployment = await deploy();
  const traffic = new Traffic(apiPorts.map((port) => new Api(`http://127.0.0.1:${port}`)));
  const sending = traffic.run(await traffic.prepare(receiver.url));
  const began = Date.now();
  const faults = await Promise.race([inflictFaults(deployment, { count, seed }), sending]);
  const healed = Date.now();
  traffic.stop();

  const db = new pg.Client(cluster.url);
  await db.connect();
  await settle(db, sending);
  const seconds = { 'seconds of faults': (healed - began) / 1000, 'seconds to settle': (Date.now() - healed) / 1000 };
  const crashes = services.reduce((sum, service) => sum + service.crashes, 0);
  const calls = receiver.requests.map(({ body }) => body);
  const findings = await check(db, traffic, calls).finally(() => db.end());
  findings.push({ name: 'no process ends by itself', checked: services.length, wrong: crashes });

  console.table({ ...faults, ...traffic.counts, ...seconds });
  console.table(Object.fromEntries(findings.map(({ name, ...counts }) => [name, counts])));
  return findings.every(({ checked, wrong }) => checked > 0 && wrong === 0);
}

const interrupted = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal))).then(() => false);
const whole = await Promise.race([run(), interrupted]).catch((error) => console.error(error));
await Promise.all(services.map((service) => service.end()));
await cluster.remove();
if (whole) await rm(folder, { recursive: true });
console.log(
  whole ? `Whole after ${count} faults with seed ${seed}.` : `FAILED with seed ${seed}. Logs are in ${folder}.`,
);
process.exit(whole ? 0 : 1);
