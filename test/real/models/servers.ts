// Real model servers on loopback, each with a real small model.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { folderWith } from '../../support/files.ts';
import { freePort } from '../../support/process.ts';
import { cachedFolder } from '../support/cache.ts';
import { pythonWith } from '../support/python.ts';

export const CHAT_MODEL = 'HuggingFaceTB/SmolLM2-135M-Instruct';
export const EMBEDDING_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
/** Small, so that a prompt which is too long is quick to send. The embedding model's own limit is 512. */
export const CONTEXT_TOKENS = 1_024;

// More threads than free cores make these servers many times slower.
const THREADS = 1;
const LLAMA_CPP = { name: 'llama-server', variable: 'LLAMA_SERVER', conda: 'llama.cpp=9222=cpu*' };
const OLLAMA = { name: 'ollama', variable: 'OLLAMA', conda: 'ollama=0.24.0=cpu*' };

const run = promisify(execFile);
const beside = (name) => fileURLToPath(new URL(name, import.meta.url));
const onPath = (name) => process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, name)));

/** The one in `variable`, or on PATH, or else conda-forge's. */
async function program({ name, variable, conda }) {
  if (process.env[variable]) return process.env[variable];
  if (onPath(name)) return name;
  if (!onPath('micromamba')) {
    throw new Error(`These tests need ${name}. Put it on PATH or in ${variable}, or install micromamba to fetch it.`);
  }
  // Each has an environment of its own, since Ollama crashes when it finds llama.cpp's libraries beside it.
  const folder = await cachedFolder(name, conda, (draft) =>
    run('micromamba', [
      ...['create', '--yes', '--quiet', '--prefix', join(draft, 'env')],
      ...['--override-channels', '--channel', 'conda-forge', conda],
    ]),
  );
  return join(folder, 'env', 'bin', name);
}

async function ggufOf(model) {
  const converter = beside('to_gguf.py');
  const folder = await cachedFolder('gguf', [model, await readFile(converter, 'utf8')], async (draft) => {
    const python = await pythonWith(beside('requirements.txt'));
    const env = { ...process.env, HF_HUB_DISABLE_TELEMETRY: '1' };
    await run(python, [converter, model, join(draft, 'model.gguf')], { env });
  });
  return join(folder, 'model.gguf');
}

/** Resolves once `readyUrl` answers. The server gets none of the settings of whoever runs the tests. */
async function serve(command, args, env, readyUrl) {
  const threads = { OMP_NUM_THREADS: String(THREADS), MKL_NUM_THREADS: String(THREADS) };
  const child = spawn(command, args, { env: { PATH: process.env.PATH, HOME: folderWith(), ...threads, ...env } });
  let log = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => (log += chunk));
  await once(child, 'spawn');
  const exited = once(child, 'exit');
  while (!(await fetch(readyUrl).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${command} ended at its start:\n${log}`);
    await sleep(100);
  }
  return async () => {
    child.kill();
    await exited;
  };
}

export async function startLlamaCpp(model) {
  const [command, file] = await Promise.all([program(LLAMA_CPP), ggufOf(model)]);
  const port = await freePort();
  const args = [
    ...['--model', file, '--host', '127.0.0.1', '--port', port, '--offline', '--threads', THREADS, '--parallel', 1],
    ...(model === EMBEDDING_MODEL ? ['--embeddings'] : ['--ctx-size', CONTEXT_TOKENS]),
    // conda-forge's build does not use the processor's instructions for 16-bit floats.
    ...['--flash-attn', 'off', '--cache-type-k', 'f32', '--cache-type-v', 'f32'],
  ];
  const origin = `http://127.0.0.1:${port}`;
  return { url: `${origin}/v1`, stop: await serve(command, args.map(String), {}, `${origin}/health`) };
}

/** `models` gives the model for each name. */
export async function startOllama(models) {
  const command = await program(OLLAMA);
  const host = `127.0.0.1:${await freePort()}`;
  const env = { OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1', OLLAMA_CONTEXT_LENGTH: String(CONTEXT_TOKENS) };
  const stop = await serve(command, ['serve'], env, `http://${host}/api/version`);
  try {
    for (const [name, model] of Object.entries(models)) {
      const cwd = folderWith({ Modelfile: `FROM ${await ggufOf(model)}\nPARAMETER num_thread ${THREADS}\n` });
      await run(command, ['create', name], { cwd, env: { PATH: process.env.PATH, HOME: cwd, ...env } });
    }
  } catch (error) {
    await stop();
    throw error;
  }
  return { url: `http://${host}/v1`, stop };
}
