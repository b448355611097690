import { badInput } from '../../../base/errors.ts';
import { builder } from '../../../graphql/builder.ts';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, pageSize } from '../../../graphql/paging.ts';
import { Project } from '../../projects/graphql.ts';
import { type Backlog, backlogOf } from '../search/backlog.ts';
import { listScoreNames, listValues } from '../search/values.ts';

const SearchIndex = builder.objectRef<Backlog>('SearchIndex').implement({
  description:
    'How far the index behind `TraceFilter.search` and `traceValues` has come. Until a worker has indexed a trace, a search finds it only by its name or its whole id.',
  fields: (t) => ({
    pendingTraces: t.exposeInt('pendingTraces', {
      description: 'How many traces wait to be indexed. One that has changed several times may count more than once.',
    }),
    pendingSince: t.expose('pendingSince', {
      type: 'DateTime',
      nullable: true,
      description: 'Since when the first of them has waited. Null if the index is up to date.',
    }),
  }),
});

const TraceValueField = builder.enumType('TraceValueField', {
  description: 'A field of traces whose values can be listed.',
  values: {
    NAME: {},
    MODEL: {},
    USER: {},
    SESSION: {},
    ENVIRONMENT: {},
    RELEASE: {},
    TAG: {},
    METADATA_KEY: { description: 'The keys of the metadata.' },
    METADATA: { description: 'The single values under one `key` of the metadata, as text.' },
    SCORE_NAME: { description: 'The name of any score, skip or error that the project has recorded.' },
  },
});

builder.prismaObjectFields(Project, (t) => ({
  searchIndex: t.field({ type: SearchIndex, resolve: ({ id }, _, { db }) => backlogOf(db, id) }),
  traceValues: t.stringList({
    description: "The values that the project's traces have in a field, in alphabetical order. It is for pickers.",
    args: {
      field: t.arg({ type: TraceValueField, required: true }),
      key: t.arg.string({ description: 'Which key, when the field is METADATA.' }),
      prefix: t.arg.string({ description: 'They start with this, in any letter case and accents.' }),
      first: t.arg.int({
        description: `How many. The default is ${DEFAULT_PAGE_SIZE}, and the maximum is ${MAX_PAGE_SIZE}.`,
      }),
    },
    resolve({ id }, { field, key, prefix, first }, { db }) {
      if ((field === 'METADATA') !== (key != null))
        throw badInput('key names a field of the metadata. Give it when the field is METADATA, and only then.');
      if (field === 'SCORE_NAME') return listScoreNames(db, id, prefix ?? '', pageSize(first));
      return listValues(db, id, field === 'METADATA' ? `METADATA ${key}` : field, prefix ?? '', pageSize(first));
    },
  }),
}));
