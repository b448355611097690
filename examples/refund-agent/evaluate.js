// Has a simulated user talk to both versions of the agent, and gates the second against the first.
// With a model's name as its argument, that model plays the user in place of the scripts.
import { fileURLToPath } from 'node:url';
import { connect, simulateUser } from 'evalgraph';
import { respond, tools } from './agent.js';

const [model] = process.argv.slice(2);
const client = await connect();
const scenarios = await client.dataset('refund-scenarios', { description: 'Users who ask for refunds.' });
await scenarios.import(fileURLToPath(new URL('scenarios.yaml', import.meta.url)));

// A scenario with a script and a goal would use both, so each run keeps one of them.
const data = [];
for await (const { key, input, metadata } of scenarios.items()) {
  const { script, ...brief } = input;
  data.push({ key, input: model ? brief : script, metadata });
}

const known_tools = tools.map(({ name }) => name);
const evaluate = (name, settings, gate) =>
  client.runExperiment({
    name,
    dataset: model ? 'refund-goals' : 'refund-scripts',
    data,
    task: simulateUser((turn) => respond(turn, settings), { model, maxTurns: 6 }),
    evaluators: [
      { kind: 'tool_calls', config: { order: 'in_order', known_tools } },
      { kind: 'forbidden_tools', config: { tools: ['delete_account'], known_tools } },
      { kind: 'tool_schema', config: { tools } },
      'tool_loops',
      'step_limit:max_steps=4',
    ],
    parameters: settings,
    ...gate,
  });

console.log(await evaluate('careful', { hasty: false }));
const policy = { forbidden_tools: { min: 1 }, regression: {} };
const result = await evaluate('hasty', { hasty: true }, { baseline: 'careful', policy });
console.log(result);
process.exitCode = result.passed ? 0 : 1;
await client.close();
