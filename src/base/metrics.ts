import { Counter, Histogram, Registry } from 'prom-client';

const counter = <Label extends string>(
  registry: Registry,
  name: string,
  help: string,
  ...labelNames: Label[]
): Counter<Label> => new Counter({ name: `evalgraph_${name}_total`, help, labelNames, registers: [registry] });

/** One process's Prometheus metrics. No label takes a value that a caller chooses, so the series are few. */
export function createMetrics() {
  const [registry, jobRegistry] = [new Registry(), new Registry()];
  return {
    registry,
    responses: counter(registry, 'http_responses', 'HTTP responses sent.', 'status'),
    operationErrors: counter(
      registry,
      'operation_errors',
      'GraphQL operations that failed, by their first error.',
      'code',
    ),
    spans: counter(registry, 'spans', 'Spans accepted over OTLP.'),
    /** As Prometheus reads them. They are apart because another thread may run the jobs. */
    ofJobs: (): Promise<string> => jobRegistry.metrics(),
    results: counter(jobRegistry, 'results', 'Results computed for scorings.', 'status'),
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
