// Puts the bundled libraries to work in an installed package, since most tests run the source and would not notice one
// that bundling broke. `run` starts this from the checkout, in the project that it installed Evalgraph in.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BasicTracerProvider, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';

const BIN = resolve('node_modules/.bin/evalgraph');
const KEY = 'a-key-that-is-long-enough-for-any-server';
mkdirSync('libraries');
process.chdir('libraries');

function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
  return resolve(path);
}

const VERDICT = JSON.stringify({ reason: 'It is right.', passed: true, score: 1 });
const ROLE = `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
  <SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>2100-01-01T00:00:00Z</Expiration>
  </Credentials></AssumeRoleResult></AssumeRoleResponse>`;
/** By the end of a request's path. */
const REPLIES = Object.entries({
  '/chat/completions': { choices: [{ index: 0, message: { content: VERDICT }, finish_reason: 'stop' }] },
  '/embeddings': { data: [{ embedding: [1, 0] }, { embedding: [1, 0] }] },
  '(/messages|:rawPredict)': {
    type: 'message',
    content: [{ type: 'text', text: VERDICT }],
    stop_reason: 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 10 },
  },
  ':generateContent': { candidates: [{ content: { parts: [{ text: VERDICT }] }, finishReason: 'STOP' }] },
  '/converse': {
    output: { message: { role: 'assistant', content: [{ text: VERDICT }] } },
    stopReason: 'end_turn',
    usage: { inputTokens: 1000, outputTokens: 10, totalTokens: 1010 },
  },
  '/aws-sts/?': ROLE,
  '/google-sts': { access_token: 'exchanged', token_type: 'Bearer', expires_in: 3600 },
});
const authorizations = new Map();
const standIn = createServer(async (request, response) => {
  await text(request);
  authorizations.set(request.url.split('/')[1], request.headers.authorization);
  const [, reply] = REPLIES.find(([end]) => new RegExp(`${end}$`).test(request.url)) ?? [];
  response.writeHead(reply ? 200 : 404, { 'content-type': reply === ROLE ? 'text/xml' : 'application/json' });
  response.end(reply === ROLE ? reply : JSON.stringify(reply));
});
await once(standIn.listen(0, '127.0.0.1').unref(), 'listening');
const origin = `http://127.0.0.1:${standIn.address().port}`;

// Neither cloud's library may find this machine's account or ask a metadata server.
const env = {
  PATH: process.env.PATH,
  HOME: resolve('home'),
  EVALGRAPH_API_KEY: KEY,
  MODEL_KEY: 'k',
  AWS_EC2_METADATA_DISABLED: 'true',
  AWS_ENDPOINT_URL: `${origin}/aws-sts`,
  AWS_CONFIG_FILE: write(
    'aws-config',
    `[default]\nrole_arn = arn:aws:iam::123456789012:role/judge\nsource_profile = user\nregion = eu-west-1
[profile user]\naws_access_key_id = USER\naws_secret_access_key = s\n`,
  ),
  METADATA_SERVER_DETECTION: 'none',
  GOOGLE_APPLICATION_CREDENTIALS: write('google.json', {
    type: 'external_account',
    audience: 'evalgraph',
    subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
    token_url: `${origin}/google-sts`,
    credential_source: { file: write('google-token', 'token') },
  }),
};
const keyed = { api_key_env: 'MODEL_KEY' };
const PROVIDERS = {
  openai: { kind: 'openai', api: 'chat', ...keyed },
  compatible: { kind: 'openai_compatible', ...keyed },
  azure: { kind: 'azure', ...keyed },
  anthropic: { kind: 'anthropic', ...keyed },
  gemini: { kind: 'gemini', ...keyed },
  bedrock: { kind: 'bedrock', region: 'eu-west-1' },
  vertex: { kind: 'vertex', project: 'p' },
  claude_on_vertex: { kind: 'vertex', project: 'p' },
};
write('evalgraph.yaml', {
  providers: Object.entries(PROVIDERS).map(([id, provider]) => ({ id, base_url: `${origin}/${id}`, ...provider })),
  judge: { provider: 'openai', model: 'm' },
  embedding: { provider: 'openai', model: 'm' },
  plugins: [{ source: './isolated', isolated: true }, './python'],
});
write(
  'isolated/confined.ts',
  `import { existsSync } from 'node:fs';
   import { defineEvaluator } from 'evalgraph/plugin';
   const evaluate = (): boolean => !existsSync(${JSON.stringify(resolve('evalgraph.yaml'))});
   export default defineEvaluator({ kind: 'confined', version: '1', description: 'Sees no config.', evaluate });`,
);
write(
  'python/said_evaluator.py',
  `from evalgraph.plugin import evaluator
@evaluator(kind="said", version="1", description="Passes any answer.")
def said(sample, context):
    return bool(sample.output)`,
);

