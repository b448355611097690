-- This rewrites the largest tables, which may take longer than a role's usual limit.
SET LOCAL statement_timeout = 0;

-- In the order in which ingest takes them.
LOCK TABLE "trace", "span";

ALTER TABLE "span" DROP CONSTRAINT "span_trace_row_id_fkey", DROP CONSTRAINT "span_pkey";

ALTER TABLE "trace" ALTER COLUMN "id" TYPE BIGINT;
ALTER TABLE "waiting_log" ALTER COLUMN "trace_row_id" TYPE BIGINT;
ALTER TABLE "score" ALTER COLUMN "id" TYPE BIGINT;
ALTER TABLE "review" ALTER COLUMN "score_id" TYPE BIGINT;
ALTER TABLE "audit_item" ALTER COLUMN "score_id" TYPE BIGINT;
ALTER TABLE "live_interaction" ALTER COLUMN "id" TYPE BIGINT;

DO $$
DECLARE
  owner text;
BEGIN
  FOREACH owner IN ARRAY ARRAY['trace', 'score', 'live_interaction'] LOOP
    EXECUTE format('ALTER SEQUENCE %s AS BIGINT', pg_get_serial_sequence(owner, 'id'));
  END LOOP;
END
$$;

ALTER TABLE "span" RENAME TO "span_unpartitioned";

-- A trace's id says in which period it was first seen; see src/features/traces/partitions.ts.
CREATE TABLE "span" (
    "trace_row_id" BIGINT NOT NULL,
    "project_id" INTEGER NOT NULL,
    "span_id" TEXT NOT NULL,
    "parent_span_id" TEXT,
    "name" TEXT NOT NULL,
    "kind" "span_kind" NOT NULL,
    "status" "span_status" NOT NULL,
    "start_ms" DOUBLE PRECISION NOT NULL,
    "duration_ms" DOUBLE PRECISION NOT NULL,
    "model" TEXT,
    "input_tokens" INTEGER,
    "output_tokens" INTEGER,
    "cost_usd" DOUBLE PRECISION,
    "facts" JSON NOT NULL,
    "status_message" TEXT,
    "attributes" JSON NOT NULL,
    "resource" JSON NOT NULL,
    "events" JSON NOT NULL,
    "links" JSON
) PARTITION BY RANGE ("trace_row_id");

-- The first period, whose ids are those below 2^36.
CREATE TABLE "span_19700101" PARTITION OF "span" FOR VALUES FROM (0) TO (68719476736);

-- The spans of traces that have outlived their partition.
CREATE TABLE "span_default" PARTITION OF "span" DEFAULT;

INSERT INTO "span"
SELECT "trace_row_id", "project_id", "span_id", "parent_span_id", s."name", "kind", s."status", "start_ms",
       s."duration_ms", s."model", s."input_tokens", s."output_tokens", s."cost_usd", "facts", "status_message",
       "attributes", "resource", "events", "links"
FROM "span_unpartitioned" s JOIN "trace" ON "trace"."id" = "trace_row_id";

ALTER TABLE "span" ADD CONSTRAINT "span_pkey" PRIMARY KEY ("trace_row_id", "span_id", "project_id");

CREATE INDEX "span_project_id_idx" ON "span"("project_id");

CREATE TRIGGER delete_spans AFTER DELETE ON "project"
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('span', 'project_id');

-- Gives a new table the owner and the grants of another, so that the roles which serve or back up can use it.
CREATE FUNCTION copy_table_access(source regclass, target regclass) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
  statement text;
BEGIN
  FOR statement IN
    SELECT format('GRANT %s ON %s TO %s', privilege_type, target,
                  CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_class, aclexplode(relacl) WHERE oid = source AND grantee <> relowner
    UNION ALL
    SELECT format('ALTER TABLE %s OWNER TO %s', target, relowner::regrole)
    FROM pg_class WHERE oid = source AND pg_get_userbyid(relowner) <> current_user
      AND (has_schema_privilege(relowner, relnamespace, 'CREATE') OR current_setting('is_superuser')::boolean)
  LOOP
    EXECUTE statement;
  END LOOP;
END
$$;

SELECT copy_table_access('span_unpartitioned', target)
FROM unnest(ARRAY['span', 'span_19700101', 'span_default']::regclass[]) target;

DROP TABLE "span_unpartitioned";

ANALYZE "trace", "span", "score", "live_interaction";
