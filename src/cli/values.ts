import { badInput } from '../base/errors.ts';

export function notBoth(options: object, first: string, second: string): void {
  const given = (name: string): boolean => (options as Record<string, unknown>)[name] !== undefined;
  const flag = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;
  if (given(first) && given(second)) throw badInput(`Give ${flag(first)} or ${flag(second)}, not both.`);
}
