import { setFlagsFromString } from 'node:v8';
import { type Command, Option } from 'commander';
import { badInput } from '../../base/errors.ts';
import { createLogger, type Logger } from '../../base/log.ts';
import { variable } from '../../sdk/settings.ts';
import { EXIT } from '../exit.ts';
import { commaList, examples, type StorageOptions, storageSettings, wholeNumber, withStorage } from '../options.ts';

interface ProcessOptions extends StorageOptions {
  poolSize?: number;
  replicaUrl?: string;
  maxReplicaLag?: number;
  heavyReadTimeout?: number;
  waitForDatabase: number;
  logLevel: string;
}

interface ServeOptions extends ProcessOptions {
  host: string;
  port: number;
  worker: boolean;
  watch?: boolean;
  publicUrl?: string;
  allowedOrigins?: string[];
  allowedHosts?: string[];
  maxSubscriptions?: number;
}

interface WorkerOptions extends ProcessOptions {
  metricsPort?: number;
  host: string;
  allowedHosts?: string[];
}

/** A frozen worker must lose its locks when it loses its jobs, or those who take them over would wait for it. */
const WORKER_IDLE_TRANSACTION_MS = 12_000;

const hostOption = (): Option =>
  new Option('--host <address>', 'the address to listen on').env('EVALGRAPH_HOST').default('127.0.0.1');

const allowedHostsOption = (): Option =>
  new Option('--allowed-hosts <list>', 'names by which it is reached')
    .env('EVALGRAPH_ALLOWED_HOSTS')
    .argParser(commaList);

const withProcessOptions = (command: Command): Command =>
  withStorage(command)
    .addOption(
      new Option('--pool-size <n>', 'database connections; the threads plus 17 unless given')
        .env('EVALGRAPH_POOL_SIZE')
        .argParser(wholeNumber(4)),
    )
    .option('--replica-url <url>', 'a Postgres replica for groupings and searches (env: DATABASE_REPLICA_URL)')
    .addOption(
      new Option('--max-replica-lag <seconds>', 'a replica that is further behind is not read; 10 unless given')
        .env('EVALGRAPH_MAX_REPLICA_LAG')
        .argParser(wholeNumber(1, 86_400)),
    )
    .addOption(
      new Option('--heavy-read-timeout <seconds>', 'the longest that a grouping or a search may take; 30 unless given')
        .env('EVALGRAPH_HEAVY_READ_TIMEOUT')
        .argParser(wholeNumber(1, 86_400)),
    )
    .addOption(
      new Option('--wait-for-database <seconds>', 'how long to wait for a Postgres server that is not ready')
        .env('EVALGRAPH_WAIT_FOR_DATABASE')
        .argParser(wholeNumber(0))
        .default(60),
    )
    .addOption(
      new Option('--log-level <level>', 'the least that is logged')
        .env('EVALGRAPH_LOG_LEVEL')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .default('info'),
    );

const heavyReadSettings = ({ replicaUrl, maxReplicaLag, heavyReadTimeout }: ProcessOptions) => ({
  replicaUrl: replicaUrl ?? variable('EVALGRAPH_DATABASE_REPLICA_URL') ?? variable('DATABASE_REPLICA_URL'),
  maxReplicaLagMs: maxReplicaLag && maxReplicaLag * 1000,
  heavyReadTimeoutMs: heavyReadTimeout && heavyReadTimeout * 1000,
});

/** The first signal shuts down cleanly, even one that comes during start-up. A second does not wait. */
async function runUntilStopped(
  log: Logger,
  start: (signal: AbortSignal) => Promise<{ close(): Promise<void> }>,
): Promise<void> {
  // Left alone, V8 lets a heap grow to four times what is in use before it collects, and bulk work doubles the peak.
  // At 25 percent, full collections took a fifth of the CPU time of ingest and of scoring.
  setFlagsFromString('--heap-growing-percent=50');
  // By default V8 optimises WebAssembly that has barely run, which costs a server's first seconds a third more CPU.
  setFlagsFromString('--wasm-tiering-budget=100000000');
  const stopping = new AbortController();
  const stopped = new Promise<string>((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ['SIGINT', 'SIGTERM']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        // npm passes on a Ctrl-C that the terminal has already sent, so one press can arrive twice.
        if (Date.now() - firstAt > 500) process.exit(EXIT.interrupted);
        stopping.abort();
        resolve(signal);
      });
    }
  });
  const running = await start(stopping.signal).catch((error: Error) => {
    if (!stopping.signal.aborted || error.name !== 'AbortError') throw error;
  });
  log.info({ signal: await stopped }, 'shutting down');
  await running?.close();
}

