import { readFileSync } from 'node:fs';
import { buildSchema, Kind, parse } from 'graphql';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';
import { packagePath } from '../../src/base/package.ts';

/** The mutations that need no control on a page, under the reason. */
const WITHOUT_A_PAGE = {
  'A program sends what it has produced or measured': [
    'recordOutputs',
    'recordScores',
    'recordBaselineMetrics',
    'submitLiveInteraction',
    'submitLiveInteractions',
  ],
  'A client that runs evaluators or tasks itself keeps the server in step': [
    'splitScoring',
    'openPluginRun',
    'addPluginResults',
    'finishPluginRun',
    'cacheResponses',
    'simulateUserTurn',
    'startEarlyStop',
    'finishEarlyStop',
  ],
  'A client that runs an arena itself does the same': ['createArena', 'leaseArena', 'chargeArena', 'checkArenaDrops'],
  'A command makes in one call, or takes back, what a page makes step by step': [
    'openProject',
    'openDataset',
    'startExperiment',
    'importExperiments',
    'prepareCheck',
    'undoCreation',
  ],
  'A page does the same with another mutation': [
    'createExperiment', // createExperimentFromFile
    'previewItemsFile', // importDatasetItems, as a dry run
    'rescoreLiveInteractions', // scoreLive
    'startScoring', // scoreExperiment
    'updateMetricsPack', // updateMetricsSet
  ],
};

const read = (file) => readFileSync(packagePath(file), 'utf8');
const inSchema = Object.keys(buildSchema(read('schema.graphql')).getMutationType().getFields());
const listed = Object.values(WITHOUT_A_PAGE).flat();

const onPages = globSync('src/web/**/*.{ts,tsx}', { cwd: packagePath('.') })
  .flatMap((file) => [...read(file).matchAll(/graphql\(\s*(['`])(\s*mutation\b.*?)\1/gs)])
  .flatMap(([, , source]) => parse(source).definitions)
  .filter(({ kind }) => kind === Kind.OPERATION_DEFINITION)
  .flatMap(({ selectionSet }) => selectionSet.selections.map(({ name }) => name.value));

test('a page uses every mutation that is meant for people', () => {
  expect(inSchema.filter((name) => !onPages.includes(name) && !listed.includes(name))).toEqual([]);
});

test('the list of exceptions names only mutations that exist and that no page uses', () => {
  expect(listed.filter((name) => !inSchema.includes(name) || onPages.includes(name))).toEqual([]);
});
