import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

export const completion = (
  content,
  { finish = 'stop', usage = { prompt_tokens: 1000, completion_tokens: 100 } } = {},
) => ({
  id: 'c1',
  created: 1,
  model: 'm',
  choices: [{ index: 0, message: { role: 'assistant', content }, finish_reason: finish }],
  usage,
});

/**
 * A provider on loopback. `reply(request, nth)` gives text or a verdict for a chat completion, or
 * `{ status, headers, body, delayMs }`. A request's `name` is the word after "CASE-" in it, and `nth` counts those of that name.
 */
export async function startModel(reply = () => ({ status: 500 })) {
  const model = {
    reply,
    requests: [],
    inFlight: 0,
    mostInFlight: 0,
    named: (name) => model.requests.filter((request) => request.name === name),
  };
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming);
    const request = {
      path: incoming.url,
      headers: incoming.headers,
      body,
      at: performance.now(),
      name: /CASE-(\w+)/.exec(JSON.stringify(body))?.[1],
    };
    model.requests.push(request);
    model.mostInFlight = Math.max(model.mostInFlight, ++model.inFlight);
    const given = await model.reply(request, model.named(request.name).length);
    const answer =
      given.status || given.body
        ? given
        : { body: completion(typeof given === 'string' ? given : JSON.stringify(given)) };
    if (answer.delayMs) await sleep(answer.delayMs);
    model.inFlight--;
    response.writeHead(answer.status ?? 200, { 'content-type': 'application/json', ...answer.headers });
    response.end(JSON.stringify(answer.body ?? { error: { message: `status ${answer.status}` } }));
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return Object.assign(model, {
    url: `http://127.0.0.1:${server.address().port}/v1`,
    close: () => server.close().closeAllConnections(),
  });
}