export function serveCommand(program: Command): void {
  const command = program
    .command('serve')
    .summary('run the API and the dashboard, and a worker with them')
    .description(
      'Runs the GraphQL API. On any host but loopback it needs an account or a key, such as EVALGRAPH_API_KEY.',
    )
    .addOption(
      new Option('--port <n>', 'the port').env('EVALGRAPH_PORT').argParser(wholeNumber(0, 65_535)).default(4000),
    )
    .addOption(hostOption())
    .addOption(
      new Option('--allowed-origins <list>', 'other sites whose pages may call it')
        .env('EVALGRAPH_ALLOWED_ORIGINS')
        .argParser(commaList),
    )
    .addOption(allowedHostsOption())
    .addOption(
      new Option('--public-url <url>', 'where people reach it, for links and sign-on').env('EVALGRAPH_PUBLIC_URL'),
    )
    .addOption(
      new Option('--max-subscriptions <n>', 'open at once in this process; 2,000 unless given')
        .env('EVALGRAPH_MAX_SUBSCRIPTIONS')
        .argParser(wholeNumber(1)),
    )
    .option('--watch', 'reload plugins when their files change')
    .option('--no-worker', 'leave jobs to "evalgraph worker" processes');
  withProcessOptions(command)
    .addHelpText('after', examples('serve --plugins ./evaluators'))
    .action(({ allowedOrigins = [], allowedHosts = [], ...options }: ServeOptions) => {
      const log = createLogger(options.logLevel);
      return runUntilStopped(log, async (signal) => {
        const { startServer } = await import('../../server/serve.ts');
        const access = { allowedOrigins, allowedHosts, apiKey: process.env.EVALGRAPH_API_KEY };
        const waiting = { waitForDatabaseMs: options.waitForDatabase * 1000, signal };
        const storage = { ...storageSettings(options), ...heavyReadSettings(options) };
        const server = await startServer({ ...options, ...storage, ...access, ...waiting, jobThread: true, log });
        log.info({ url: server.url }, 'listening');
        console.log(`Evalgraph is ready at ${server.url}/graphql`);
        console.log(`The dashboard is at ${server.url}/`);
        return server;
      });
    });
}

export function workerCommand(program: Command): void {
  const command = program
    .command('worker')
    .summary('run only jobs')
    .description('Runs jobs from the Postgres server at DATABASE_URL, and serves no API.')
    .addOption(
      new Option('--metrics-port <n>', 'serve /metrics on this port')
        .env('EVALGRAPH_METRICS_PORT')
        .argParser(wholeNumber(1, 65_535)),
    )
    .addOption(hostOption())
    .addOption(allowedHostsOption());
  withProcessOptions(command)
    .addHelpText('after', examples('worker --threads 4 --plugins ./evaluators'))
    .action(({ metricsPort: port, host, allowedHosts = [], poolSize, ...options }: WorkerOptions) => {
      const settings = storageSettings(options);
      const log = createLogger(options.logLevel);
      if (!settings.databaseUrl)
        throw badInput(
          'A worker needs DATABASE_URL. The embedded database serves one process, and "evalgraph serve" runs its jobs.',
        );
      return runUntilStopped(log, async (signal) => {
        const waiting = { waitForDatabaseMs: options.waitForDatabase * 1000, signal };
        const worker = {
          ...settings,
          ...heavyReadSettings(options),
          ...waiting,
          poolSize,
          idleTransactionMs: WORKER_IDLE_TRANSACTION_MS,
          worker: true,
          log,
        };
        const access = { allowedOrigins: [], allowedHosts, apiKey: process.env.EVALGRAPH_API_KEY };
        const app =
          port === undefined
            ? await (await import('../../server/app.ts')).openApp(worker)
            : await (await import('../../server/serve.ts')).startServer({
                ...worker,
                ...access,
                host,
                port,
                metricsOnly: true,
              });
        log.info('waiting for jobs');
        return app;
      });
    });
}
