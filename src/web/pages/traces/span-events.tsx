// biome-ignore-all lint/suspicious/noArrayIndexKey: events can repeat, and never move.
import type { Json } from '../../../base/json.ts';
import { formatMoment } from '../../ui/format.ts';
import { isObject, Value } from '../../ui/value.tsx';

/** Each attribute stands alone, so that a stack trace reads as it was printed. */
export function SpanEvents({ events }: { events: { name: string; time: string; attributes: Json }[] }) {
  return (
    <ul className="plain-list" aria-label="Events">
      {events.map(({ name, time, attributes }, at) => (
        <li key={at}>
          <div className="row spread">
            <strong>{name}</strong>
            <small>{formatMoment(time)}</small>
          </div>
          {Object.entries(isObject(attributes) ? attributes : {}).map(([key, value]) => (
            <Value key={key} label={key} value={value} />
          ))}
        </li>
      ))}
    </ul>
  );
}
