import { graphql, type ResultOf } from '../../../sdk/graphql.ts';
import { useParam, useSetParams, useView } from '../../api/hooks.ts';
import { usePages } from '../../api/paging.ts';
import { Select } from '../../ui/form.tsx';
import { answerOrCalls, formatChange, formatScore, oneLine } from '../../ui/format.ts';
import { ItemFilterFields, useItemFilter } from '../../ui/item-filter.tsx';
import { Card } from '../../ui/page.tsx';
import { Empty, Notice } from '../../ui/states.tsx';
import { Table } from '../../ui/table.tsx';
import { Value } from '../../ui/value.tsx';
import { ResultBadge } from '../experiments/result-badge.tsx';
import { LinkedCase } from './linked-case.tsx';

const AnswerFields = graphql(`
  fragment AnswerFields on EvaluationResult { trial status score passed explanation run { pairwise } output { answer error toolCalls { name arguments } } }
`);

const RowFields = graphql(
  `fragment RowFields on SideBySideItem {
    item { key input expectedOutput }
    pairs {
      candidate { id } baselineScore candidateScore delta
      baselineResults { ...AnswerFields }
      candidateResults { ...AnswerFields baselineOutput { answer } }
    }
  }`,
  [AnswerFields],
);

const CasesOfSeveral = graphql(
  `query CasesOfSeveral($baseline: ID!, $candidates: [ID!]!, $metric: String!, $filter: ItemComparisonFilter, $first: Int = 50, $after: String) {
    node(id: $baseline) {
      __typename
      ... on Experiment {
        sideBySide(candidateIds: $candidates) {
          items(metric: $metric, filter: $filter, first: $first, after: $after) { totalCount pageInfo { hasNextPage endCursor } nodes { ...RowFields } }
        }
      }
    }
  }`,
  [RowFields],
);

type Row = ResultOf<typeof RowFields>;
type Named = { id: string; name: string };

const itemsOf = ({ node }: ResultOf<typeof CasesOfSeveral>) =>
  node?.__typename === 'Experiment' ? node.sideBySide.items : undefined;

const pairFor = ({ pairs }: Row, { id }: Named) => pairs.find(({ candidate }) => candidate.id === id);

function Answers({ name, results = [] }: { name: string; results?: ResultOf<typeof AnswerFields>[] }) {
  return (
    <section className="stack" aria-label={name}>
      {results.length === 0 && <p className="muted">{name} has no score to compare on this case.</p>}
      {results.map((result) => (
        <div key={result.trial} className="stack">
          <Value
            label={results.length > 1 ? `${name}, trial ${result.trial}` : name}
            value={answerOrCalls(result.output)}
          />
          <Notice tone="unsure">{result.output.error}</Notice>
          <p>
            <ResultBadge result={result} pairwise={result.run.pairwise} />{' '}
            <span className="muted">{result.explanation}</span>
          </p>
        </div>
      ))}
    </section>
  );
}

interface Experiments {
  baseline: Named;
  candidates: Named[];
}

function Outputs({ row, baseline, candidates }: Experiments & { row: Row }) {
  const { item, pairs } = row;
  const label = `Baseline: ${baseline.name}`;
  // A pairwise metric has no results on the baseline, only the answer that it was shown.
  const shownToJudge = pairs[0]?.candidateResults[0]?.baselineOutput;
  return (
    <div className="stack">
      <h3>{item.key}</h3>
      <div className="halves">
        <Value label="Input" value={item.input} />
        {item.expectedOutput !== null && <Value label="Expected" value={item.expectedOutput} />}
      </div>
      <div className="answers">
        {shownToJudge ? (
          <Value label={label} value={shownToJudge.answer} />
        ) : (
          <Answers name={label} results={pairs[0]?.baselineResults} />
        )}
        {candidates.map((each) => (
          <Answers key={each.id} name={each.name} results={pairFor(row, each)?.candidateResults} />
        ))}
      </div>
    </div>
  );
}

export function SideBySideCases({ metrics, ...experiments }: Experiments & { metrics: string[] }) {
  const { baseline, candidates } = experiments;
  const [named] = useParam('metric');
  const [key, setKey] = useParam('case');
  const setParams = useSetParams();
  const metric = metrics.find((name) => name === named) ?? metrics[0] ?? '';
  const view = { baseline: baseline.id, candidates: candidates.map(({ id }) => id), metric };
  const pages = usePages(CasesOfSeveral, { ...view, filter: useItemFilter() }, itemsOf);
  const shown = key ? pages.rows?.find(({ item }) => item.key === key) : pages.rows?.[0];
  const isElsewhere = Boolean(key && pages.rows && !shown);
  const linked = useView(CasesOfSeveral, { ...view, filter: { itemKey: key } }, { pause: !isElsewhere });
  const detail = (row: Row) => <Outputs key={row.item.key} row={row} {...experiments} />;
  return (
    <Card
      title="Outputs by case, the largest change first"
      actions={
        <Select
          inline
          label="Metric"
          value={metric}
          onChange={(name) => setParams({ metric: name })}
          options={metrics}
        />
      }
    >
      <div className="row">
        <ItemFilterFields label="Search cases" id={baseline.id} />
      </div>
      <div className="stack several-cases">
        <Table
          label="Cases"
          pages={pages}
          rowKey={({ item }) => item.key}
          selectedKey={shown?.item.key}
          onOpen={({ item }) => setKey(item.key)}
          columns={[
            { header: 'Case', width: '2fr', cell: ({ item }) => oneLine(item.input) || item.key },
            {
              header: `Baseline: ${baseline.name}`,
              numeric: true,
              cell: ({ pairs }) => formatScore(pairs[0]?.baselineScore),
            },
            ...candidates.map((candidate) => ({
              header: candidate.name,
              numeric: true,
              cell(row: Row) {
                const pair = pairFor(row, candidate);
                return `${formatScore(pair?.candidateScore)}${pair?.delta ? ` (${formatChange(pair.delta)})` : ''}`;
              },
            })),
          ]}
          empty={<Empty title="No case matches" />}
        />
        {shown && detail(shown)}
        {isElsewhere && (
          <LinkedCase itemKey={key} metric={metric} view={linked} rowOf={(data) => itemsOf(data)?.nodes[0]}>
            {detail}
          </LinkedCase>
        )}
      </div>
    </Card>
  );
}
