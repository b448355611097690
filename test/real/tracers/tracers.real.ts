// Each program asks one question, for which the model calls one tool, and exports its traces to a real server.
import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { beforeAll, expect, onTestFinished } from 'vitest';
import { test } from '../../support/project.ts';
import { cachedFolder } from '../support/cache.ts';
import { pythonWith } from '../support/python.ts';
import { startOpenAi } from './model.ts';

const run = promisify(execFile);
const PROGRAMS = fileURLToPath(new URL('programs', import.meta.url));
/** Evalgraph itself depends on version 6, so version 7 is installed apart. */
const AI_SDK_7 = {
  ai: '7.1.5',
  '@ai-sdk/openai': '4.0.133',
  '@ai-sdk/otel': '1.0.185',
  '@opentelemetry/exporter-trace-otlp-proto': '0.223.3',
  '@opentelemetry/sdk-trace-node': '2.12.2',
  zod: '4.6.7',
};

let python: string;
let aiSdk7: string;
beforeAll(async () => {
  [python, aiSdk7] = await Promise.all([
    pythonWith(fileURLToPath(new URL('requirements.txt', import.meta.url))),
    cachedFolder('ai-sdk', AI_SDK_7, async (cwd) => {
      await writeFile(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies: AI_SDK_7 }));
      await run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], { cwd });
    }),
  ]);
});

/** The set-up that docs/tracing.md gives. Nothing else of this process's environment is passed on, and so no real key. */
const environment = ({ api, slug }, model) => ({
  PATH: process.env.PATH,
  DO_NOT_TRACK: '1',
  HTTPS_PROXY: model.url,
  NO_PROXY: '127.0.0.1',
  OPENAI_BASE_URL: `${model.url}/v1`,
  OPENAI_API_KEY: 'none',
  OTEL_EXPORTER_OTLP_ENDPOINT: api.url,
  OTEL_EXPORTER_OTLP_HEADERS: `x-project-slug=${slug}`,
  TRACELOOP_BASE_URL: api.url,
  TRACELOOP_HEADERS: `x-project-slug=${slug}`,
  TRACELOOP_TELEMETRY: 'false',
  TRACELOOP_METRICS_ENABLED: 'false',
  LANGSMITH_ENDPOINT: api.url,
});

const TRACES = `traces { nodes {
  output userId sessionId modelCalls unpricedCalls inputTokens outputTokens costUsd
  toolCalls { name arguments result success } documents { id text } liveInteraction { question answer }
  transcript { role content toolCalls { name } }
} }`;

/** Not every program has a system prompt. */
const outline = (messages) =>
  messages
    .filter(({ role }) => role !== 'system')
    .map(({ role, content, toolCalls }) => `${role}: ${toolCalls[0]?.name ?? content}`);

/** Runs a program, and expects its traces, oldest first, as they are stored and as live scoring takes them. */
async function expectTraces(project, [command, ...args], expected, { cwd = PROGRAMS, ...variables } = {}) {
  const model = await startOpenAi();
  onTestFinished(model.close);
  await project.api.mutate('setLiveRule', { projectId: project.id, name: 'all', samplingRate: 1 });
  await run(command, args, { cwd, env: { ...environment(project, model), ...variables } });
  expect(model.blocked).toEqual([]);
  const traces = async () =>
    (await project.api.node(project.id, TRACES)).traces.nodes
      .toReversed()
      .map((trace) => ({ ...trace, transcript: outline(trace.transcript) }));
  await expect.poll(traces, { timeout: 15_000 }).toEqual(expected);
}

const ATLAS = { name: 'atlas', arguments: { country: 'France' }, result: 'France is governed from Paris.' };
/** gpt-4o: 200 fresh tokens at $2.50 a million, 800 cached at $1.25, and 100 of output at $10. */
const CALL_USD = 0.0025;
/** For a tracer that does not say how many tokens were cached. */
const UNCACHED = { costUsd: expect.closeTo(2 * 0.0035, 9) };

