import { Counter, Histogram, Registry } from 'prom-client';

/** One process's Prometheus metrics. No label takes a value that a caller chooses, so the series are few. */
export function createMetrics() {
  const registry = new Registry();
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `evalgraph_${name}_total`, help, labelNames, registers: [registry] });
  return {
    registry,
    responses: counter('http_responses', 'HTTP responses sent.', 'status'),
    operationErrors: counter('operation_errors', 'GraphQL operations that failed, by their first error.', 'code'),
    spans: counter('spans', 'Spans accepted over OTLP.'),
    results: counter('results', 'Results computed for scorings.', 'status'),
    jobs: new Histogram({
      name: 'evalgraph_job_duration_seconds',
      help: 'Attempts at jobs.',
      labelNames: ['task', 'outcome'] as const,
      buckets: [0.1, 0.5, 2, 10, 60],
      registers: [registry],
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
