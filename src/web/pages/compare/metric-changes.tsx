import { counted } from '../../ui/format.ts';
import type { Change } from './change.tsx';
import { ForestPlot, type PlotRow } from './forest-plot.tsx';

/** A metric whose sides were scored differently has no pairs either, but the reader can mend that, and must see it. */
export const hasFinding = ({ delta, status }: Change): boolean => delta !== null || status === 'CONFIG_MISMATCH';

/** Folded away while other metrics have something to show. */
export function Uncompared({ metrics, open }: { metrics: PlotRow[]; open: boolean }) {
  if (metrics.length === 0) return null;
  return (
    <details open={open}>
      <summary>{counted(metrics.length, 'metric')} could not be compared</summary>
      <ul className="plain-list">
        {metrics.map(({ name, explanation }) => (
          <li key={name}>
            <strong>{name}</strong>
            <small>{explanation}</small>
          </li>
        ))}
      </ul>
    </details>
  );
}

interface MetricChangesProps {
  metrics: PlotRow[];
  selected?: string;
  onSelect?(name: string): void;
}

export function MetricChanges({ metrics, ...selection }: MetricChangesProps) {
  const rows = metrics.filter(hasFinding);
  return (
    <>
      {rows.length > 0 && <ForestPlot subject="Metric" rows={rows} {...selection} />}
      <Uncompared metrics={metrics.filter((metric) => !hasFinding(metric))} open={rows.length === 0} />
    </>
  );
}
