import { once } from 'node:events';
import { DATASET, PROJECT } from './project.js';
import { evalgraph, example } from './server.js';

const BOTH = 'baseline: experiment(name: "keywords") { id } candidate: experiment(name: "stemmed") { id status }';

/** Takes the example from its files to a verdict on the command line. Gives the path of the comparison. */
export async function reachVerdict({ client, read }) {
  const files = ['cases.csv', 'keywords.jsonl', 'stemmed.jsonl'].map(example);
  const scoring = ['--evaluators', example('metrics.yaml'), '--dataset', DATASET, '--task-type', 'rag_qa', '--no-git'];
  const scored = (await read(BOTH)).candidate?.status === 'COMPLETED';
  const command = scored ? ['check', 'stemmed', '--baseline', 'keywords'] : ['run', ...files, ...scoring];
  const flags = ['--policy', example('policy.yaml'), '--url', client.url, '--project', PROJECT];
  const [code] = await once(evalgraph([...command, ...flags], 'inherit'), 'exit');
  if (code > 1) throw new Error(`"evalgraph ${command[0]}" exited with ${code}.`);

  const { baseline, candidate } = await read(BOTH);
  return `/p/${PROJECT}/compare?${new URLSearchParams({ baseline: baseline.id, candidate: candidate.id })}`;
}
