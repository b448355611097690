import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { badInput, notFound } from '../../base/errors.ts';
import { didYouMean } from '../../base/suggest.ts';
import { quoted } from '../../base/words.ts';
import { graphql, type ResultOf, type SchemaType } from '../../sdk/graphql.ts';
import { notice } from '../../sdk/notice.ts';
import type { Session } from '../../sdk/session.ts';
import { type ClientOptions, examples, oneOf, wholeNumber, withConnection } from '../options.ts';
import { show, table, when } from '../output.ts';
import { inSession } from '../session.ts';

const TEST_CALL_WAIT_MS = 60_000;

const MonitorFields = graphql(`
  fragment MonitorFields on Monitor {
    id name state alarms summary rule limit threshold recentValue recentVisits filter falseAlarmsPerYear webhookHost checkedUntil
  }
`);
const Monitors = graphql('query Monitors($slug: String!) { project(slug: $slug) { monitors { ...MonitorFields } } }', [
  MonitorFields,
]);
const Events = graphql(`
  query MonitorEvents($id: ID!) {
    node(id: $id) {
      __typename
      ... on Monitor { events(first: 20) { nodes { sequence at kind alarm message deliveryId status attempts error } } }
    }
  }
`);
const SetMonitor = graphql(
  'mutation SetMonitor($input: SetMonitorInput!) { setMonitor(input: $input) { secret monitor { ...MonitorFields } } }',
  [MonitorFields],
);
const Warnings = graphql(
  'query MonitorWarnings($slug: String!, $score: String!) { project(slug: $slug) { monitorWarnings(scoreName: $score) } }',
);
const Pause = graphql('mutation PauseMonitor($id: ID!) { pauseMonitor(id: $id) { id state } }');
const Resume = graphql('mutation ResumeMonitor($id: ID!) { resumeMonitor(id: $id) { id state } }');
const Delete = graphql('mutation DeleteMonitor($id: ID!) { deleteMonitor(id: $id) { deletedId } }');
const Test = graphql('mutation TestMonitor($id: ID!) { testMonitor(id: $id) { sequence } }');

type Monitor = ResultOf<typeof MonitorFields>;
type Input = SchemaType<'SetMonitorInput'>;

interface SetOptions
  extends ClientOptions,
    Pick<Input, 'scale' | 'percentile' | 'filter' | 'bound' | 'unit' | 'quietSeconds' | 'silenceSeconds'>,
    Pick<Input, 'falseAlarmsPerYear' | 'webhookFormat' | 'rotateSecret'> {
  watch: Input['figure'];
  score?: string;
  earlier?: { from: string; to: string };
  tolerance?: number;
  webhook?: string | false;
}

function number(text: string): number {
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('It must be a number, as in 0.05.');
}

function scale(text: string): Input['scale'] {
  const [worst, best, extra] = text.split('..');
  if (worst && best && extra === undefined) return { worst: number(worst), best: number(best) };
  throw new InvalidArgumentError('Write it as worst..best, as in 1..5.');
}

function period(text: string): { from: string; to: string } {
  const days = /^(\d{1,4})d$/.exec(text)?.[1];
  const now = Date.now();
  const times = days
    ? [now - Number(days) * 86_400_000, now]
    : text.split('..').map((time) => (/^\d{4}-\d\d-\d\d/.test(time) ? Date.parse(time) : Number.NaN));
  const [from, to] = times.map((time) => (Number.isNaN(time) ? undefined : new Date(time).toISOString()));
  if (from && to && times.length === 2) return { from, to };
  throw new InvalidArgumentError('Write it as 7d for the last 7 days, or as 2026-03-01..2026-03-08.');
}

function filter(text: string): Input['filter'] {
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError('It must be JSON, as in {"environment": "prod"}.');
  }
}

const inWords = (name: string | null): string => name?.toLowerCase().replaceAll('_', ' ') ?? '';

const monitorsOf = async (session: Session, slug: string): Promise<Monitor[]> =>
  (await session.api.request(Monitors, { slug })).project?.monitors ?? [];

async function eventsOf(session: Session, id: string) {
  const { node } = await session.api.request(Events, { id });
  return node?.__typename === 'Monitor' ? node.events.nodes : [];
}

async function set(session: Session, name: string, options: SetOptions): Promise<void> {
  const { earlier, tolerance, webhook } = options;
  if (tolerance !== undefined && !earlier) throw badInput('--tolerance needs --earlier.');
  const input: Input = {
    projectId: await session.projectId(),
    name,
    figure: options.watch,
    scoreName: options.score,
    scale: options.scale,
    percentile: options.percentile,
    filter: options.filter,
    bound: options.bound,
    earlier: earlier && { ...earlier, tolerance },
    falseAlarmsPerYear: options.falseAlarmsPerYear,
    unit: options.unit,
    quietSeconds: options.quietSeconds,
    silenceSeconds: options.silenceSeconds,
    webhookUrl: webhook === false ? null : webhook,
    webhookFormat: options.webhookFormat,
    rotateSecret: options.rotateSecret,
  };
  if (options.score) {
    const { project } = await session.api.request(Warnings, { slug: session.slug, score: options.score });
    for (const warning of project?.monitorWarnings ?? []) notice(`warning: ${warning}`);
  }
  const { setMonitor: result } = await session.api.request(SetMonitor, { input });
  const { monitor, secret } = result;
  if (!monitor.webhookHost) notice('It has no webhook, so nobody is told when it fires. Give one with --webhook.');
  const signing = secret ? `\nCalls are signed with this secret, which cannot be shown again: ${secret}` : '';
  await show(options, result, `${monitor.name}: ${monitor.rule}${signing}`);
}

