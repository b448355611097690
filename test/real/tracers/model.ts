// Stands in for OpenAI, in both its APIs. It asks for the tool `atlas`, and answers once it has that tool's result.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const MODEL = 'gpt-4o-2024-08-06';
const REASONING = 'Maybe Lyon? No.';
const ATLAS = { name: 'atlas', arguments: '{"country":"France"}' };

const chatUsage = {
  prompt_tokens: 1000,
  completion_tokens: 100,
  total_tokens: 1100,
  prompt_tokens_details: { cached_tokens: 800 },
  completion_tokens_details: { reasoning_tokens: 60 },
};

function chatReply({ messages, stream }, id) {
  const answers = messages.some(({ role }) => role === 'tool');
  const message = answers
    ? { role: 'assistant', content: 'Paris' }
    : { role: 'assistant', content: null, tool_calls: [{ index: 0, id: 'call_1', type: 'function', function: ATLAS }] };
  const finish_reason = answers ? 'stop' : 'tool_calls';
  const head = { id: `chatcmpl-${id}`, created: 1, model: MODEL };
  if (!stream)
    return { ...head, object: 'chat.completion', choices: [{ index: 0, message, finish_reason }], usage: chatUsage };
  return [
    { choices: [{ index: 0, delta: message }] },
    { choices: [{ index: 0, delta: {}, finish_reason }] },
    { choices: [], usage: chatUsage },
  ].map((chunk) => ({ ...head, object: 'chat.completion.chunk', ...chunk }));
}

function responsesReply({ input }, id) {
  const answers = Array.isArray(input) && input.some(({ type }) => type === 'function_call_output');
  const content = [{ type: 'output_text', text: 'Paris', annotations: [] }];
  return {
    id: `resp_${id}`,
    object: 'response',
    created_at: 1,
    status: 'completed',
    model: MODEL,
    parallel_tool_calls: true,
    tool_choice: 'auto',
    tools: [],
    output: [
      { type: 'reasoning', id: `rs_${id}`, summary: [{ type: 'summary_text', text: REASONING }] },
      answers
        ? { type: 'message', id: `msg_${id}`, role: 'assistant', status: 'completed', content }
        : { type: 'function_call', id: `fc_${id}`, call_id: 'call_1', status: 'completed', ...ATLAS },
    ],
    usage: {
      input_tokens: 1000,
      output_tokens: 100,
      total_tokens: 1100,
      input_tokens_details: { cached_tokens: 800 },
      output_tokens_details: { reasoning_tokens: 60 },
    },
  };
}

export async function startOpenAi() {
  let calls = 0;
  const server = createServer(async (request, response) => {
    const reply = (request.url.endsWith('/responses') ? responsesReply : chatReply)(await json(request), ++calls);
    const streamed = Array.isArray(reply);
    response.writeHead(200, { 'content-type': streamed ? 'text/event-stream' : 'application/json' });
    response.end(
      streamed
        ? `${reply.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`
        : JSON.stringify(reply),
    );
  }).listen(0, '127.0.0.1');
  // It is also the programs' HTTPS proxy, so a library that calls its makers is stopped and named.
  const blocked = [];
  server.on('connect', ({ url }, socket) => {
    blocked.push(url);
    socket.destroy();
  });
  await once(server, 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, blocked, close: () => server.close() };
}
