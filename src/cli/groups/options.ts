import { type Command, InvalidArgumentError } from 'commander';
import { badInput, messageOf } from '../../base/errors.ts';
import { quoted } from '../../base/words.ts';
import { type ClientOptions, commaList, oneOf, repeated, wholeNumber } from '../options.ts';
import { type TraceFilterOptions, withTraceFilter } from '../trace-filter.ts';

export interface GroupOptions extends ClientOptions, TraceFilterOptions {
  by?: string[];
  timeZone: string;
  order?: string;
  ascending?: boolean;
  score?: string[];
  exact?: boolean;
  limit: number;
}

export const groupOptions = (command: Command): Command =>
  withTraceFilter(command)
    .option('--by <fields>', 'such as day,model or metadata.plan; all are in one group unless given', commaList)
    .option('--time-zone <name>', 'where days and hours begin, such as Europe/Paris', 'UTC')
    .option('--order <figure>', 'such as count, cost, error-rate or score-mean, which goes by the first --score')
    .option('--ascending', 'with --order, the lowest first')
    .option('--score <name>', 'show only these scores; repeatable', repeated)
    .option('--exact', 'read every trace, so that percentiles are exact')
    .option('--limit <n>', 'how many groups', wholeNumber(1, 1000), 50);

/** For a flag whose choices depend on what is grouped, and so cannot be checked while it is parsed. */
export function chosen<Name extends string>(flag: string, text: string, names: readonly Name[]): Name {
  try {
    return oneOf(names)(text);
  } catch (error) {
    throw error instanceof InvalidArgumentError ? badInput(`${flag} is ${quoted(text)}. ${messageOf(error)}`) : error;
  }
}

/** "metadata.plan" is the field METADATA with the key "plan". */
export const groupingsOf = <Field extends string>({ by = [] }: GroupOptions, fields: readonly Field[]) =>
  by.map((text) => {
    const [, field = '', key] = /^([^.]*)(?:\.(.*))?$/s.exec(text) ?? [];
    return { field: chosen('--by', field, fields), key };
  });

export function orderOf<Figure extends string>({ order, ascending, score }: GroupOptions, figures: readonly Figure[]) {
  if (order === undefined) {
    if (ascending) throw badInput('--ascending needs --order.');
    return undefined;
  }
  const figure = chosen('--order', order, figures);
  const ofScore = figure.startsWith('SCORE_');
  if (ofScore && !score) throw badInput(`--order ${order} needs --score, which says which.`);
  return {
    figure,
    score: ofScore ? score?.[0] : undefined,
    direction: ascending ? ('ASC' as const) : ('DESC' as const),
  };
}
