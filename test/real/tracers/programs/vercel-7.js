import { createOpenAI } from '@ai-sdk/openai';
import { OpenTelemetry } from '@ai-sdk/otel';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { generateText, isStepCount, registerTelemetry, streamText, tool } from 'ai';
import { z } from 'zod';

const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
provider.register();
registerTelemetry(new OpenTelemetry({ runtimeContext: true }));

const openai = createOpenAI();
const QUESTION = 'Capital of France?';
const atlas = tool({
  inputSchema: z.object({ country: z.string() }),
  execute: ({ country }) => `${country} is governed from Paris.`,
});
const settings = {
  instructions: 'Be brief.',
  tools: { atlas },
  stopWhen: isStepCount(3),
  runtimeContext: { userId: 'u1', sessionId: 's1' },
  telemetry: { includeRuntimeContext: { userId: true, sessionId: true } },
};
const picture = { type: 'file', data: Buffer.from('not really a picture'), mediaType: 'image/png' };
const messages = [{ role: 'user', content: [{ type: 'text', text: QUESTION }, picture] }];

await generateText({ ...settings, model: openai.chat('gpt-4o'), prompt: QUESTION });
await generateText({ ...settings, model: openai.responses('gpt-4o'), messages });
await streamText({ ...settings, model: openai.chat('gpt-4o'), prompt: QUESTION }).consumeStream();
await provider.shutdown();
