import { trace } from '@opentelemetry/api';
import { converse, VERSIONS } from './application.js';
import { DATASET } from './project.js';

const EVALUATORS = ['top_hit', 'key_facts', 'brief', 'groundedness', 'correctness'];

function tracedTask(version) {
  return ({ input }) => {
    const { steps, ...result } = converse(input, version);
    let startTime = Date.now();
    for (const { name, attributes, ms } of steps) {
      const span = trace.getTracer('support-bot').startSpan(name, { attributes, startTime });
      startTime += ms;
      span.end(startTime);
    }
    return result;
  };
}

/** A release that passes and moves the alias `main`, then one that the gate stops. */
export async function experiment({ client, read }) {
  async function run(name, appConfigAlias, gate) {
    const { experiment: known } = await read(`experiment(name: "${name}") { releaseDecisions { totalCount } }`);
    if (known?.releaseDecisions.totalCount > 0) return;
    await client.runExperiment({
      name,
      description: 'Written and judged by simulated models.',
      dataset: `${DATASET}@1`,
      task: tracedTask(VERSIONS[name]),
      evaluators: EVALUATORS,
      appConfigAlias,
      git: false,
      resume: true,
      policy: 'release',
      baseline: 'alias:main',
      promote: 'main',
      ...gate,
    });
  }
  await run('concise', 'production', { note: 'The first release with a model.' });
  await run('friendly', 'staging', { note: 'A warmer prompt.' });
}
