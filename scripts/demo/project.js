import { setTimeout as sleep } from 'node:timers/promises';
import { graphql } from 'evalgraph';

export const PROJECT = 'demo';
export const DATASET = 'support-bot';

/** What the steps share: the SDK's client, and short ways to read and write the project. */
export async function createDemo(client) {
  const projectId = await client.projectId();
  const read = async (selection) =>
    (await client.request(graphql(`{ project(slug: "${PROJECT}") { ${selection} } }`), {})).project;

  async function mutate(name, input) {
    const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
    const operation = graphql(`mutation ($input: ${type}!) { made: ${name}(input: $input) { id } }`);
    return (await client.request(operation, { input })).made;
  }

  async function waitFor(what, selection, isReady) {
    for (const deadline = Date.now() + 120_000; Date.now() < deadline; await sleep(250)) {
      if (isReady(await read(selection))) return;
    }
    throw new Error(`Two minutes were not enough for ${what}.`);
  }
  return { client, projectId, read, mutate, waitFor };
}
