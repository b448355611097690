// The samples that lm-evaluation-harness writes with --log_samples: a row for each document and filter.
import { canonicalJson, isObject, type Json } from '../../base/json.ts';
import { decoded } from '../read/values.ts';
import { BadValue } from '../record.ts';
import { objectOf, textOf } from '../responses/fields.ts';
import { type Fields, filled, hasAll, partChooser, type ToolExport, without } from './tool.ts';

const QUESTION_FIELDS = ['question', 'Question', 'query', 'problem', 'prompt', 'input'];
const OWN_COLUMNS = 'doc_id doc target arguments resps filtered_resps filter metrics doc_hash prompt_hash target_hash';

const listOf = (value: Json | undefined): Json[] => {
  const list = decoded(value);
  if (!isObject(list)) return [list ?? []].flat();
  // The entries are named gen_args_0, gen_args_1 and so on, and a file with sorted keys has 10 before 2.
  const numberIn = (name: string): number => Number(/\d+$/.exec(name)?.[0]);
  return Object.entries(list)
    .sort(([a], [b]) => numberIn(a) - numberIn(b))
    .map(([, entry]) => entry);
};

/** Each request's prompt, and its continuation or its settings. Older releases write lists where newer name them. */
const requestsOf = (row: Fields): Json[][] =>
  listOf(row.arguments).map((request) => (typeof request === 'string' ? [request] : listOf(request)));

const isLikelihood = (response: Json | undefined): response is Json[] =>
  Array.isArray(response) && response.length === 2 && /^(true|false)$/i.test(String(response[1]));

interface Choices {
  texts: string[];
  /** The position of the likeliest, as the `acc` metric picks it. */
  picked: number;
}

/** Undefined for a task that generates text. */
function choicesOf(row: Fields): Choices | undefined {
  const responses = listOf(row.filtered_resps);
  if (!isLikelihood(responses[0])) return undefined;
  const requests = requestsOf(row);
  // `acc_mutual_info` asks for each choice again, without the prompt.
  const asked = requests.filter(([prompt]) => prompt === requests[0]?.[0]);
  if (asked.length < 2) {
    throw new BadValue('the sample holds only likelihoods, with no generated text and no choices for one prompt.');
  }
  const likelihoods = asked.map((_, at) => Number(String(listOf(responses[at])[0]).replace('inf', 'Infinity')));
  const best = likelihoods.reduce((most, likelihood) => Math.max(most, likelihood));
  if (Number.isNaN(best)) throw new BadValue('filtered_resps has a likelihood that is not a number.');
  return { texts: asked.map(([, text]) => String(text).trim()), picked: likelihoods.indexOf(best) };
}

/** The target is written as text, so "2" may be the third choice or the choice that reads 2. */
function rightChoice(row: Fields, { texts, picked }: Choices): Json | undefined {
  const target = String(row.target).trim();
  const several = decoded(row.target);
  if (Array.isArray(several)) return several.map((entry) => (typeof entry === 'number' && texts[entry]) || entry);
  const readings = [/^\d+$/.test(target) ? Number(target) : -1, texts.indexOf(target)].filter((at) => at in texts);
  const agreeing = readings.find((at) => (at === picked) === (Number(row.acc) === 1));
  return texts[agreeing ?? readings[0] ?? -1] ?? row.target;
}

/** A list of right answers is written as Python's text of it, which the document's own list tells from an answer. */
function targetOf(row: Fields): Json | undefined {
  const list = decoded(row.target);
  if (!Array.isArray(list)) return row.target;
  return canonicalJson(decoded(row.doc)).includes(canonicalJson(list)) ? list : row.target;
}

/** The prompt differs between models, with their chat templates, so the document's own question is preferred. */
function inputOf(row: Fields): Json | undefined {
  const doc = objectOf(decoded(row.doc));
  return QUESTION_FIELDS.map((name) => textOf(doc[name])).find(Boolean) ?? requestsOf(row)[0]?.[0] ?? doc;
}

function itemOf(row: Fields): Fields {
  const choices = choicesOf(row);
  return {
    id: row.doc_id,
    input: inputOf(row),
    expected_output: choices ? rightChoice(row, choices) : targetOf(row),
    metadata: filled({ doc: decoded(row.doc), choices: choices?.texts }),
  };
}

function outputOf(row: Fields): Fields {
  const choices = choicesOf(row);
  const [filtered = null] = listOf(row.filtered_resps);
  const output = Array.isArray(filtered) && filtered.length === 1 ? filtered[0] : filtered;
  const [unfiltered] = listOf(row.resps).flat();
  return {
    id: row.doc_id,
    input: inputOf(row),
    output: choices ? choices.texts[choices.picked] : output,
    metadata: filled({
      filter: row.filter,
      unfiltered: choices || unfiltered === output ? undefined : unfiltered,
      scores: filled(without(row, ...OWN_COLUMNS.split(' '))),
    }),
  };
}

export const lmEval: ToolExport = {
  name: "lm-evaluation-harness's samples",
  rowsIn(document, warn) {
    if (!hasAll(document, 'results', 'configs', 'n-shot')) return undefined;
    warn('it holds only totals. Run lm-evaluation-harness with --log_samples, and import a samples_*.jsonl file.');
    return [];
  },
  recognises: (row) => hasAll(row, 'doc_id', 'doc', 'target', 'resps', 'filtered_resps'),
  converter(context) {
    const isChosen = partChooser('filter', context);
    const convert = context.side === 'items' ? itemOf : outputOf;
    return (row) => (isChosen(row.filter) ? convert(row) : undefined);
  },
};
