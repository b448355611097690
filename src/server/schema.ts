import { type GraphQLSchema, lexicographicSortSchema, printSchema } from 'graphql/index.js';
import { builder } from '../graphql/builder.ts';
import '../graphql/roots.ts';
import '../features/projects/graphql.ts';
import '../features/keys/graphql.ts';
import '../features/activity/graphql.ts';
import '../features/accounts/graphql/index.ts';
import '../features/datasets/graphql/index.ts';
import '../features/media/graphql.ts';
import '../features/remote/graphql.ts';
import '../features/evaluators/graphql/index.ts';
import '../features/metrics-sets/graphql/index.ts';
import '../features/app-configs/graphql.ts';
import '../features/experiments/graphql/index.ts';
import '../features/scoring/graphql/index.ts';
import '../features/simulations/graphql.ts';
import '../features/comparisons/graphql/index.ts';
import '../features/releases/graphql/index.ts';
import '../features/stopping/graphql.ts';
import '../features/scores/graphql.ts';
import '../features/traces/graphql/index.ts';
import '../features/analytics/graphql/index.ts';
import '../features/live/graphql/index.ts';
import '../features/production/graphql.ts';
import '../features/monitors/graphql/index.ts';
import '../features/tries/graphql.ts';
import '../features/reviews/graphql/index.ts';
import '../features/promotions/graphql.ts';
import '../features/queues/graphql/index.ts';
import '../features/arenas/graphql/index.ts';
import '../features/workflow/graphql/index.ts';
import '../features/playground/graphql/index.ts';
import '../features/reports/graphql.ts';
import '../features/langfuse/graphql.ts';

export const schema: GraphQLSchema = builder.toSchema();

/** The text of schema.graphql. */
export const printedSchema = (): string => `${printSchema(lexicographicSortSchema(schema))}\n`;
