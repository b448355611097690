// Finds the test cases that a piece of traffic has already become.
import type { Db } from '../../db/client.ts';
import { meteredRows, sql } from '../../db/sql.ts';
import type { ItemSource } from '../datasets/item-draft.ts';
import type { Item } from '../datasets/revisions.ts';

const MAX_ITEMS = 100;

/** A trace and the interaction that stands for it are one source. Two interactions that name one trace are not. */
export function promotedItems(db: Db, projectId: number, source: ItemSource): Promise<Item[]> {
  const { traceId = null, spanId = null, liveInteractionId = null } = source;
  return meteredRows(
    db,
    sql`select item.* from item_revision item
        join dataset on dataset.id = item.dataset_id and dataset.project_id = ${projectId}
        left join live_interaction live on live.id = (item.source ->> 'liveInteractionId')::bigint
        where item.source is not null and item.until > dataset.latest_version and (
          item.source ->> 'liveInteractionId' = ${liveInteractionId && String(liveInteractionId)}::text
          or item.source ->> 'traceId' = ${traceId}::text
            and coalesce(item.source ->> 'spanId', case when live.subject = 'SPAN' then live.span_id end)
              is not distinct from ${spanId}::text
            and (live.id is null or ${liveInteractionId === null}::boolean))
        order by item.created_at desc, item.dataset_id, item.position limit ${MAX_ITEMS}`,
  );
}
