import { type DocumentNode, print } from '@0no-co/graphql.web';
import type { Operation } from './hooks.ts';

export const graphiqlUrl = ({ query, variables }: Operation): string =>
  `/graphql?${new URLSearchParams({ query: print(query as DocumentNode), variables: JSON.stringify(variables ?? {}, null, 2) })}`;
