import forbiddenTools from './forbidden-tools.ts';
import stepLimit from './step-limit.ts';
import toolCalls from './tool-calls.ts';
import toolLoops from './tool-loops.ts';
import toolSchema from './tool-schema.ts';

export default [toolCalls, forbiddenTools, toolSchema, toolLoops, stepLimit];
