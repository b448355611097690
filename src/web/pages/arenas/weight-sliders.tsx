import { useAction, useParam } from '../../api/hooks.ts';
import { Button } from '../../ui/button.tsx';
import { formatPercent } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Notice } from '../../ui/states.tsx';
import { UpdateArena, type Weight } from './arena.ts';

const ALWAYS_OFFERED = ['accuracy', 'cost', 'latency', 'reliability'];

/** The what-if in the address, as `accuracy:70,cost:30`. */
export function useWeights(): [Weight[] | undefined, (weights: Weight[] | null) => void] {
  const [text, setText] = useParam('weights');
  const weights = [...text.matchAll(/([^,]+):(\d+)/g)].map(([, name = '', value]) => ({ name, value: Number(value) }));
  return [
    weights.length > 0 ? weights : undefined,
    (next) => setText(next?.map(({ name, value }) => `${name}:${value}`).join() ?? null),
  ];
}

export function WeightSliders({
  arenaId: id,
  stored,
  offered,
}: {
  arenaId: string;
  stored: Weight[];
  offered: string[];
}) {
  const [asked, setWeights] = useWeights();
  const current = asked ?? stored.map(({ name, value }) => ({ name, value: Math.round(100 * value) }));
  const weights = [...new Set([...offered, ...ALWAYS_OFFERED, ...stored.map(({ name }) => name)])].map((name) => ({
    name,
    value: current.find((weight) => weight.name === name)?.value ?? 0,
  }));
  const total = weights.reduce((sum, { value }) => sum + value, 0);
  const { run, busy, error } = useAction(UpdateArena);
  const keep = async () =>
    (await run({ input: { id, criteria: { weights: weights.filter(({ value }) => value > 0) } } })) && setWeights(null);
  return (
    <Card
      title="What matters"
      actions={
        <Button variant="ghost" disabled={!asked} onClick={() => setWeights(null)}>
          Reset
        </Button>
      }
    >
      {weights.map(({ name, value }, at) => (
        <label key={name} className="weight">
          <span className="truncate">{name}</span>
          <input
            type="range"
            min={0}
            max={100}
            value={value}
            aria-label={`Weight of ${name}`}
            onChange={({ target }) => setWeights(weights.with(at, { name, value: target.valueAsNumber }))}
          />
          <span className="numeric">{formatPercent(Math.round((100 * value) / (total || 1)) / 100)}</span>
        </label>
      ))}
      <Notice tone="unsure">{total === 0 && "With every weight at 0, the arena's own ranking is shown."}</Notice>
      <small>A change re-ranks the stored results. It calls no model.</small>
      {asked && total > 0 && (
        <Button needs="WRITE" busy={busy} onClick={keep}>
          Keep these weights
        </Button>
      )}
      <Notice tone="bad">{error}</Notice>
    </Card>
  );
}