const AGENT = {
  liveInteraction: { question: 'Capital of France?', answer: 'Paris' },
  output: 'Paris',
  toolCalls: [{ ...ATLAS, success: true }],
  transcript: ['user: Capital of France?', 'assistant: atlas', `tool: ${ATLAS.result}`, 'assistant: Paris'],
  documents: null,
  userId: 'u1',
  sessionId: 's1',
  modelCalls: 2,
  unpricedCalls: 0,
  inputTokens: 2000,
  outputTokens: 200,
  costUsd: expect.closeTo(2 * CALL_USD, 9),
};
/** Only the model's calls are traced, so nothing says whether the tool succeeded. */
const CLIENT = { ...AGENT, toolCalls: [{ ...ATLAS, success: null }] };
/** A retriever, a prompt template and one model call. */
const RAG = {
  ...AGENT,
  toolCalls: [],
  transcript: ['tool: Nothing.', 'user: Capital of France?', 'assistant: Paris'],
  documents: [{ id: 'd1', text: 'Paris is the capital.' }],
  modelCalls: 1,
  inputTokens: 1000,
  outputTokens: 100,
  costUsd: expect.closeTo(CALL_USD, 9),
};
const LANGCHAIN = [AGENT, AGENT, RAG];

test('the Vercel AI SDK 6', ({ project }) =>
  expectTraces(project, [process.execPath, 'vercel-6.js'], [AGENT, AGENT, AGENT]));

test('the Vercel AI SDK 7', async ({ project }) => {
  // Source that is given as text finds its packages from the working folder.
  const source = await readFile(join(PROGRAMS, 'vercel-7.js'), 'utf8');
  const command = [process.execPath, '--input-type=module', '--eval', source];
  await expectTraces(project, command, [AGENT, AGENT, AGENT], { cwd: aiSdk7 });
});

test('OpenInference for OpenAI', ({ project }) =>
  expectTraces(project, [python, 'openinference_openai.py'], [CLIENT, CLIENT, CLIENT]));

test('OpenInference for LangChain, alone and beside that for OpenAI', ({ project }) =>
  expectTraces(project, [python, 'openinference_langchain.py'], [...LANGCHAIN, AGENT]));

test("Traceloop's decorators, and its instrumentation of LangChain", ({ project }) =>
  expectTraces(project, [python, 'traceloop_decorators.py'], [AGENT, AGENT, ...LANGCHAIN]));

test("LangSmith's OpenTelemetry export, of its decorator and of LangChain", ({ project }) =>
  expectTraces(project, [python, 'langsmith_otel.py'], [AGENT, ...LANGCHAIN]));

test('Pydantic AI', ({ project }) =>
  expectTraces(project, [python, 'pydantic_agent.py'], [AGENT, AGENT, AGENT, AGENT]));

test('OpenAI Agents through OpenInference', ({ project }) =>
  expectTraces(project, [python, 'openai_agents.py', 'openinference'], [AGENT, { ...AGENT, ...UNCACHED }]));

test('OpenAI Agents through Traceloop', ({ project }) =>
  expectTraces(project, [python, 'openai_agents.py', 'traceloop'], [AGENT, AGENT]));

const CAPTURE = 'OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT';
test.for([
  ['a log record for each message', { [CAPTURE]: 'true' }],
  [
    'a log record for each call',
    {
      [CAPTURE]: 'event_only',
      OTEL_INSTRUMENTATION_GENAI_EMIT_EVENT: 'true',
      OTEL_SEMCONV_STABILITY_OPT_IN: 'gen_ai_latest_experimental',
    },
  ],
])("OpenTelemetry's instrumentation of OpenAI, with %s, before or after its span", ([, variables], { project }) => {
  const expected = { ...CLIENT, ...UNCACHED };
  return expectTraces(project, [python, 'otel_openai.py'], [expected, expected], variables);
});
