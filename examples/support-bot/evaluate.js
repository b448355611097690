// Evaluates both versions of the bot from code, and gates the second against the first.
import { fileURLToPath } from 'node:url';
import { connect } from 'evalgraph';
import { answer, retrievers } from './bot.js';

const client = await connect();
const dataset = await client.dataset('cases', { taskType: 'RAG_QA' });
await dataset.import(fileURLToPath(new URL('cases.csv', import.meta.url)));

const brief = ({ output }) => output.split(' ').length <= 20;
const longestAnswer = (items) => items.reduce((most, { output }) => Math.max(most, output?.length ?? 0), 0);

const evaluate = (name, gate) =>
  client.runExperiment({
    name,
    dataset: dataset.name,
    task: ({ input }) => answer(input, retrievers[name]), // gives { output, documents }
    evaluators: ['top_hit=hit_at_k:k=1', 'key_facts=must_contain', { name: 'short', evaluate: brief }],
    runEvaluators: [longestAnswer],
    parameters: { retriever: name },
    ...gate,
  });

await evaluate('keywords');
const result = await evaluate('stemmed', { baseline: 'keywords', policy: { key_facts: { min: 0.8 }, regression: {} } });
console.log(result);
process.exitCode = result.passed ? 0 : 1;
await client.close();
