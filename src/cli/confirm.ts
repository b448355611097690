/** A pipeline has nobody to answer, even where it is given a terminal. */
export const canAsk = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY && !process.env.CI);

/** Anything but a yes is a no, and so are Ctrl-C and the end of the input. */
export async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const lines = createInterface({ input: process.stdin, output: process.stderr, prompt: `${question} [y/N] ` });
  lines.prompt();
  for await (const line of lines) {
    lines.close();
    return /^y(es)?$/i.test(line.trim());
  }
  return false;
}
