// Starts a server, fills a project by running the example through it, and leaves it running.

import { connect } from 'evalgraph';
import { runAgent } from './demo/agent.js';
import { rankModels } from './demo/arena.js';
import { curate } from './demo/curation.js';
import { experiment } from './demo/experiments.js';
import { createDemo, PROJECT } from './demo/project.js';
import { review } from './demo/reviews.js';
import { serve } from './demo/server.js';
import { saveSettings } from './demo/settings.js';
import { startSimulatedModel } from './demo/simulated-model.js';
import { sendTraffic } from './demo/traffic.js';
import { reachVerdict } from './demo/verdict.js';

/** In order. Each leaves alone what an earlier run of the demo has made. */
const STEPS = [
  ['Saving evaluators, app configs and a policy', saveSettings],
  ['Ranking four simulated models', rankModels],
  ["Scoring a simulated agent's tool calls", runAgent],
  ['Judging two more versions with a simulated model', experiment],
  ['Sending two days of simulated traffic past a monitor', sendTraffic],
  ['Auditing the judge with simulated reviews', review],
  ['Turning failures into test cases', curate],
];

console.log('Starting Evalgraph. The first start creates the database, which takes a few seconds.\n');
const server = await serve(await startSimulatedModel(), process.argv.slice(2));
try {
  const demo = await createDemo(await connect({ url: server.url, project: PROJECT, quiet: true }));
  const comparison = await reachVerdict(demo);
  console.log();
  for (const [doing, step] of STEPS) {
    console.log(`${doing}…`);
    await step(demo);
  }
  console.log(`\nThe comparison is at ${server.url}${comparison}`);
  console.log(`The API is at ${server.url}/graphql. Ctrl-C stops the server.`);
} catch (error) {
  console.error(`The demo stopped: ${error.message}`);
  await server.stop();
  process.exit(2);
}
