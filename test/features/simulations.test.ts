import { describe, expect, test as pure } from 'vitest';
import { scenarioOf } from '../../src/features/simulations/scenario.ts';

describe('a scenario', () => {
  const read = (input, metadata = {}) => scenarioOf({ key: 'a', input, metadata });

  pure.each([
    ['Get a refund.', {}, { goal: 'Get a refund.', script: [] }],
    [['Hi', 'Bye'], {}, { script: ['Hi', 'Bye'] }],
    ['["Hi", "Bye"]', {}, { script: ['Hi', 'Bye'] }],
    ["{'Goal': 'Refund', 'maxTurns': 3}", {}, { goal: 'Refund', script: [], max_turns: 3 }],
    [{ goal: 'Refund', persona: null, script: 'Hi | there' }, {}, { goal: 'Refund', script: ['Hi | there'] }],
    [
      'Refund',
      { Persona: 'Curt', 'Max turns': '4', topic: 'x' },
      { goal: 'Refund', persona: 'Curt', script: [], max_turns: 4 },
    ],
  ])('is read from %j with %j', (input, metadata, scenario) => expect(read(input, metadata)).toEqual(scenario));

  pure.each([
    [{ gaol: 'Refund' }, 'gaol is not a known key. Did you mean "goal"?'],
    [{ persona: 'Curt' }, 'it needs a goal or a script'],
    [[], 'it needs a goal or a script'],
    [7, 'it needs a goal or a script'],
    [['Hi', ' '], 'script[1] cannot be empty'],
    [{ goal: 'Refund', max_turns: 0 }, 'max_turns is 0'],
    ['{"goal": ', 'Write it as JSON'],
  ])('of %j is refused', (input, words) => {
    expect(() => read(input)).toThrow('The scenario of item "a"');
    expect(() => read(input)).toThrow(words);
  });
});
