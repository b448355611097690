// Which traces stand for production, for comparisons and for monitors.
import { type Sql, sql } from '../../db/sql.ts';
import { EXPERIMENT_ENVIRONMENT } from '../traces/traced-outputs.ts';

/** An experiment's traces are test cases, which would skew the figures of real traffic. */
export const NOT_AN_EXPERIMENT: Sql = sql`trace.binding_status is null
  and trace.environment is distinct from ${EXPERIMENT_ENVIRONMENT}`;

/** A root span is sent last. If it has not come by this time, the application has probably crashed or hung. */
export const ROOT_OVERDUE_AT: Sql = sql`trace.updated_at + interval '1 hour'`;
