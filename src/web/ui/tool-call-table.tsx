import type { CallRows, ShownCall } from '../../base/tool-call-rows.ts';
import { Badge } from './badge.tsx';
import { counted } from './format.ts';
import './tool-call-table.css';

function Call({ call }: { call: ShownCall | undefined }) {
  if (!call) return <span className="muted">None</span>;
  const given = call.arguments;
  return (
    <>
      {call.number !== undefined && <span className="muted">{call.number}. </span>}
      <strong>{call.name}</strong>{' '}
      {given === undefined ? (
        <small>any arguments</small>
      ) : (
        <span className="mono">
          {typeof given === 'string' ? given : JSON.stringify(given, null, 1).replace(/\n */g, ' ')}
        </span>
      )}
    </>
  );
}

const Gap = ({ count }: { count: number }) =>
  count > 0 && (
    <tbody>
      <tr>
        <td colSpan={2} className="muted">
          {counted(count, 'more row')} not shown
        </td>
      </tr>
    </tbody>
  );

/** Expected beside actual calls, as the result recorded them. */
export function ToolCallTable({ rows, before, after }: CallRows) {
  return (
    <table className="tool-calls" aria-label="Expected and actual tool calls">
      <thead>
        <tr>
          <th scope="col">Expected call</th>
          <th scope="col">Actual call</th>
        </tr>
      </thead>
      <Gap count={before} />
      {rows.map(({ label, tone, isFirstDifference, expected, actual, detail }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: calls can repeat, and never move.
        <tbody key={place} className={isFirstDifference ? 'first-difference' : undefined}>
          <tr>
            <td colSpan={2}>
              <Badge tone={tone}>{label}</Badge>{' '}
              {isFirstDifference && <strong>First difference{detail && ': '}</strong>}
              {detail}
            </td>
          </tr>
          <tr>
            <td>
              <Call call={expected} />
            </td>
            <td>
              <Call call={actual} />
            </td>
          </tr>
        </tbody>
      ))}
      <Gap count={after} />
    </table>
  );
}