function evalgraph(line, input) {
  const running = promisify(execFile)(BIN, line.split(' '), { env, timeout: 300_000 });
  running.child.stdin.end(input);
  return running.then(({ stdout }) => stdout);
}

const server = spawn(BIN, ['serve', '--port', '0', '--log-level', 'warn'], {
  env,
  stdio: ['ignore', 'pipe', 'inherit'],
});
const exited = once(server, 'exit');
try {
  const [ready] = await once(createInterface(server.stdout), 'line', { signal: AbortSignal.timeout(120_000) });
  const url = new URL(ready.split(' ').at(-1)).origin;

  console.log('Every provider judges, and plugins score in Python and in a sandbox');
  const metrics = [
    ...Object.keys(PROVIDERS).map((id) => ({
      name: id,
      kind: 'llm_judge',
      config: { rubric: 'It is right.', provider: id, model: id.startsWith('claude') ? 'claude-haiku-4-5' : id },
    })),
    ...['confined', 'said'].map((kind) => ({ name: kind, kind })),
    { name: 'semantic', kind: 'semantic', config: { provider: 'openai', model: 'm' } },
    { name: 'json', kind: 'json_schema', config: { schema: { type: 'number' } } },
  ];
  write('metrics.yaml', metrics);
  write('cases.csv', 'id,question,expected\na,How many?,two\n');
  write('answers.csv', 'id,output\na,2\n');
  const { experiments } = JSON.parse(await evalgraph('run cases.csv answers.csv --evaluators metrics.yaml --json'));
  assert.deepEqual(
    Object.fromEntries(experiments[0].runs.map(({ name, summary }) => [name, summary.mean])),
    Object.fromEntries(metrics.map(({ name }) => [name, 1])),
  );
  assert.match(authorizations.get('bedrock'), /Credential=ROLE\//);
  assert.equal(authorizations.get('vertex'), 'Bearer exchanged');

  console.log('Workbooks and Parquet files are written and read back');
  for (const format of ['xlsx', 'parquet']) {
    await evalgraph(`export dataset cases --output ${format}.${format}`);
    await evalgraph(`import dataset ${format}.${format}`);
    assert.match(await evalgraph(`export dataset ${format} --format jsonl`), /How many\?/);
  }

  console.log("OpenTelemetry's protobuf exporter is understood");
  const exporter = new OTLPTraceExporter({
    url: `${url}/v1/traces`,
    headers: { authorization: `Bearer ${KEY}`, 'x-project-slug': 'default' },
    compression: 'gzip',
  });
  const tracing = new BasicTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  tracing.getTracer('app').startSpan('look-up').end();
  await tracing.shutdown();
  assert.match(await evalgraph('traces'), /look-up/);

  console.log('A person signs in');
  const account = { email: 'admin@example.com', password: 'four words long enough' };
  await evalgraph(`users create ${account.email} --admin --password-stdin`, account.password);
  const post = (path, body, headers) =>
    fetch(url + path, {
      method: 'POST',
      headers: { 'content-type': 'application/json', origin: url, ...headers },
      body: JSON.stringify(body),
    });
  const signedIn = await post('/auth/sign-in', account);
  const cookie = signedIn.headers.getSetCookie()[0].split(';')[0];
  const viewer = await post('/graphql', { query: '{ viewer { isAdmin } }' }, { cookie });
  assert.deepEqual(await viewer.json(), { data: { viewer: { isAdmin: true } } });
} finally {
  server.kill();
  await exited;
}