async function showOne(session: Session, monitor: Monitor, options: ClientOptions): Promise<void> {
  const events = await eventsOf(session, monitor.id);
  const rows = events.map(({ at, kind, message, status, error }) => [
    when(at),
    inWords(kind),
    message,
    [inWords(status), error].filter(Boolean).join(': '),
  ]);
  await show(options, { ...monitor, events }, [
    { kind: 'text', text: `${monitor.name}: ${inWords(monitor.state)}. ${monitor.summary}` },
    { kind: 'text', text: monitor.rule },
    ...table(['time (UTC)', 'event', 'message', 'call'], rows, 'It has never fired.'),
  ]);
}

async function sendTest(session: Session, { id, webhookHost }: Monitor, options: ClientOptions): Promise<void> {
  const { sequence } = (await session.api.request(Test, { id })).testMonitor;
  for (const deadline = Date.now() + TEST_CALL_WAIT_MS; Date.now() < deadline; await sleep(250)) {
    const event = (await eventsOf(session, id)).find((one) => one.sequence === sequence);
    if (event?.status === 'DELIVERED') return show(options, event, `${webhookHost} accepted the test call.`);
    if (event?.status === 'FAILED') throw new Error(`The test call to ${webhookHost} failed. ${event.error}`);
  }
  throw new Error('The test call is still queued. No worker is running, or an earlier call is being tried again.');
}

function addSet(parent: Command): void {
  const command = parent
    .command('set')
    .description('Adds a monitor, or replaces the settings of the one of that name. Its webhook stays unless given.')
    .argument('<name>')
    .requiredOption(
      '--watch <figure>',
      'score-mean, pass-rate, error-rate, latency or cost',
      oneOf<Input['figure']>(['SCORE_MEAN', 'PASS_RATE', 'ERROR_RATE', 'LATENCY', 'COST']),
    )
    .option('--score <name>', 'the score whose mean or pass rate is watched')
    .option('--scale <worst..best>', "the ends of a score's scale; 0..1 unless given", scale)
    .option('--percentile <n>', 'of latency or cost; 95 unless given', number)
    .option('--filter <json>', 'which traces, as a TraceFilter', filter)
    .option('--bound <n>', 'the worst figure that is in order: a mean, a share, milliseconds or dollars', number)
    .option('--earlier <period>', 'compare with a past period instead: 7d, or 2026-03-01..2026-03-08', period)
    .option('--tolerance <n>', 'how much worse than that period is still in order', number)
    .option('--false-alarms-per-year <n>', 'the most to expect; 1 unless given', number)
    .option(
      '--unit <unit>',
      'what counts once: user (the default), session or trace',
      oneOf(['USER', 'SESSION', 'TRACE']),
    )
    .option('--quiet-seconds <n>', 'when a visit has ended; 300 unless given', wholeNumber(1))
    .option('--silence-seconds <n>', 'how long traces may come with no score; 3600 unless given', wholeNumber(1))
    .addOption(new Option('--webhook <url>', 'what to call').env('EVALGRAPH_WEBHOOK_URL'))
    .option('--no-webhook', 'remove the webhook')
    .option('--webhook-format <format>', 'json or slack; slack for hooks.slack.com', oneOf(['JSON', 'SLACK']))
    .option('--rotate-secret', 'make a new signing secret');
  withConnection(command)
    .addHelpText(
      'after',
      examples(
        'monitors set errors --watch error-rate --bound 0.02 --webhook https://alerts.example.com/evalgraph',
        'monitors set quality --watch pass-rate --score faithfulness --earlier 7d',
      ),
    )
    .action((name: string, options: SetOptions) => inSession(options, (session) => set(session, name, options)));
}

export function monitorsCommand(program: Command): void {
  const command = program.command('monitors').description('watch production, and call a webhook when it gets worse');
  addSet(command);

  withConnection(command.command('list').description('Lists the monitors with their states.')).action(
    (options: ClientOptions) =>
      inSession(options, async (session) => {
        const monitors = await monitorsOf(session, options.project);
        const rows = monitors.map(({ name, state, summary }) => [name, inWords(state), summary]);
        await show(options, monitors, table(['name', 'state', 'why'], rows));
      }),
  );

  function addVerb(verb: string, description: string, act: typeof showOne): void {
    withConnection(command.command(verb).description(description).argument('<name>')).action(
      (name: string, options: ClientOptions) =>
        inSession(options, async (session) => {
          const monitors = await monitorsOf(session, options.project);
          const monitor = monitors.find((one) => one.name === name);
          if (monitor) return act(session, monitor, options);
          const names = monitors.map((one) => one.name);
          throw notFound(`The project ${options.project} has no monitor ${quoted(name)}.${didYouMean(name, names)}`);
        }),
    );
  }
  addVerb('show', 'Shows its state, its latest events and their calls.', showOne);
  addVerb('test', 'Makes a test call of its webhook, and waits for the answer.', sendTest);
  addVerb('pause', 'Stops its checks.', async ({ api }, { id, name }, options) =>
    show(options, (await api.request(Pause, { id })).pauseMonitor, `Paused ${name}.`),
  );
  addVerb('resume', 'Starts its test again from now.', async ({ api }, { id, name }, options) =>
    show(options, (await api.request(Resume, { id })).resumeMonitor, `Resumed ${name}.`),
  );
  addVerb('delete', 'Deletes it and its history.', async ({ api }, { id, name }, options) =>
    show(options, (await api.request(Delete, { id })).deleteMonitor, `Deleted ${name}.`),
  );
}
