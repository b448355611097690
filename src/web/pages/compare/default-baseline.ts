import { graphql, type ResultOf } from '../../../sdk/graphql.ts';

export const DefaultBaselineFields = graphql(`
  fragment DefaultBaselineFields on DefaultBaseline { source alias experiment { id name } }
`);

export type DefaultBaseline = ResultOf<typeof DefaultBaselineFields>;

/** Completes "NAME is …". */
export const whyBaseline = ({ source, alias }: DefaultBaseline): string =>
  ({
    EARLY_STOP: 'the baseline that it stopped for',
    OWN: 'its own baseline',
    ALIAS: `what the alias ${alias} points at`,
    EARLIER_ALIAS: `what the alias ${alias} pointed at before`,
    FIRST: 'the first experiment on this dataset, which has no alias',
  })[source];
