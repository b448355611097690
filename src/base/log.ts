import { type Logger, pino } from 'pino';

export type { Logger };

/** One JSON object a line on standard error, which leaves standard output to results. */
export function createLogger(level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}
