import { createOpenAI } from '@ai-sdk/openai';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, stepCountIs, streamText, tool } from 'ai';
import { z } from 'zod';

const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();

const openai = createOpenAI();
const QUESTION = 'Capital of France?';
const atlas = tool({
  inputSchema: z.object({ country: z.string() }),
  execute: ({ country }) => `${country} is governed from Paris.`,
});
const settings = (functionId) => ({
  system: 'Be brief.',
  tools: { atlas },
  stopWhen: stepCountIs(3),
  experimental_telemetry: { isEnabled: true, functionId, metadata: { userId: 'u1', sessionId: 's1' } },
});
const picture = { type: 'image', image: Buffer.from('not really a picture'), mediaType: 'image/png' };
const messages = [{ role: 'user', content: [{ type: 'text', text: QUESTION }, picture] }];

await generateText({ ...settings('chat'), model: openai.chat('gpt-4o'), prompt: QUESTION });
await generateText({ ...settings('responses'), model: openai.responses('gpt-4o'), messages });
await streamText({ ...settings('stream'), model: openai.chat('gpt-4o'), prompt: QUESTION }).consumeStream();
await provider.shutdown();
