import { excerpt, oneLine } from '../reports/blocks.ts';
import { notice } from './notice.ts';

const BAR_WIDTH = 24;
const LOG_EVERY_MS = 10_000;

export interface Bar {
  name: string;
  done: number;
  total: number;
  remark: string;
}

export interface Progress {
  update(bars: Bar[], state: string): void;
  end(): void;
}

function draw(bars: Bar[]): string[] {
  const names = bars.map(({ name }) => oneLine(excerpt(name, 24)));
  const size = Math.max(...names.map((name) => name.length));
  return bars.map(({ done, total, remark }, at) => {
    const filled = Math.floor((BAR_WIDTH * done) / total);
    return `  ${names[at]?.padEnd(size)}  ${'█'.repeat(filled)}${'░'.repeat(BAR_WIDTH - filled)}  ${done}/${total}  ${remark}`;
  });
}

/** Bars on a terminal; anywhere else, a line now and then. Both go to standard error. */
export async function createProgress(title: string, quiet = false): Promise<Progress> {
  if (quiet) return { update() {}, end() {} };
  if (process.stderr.isTTY) {
    const { logUpdateStderr } = await import('log-update');
    return {
      update: (bars, state) =>
        logUpdateStderr([`${oneLine(title)}${state && ` (${state})`}`, ...draw(bars)].join('\n')),
      end() {
        logUpdateStderr.clear();
        logUpdateStderr.done();
      },
    };
  }
  let latest = '';
  notice(`${title}…`);
  const timer = setInterval(() => notice(`${title}: ${latest}`), LOG_EVERY_MS);
  return {
    update(bars, state) {
      const sum = (field: 'done' | 'total'): number => bars.reduce((count, bar) => count + bar[field], 0);
      latest = state || `${sum('done')} of ${sum('total')}`;
    },
    end: () => clearInterval(timer),
  };
}
