import { Counter, Histogram, Registry } from 'prom-client';

/** One process's Prometheus metrics. No label takes a value that a caller chooses, so the series are few. */
export function createMetrics() {
  const [registry, jobRegistry] = [new Registry(), new Registry()];
  const counter = <Label extends string>(name: string, help: string, ...labelNames: Label[]): Counter<Label> =>
    new Counter({ name: `evalgraph_${name}_total`, help, labelNames, registers: [registry] });
  return {
    registry,
    responses: counter('http_responses', 'HTTP responses sent.', 'status'),
    operationErrors: counter('operation_errors', 'GraphQL operations that failed, by their first error.', 'code'),
    spans: counter('spans', 'Spans accepted over OTLP.'),
    /** As Prometheus reads them. They are apart because another thread may run the jobs. */
    ofJobs: (): Promise<string> => jobRegistry.metrics(),
    results: new Counter({
      name: 'evalgraph_results_total',
      help: 'Results computed for scorings.',
      labelNames: ['status'] as const,
      registers: [jobRegistry],
    }),
    jobs: new Histogram({
      name: 'evalgraph_job_duration_seconds',
      help: 'Attempts at jobs.',
      labelNames: ['task', 'outcome'] as const,
      buckets: [0.1, 0.5, 2, 10, 60],
      registers: [jobRegistry],
    }),
  };
}

export type Metrics = ReturnType<typeof createMetrics>;
