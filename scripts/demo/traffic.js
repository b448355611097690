import { chance, converse, hashOf, pick, VERSIONS } from './application.js';
import { awaitAlarm, watchAnswers } from './monitor.js';
import { DATASET, PROJECT } from './project.js';

const TURNS = 160;
/** So many head the list, above the experiments' traces. */
const JUST_NOW = 12;
const TWO_DAYS_MS = 47 * 3_600_000;
const UNTESTED_QUESTIONS = ['Do you rent out skis?', 'Can I pick my order up in a shop?', 'Is there a student price?'];

const anyValue = (value) => (typeof value === 'string' ? { stringValue: value } : { doubleValue: value });

function spansOf(turn, question) {
  const traceId = hashOf(`turn ${turn}`).slice(0, 32);
  const release = turn < TURNS / 3 ? 'concise' : 'friendly';
  const { output, steps, latencyMs } = converse(question, VERSIONS[release], traceId);
  const failed = chance(`fail ${turn}`) < 0.04;
  const status = failed ? { code: 2, message: 'The simulated model timed out.' } : { code: 1 };
  const start = Math.round(Date.now() - TWO_DAYS_MS * Math.max(0, 1 - turn / (TURNS - JUST_NOW)));
  const span = (name, offset, ms, attributes, fields) => ({
    traceId,
    spanId: hashOf(`${traceId} ${name}`).slice(0, 16),
    name,
    startTimeUnixNano: `${start + offset}000000`,
    endTimeUnixNano: `${start + offset + ms}000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({ key, value: anyValue(value) })),
    ...fields,
  });
  const about = {
    'openinference.span.kind': 'CHAIN',
    'input.value': question,
    ...(!failed && { 'output.value': output }),
    'user.id': `simulated-${1 + Math.floor(chance(`user ${turn}`) * 30)}`,
    'session.id': `chat-${Math.floor(turn / 2)}`,
    'deployment.environment.name': chance(`where ${turn}`) < 0.1 ? 'staging' : 'production',
    'service.version': release,
  };
  const root = span('answer-question', 0, latencyMs + 8, about, { status });
  let offset = 4;
  const children = steps.map(({ name, ms, attributes }) => {
    const broken = failed && name === 'write-answer';
    const kept = Object.entries(attributes).filter(([key]) => !(broken && /output|completion|cost/.test(key)));
    offset += ms;
    const fields = { parentSpanId: root.spanId, ...(broken && { status }) };
    return span(name, offset - ms, ms, Object.fromEntries(kept), fields);
  });
  return [root, ...children];
}

/** Traces over OTLP, which the live rule then has scored. The second release invents things, and so fires the monitor. */
export async function sendTraffic(demo) {
  const { client, read, waitFor } = demo;
  const isFirstRun = (await read('liveInteractions { totalCount }')).liveInteractions.totalCount === 0;
  if (isFirstRun) {
    await watchAnswers(demo);
    const questions = [...UNTESTED_QUESTIONS];
    for await (const { input } of (await client.dataset(DATASET)).items(1)) questions.push(input);
    const spans = Array.from({ length: TURNS }, (_, turn) => spansOf(turn, pick(questions, `ask ${turn}`))).flat();
    const key = process.env.EVALGRAPH_API_KEY;
    const reply = await fetch(`${client.url}/v1/traces`, {
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'x-project-slug': PROJECT,
        ...(key && { authorization: `Bearer ${key}` }),
      },
      body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
    });
    if (!reply.ok) throw new Error(`The traces were refused: ${await reply.text()}`);
  }
  await waitFor(
    'scoring the traffic',
    'all: liveInteractions { totalCount } open: liveInteractions(filter: { status: [PENDING, RUNNING] }) { totalCount }',
    ({ all, open }) => all.totalCount > 0 && open.totalCount === 0,
  );
  if (isFirstRun) await awaitAlarm(demo);
}
