import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));
const READY = /"msg":"(listening|waiting for jobs)"/;

/** One Evalgraph process, started again whenever it ends, as a supervisor would. */
export class Service {
  /** How often it ended by itself after it had been ready. */
  crashes = 0;
  #child;
  #wanted = true;
  #isReady = false;
  #supervising;

  constructor(name, args, { folder, databaseUrl }) {
    this.name = name;
    this.#supervising = this.#supervise(args, folder, { PATH: process.env.PATH, DATABASE_URL: databaseUrl });
  }

  async #supervise(args, cwd, env) {
    const log = createWriteStream(join(cwd, `${this.name}.log`));
    while (this.#wanted) {
      this.#child = spawn(process.execPath, [MAIN, ...args], { cwd, env, stdio: ['ignore', 'ignore', 'pipe'] });
      this.#child.stderr.on('data', (text) => {
        log.write(text);
        this.#isReady ||= READY.test(text);
      });
      await once(this.#child, 'exit');
      if (this.#isReady) this.crashes++;
      this.#isReady = false;
      await sleep(500);
    }
  }

  async ready() {
    for (const deadline = Date.now() + 240_000; !this.#isReady; await sleep(100))
      if (Date.now() > deadline) throw new Error(`${this.name} did not start.`);
  }

  kill() {
    this.#isReady = false;
    this.#child.kill('SIGKILL');
  }

  async pause(ms) {
    this.#child.kill('SIGSTOP');
    await sleep(ms);
    this.#child.kill('SIGCONT');
  }

  async end() {
    this.#wanted = false;
    this.kill();
    await this.#supervising;
  }
}
