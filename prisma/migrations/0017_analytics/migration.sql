-- Traces that are already stored have no models and a null model_usage, until their spans have been read again.
ALTER TABLE "trace" ADD COLUMN "models" TEXT[] DEFAULT ARRAY[]::TEXT[],
  ADD COLUMN "model_usage" JSONB,
  ADD COLUMN "call_costs" JSONB;

CREATE TABLE "rollup_lock" (
    "project_id" INTEGER NOT NULL,

    CONSTRAINT "rollup_lock_pkey" PRIMARY KEY ("project_id")
);

CREATE TABLE "rollup_block" (
    "project_id" INTEGER NOT NULL,
    "minutes" INTEGER NOT NULL,
    "start_time" TIMESTAMPTZ(3) NOT NULL,
    "named" BOOLEAN NOT NULL,

    CONSTRAINT "rollup_block_pkey" PRIMARY KEY ("project_id","minutes","start_time")
);

CREATE TABLE "trace_rollup" (
    "project_id" INTEGER NOT NULL,
    "minutes" INTEGER NOT NULL,
    "start_time" TIMESTAMPTZ(3) NOT NULL,
    "named" BOOLEAN NOT NULL,
    "by_model" BOOLEAN NOT NULL,
    "position" INTEGER NOT NULL,
    "environment" TEXT,
    "release" TEXT,
    "name" TEXT,
    "status" "span_status",
    "model" TEXT,
    "count" INTEGER NOT NULL,
    "errors" INTEGER NOT NULL,
    "duration_sum" DECIMAL NOT NULL,
    "model_calls" BIGINT NOT NULL,
    "unpriced_calls" BIGINT NOT NULL,
    "input_tokens" BIGINT,
    "output_tokens" BIGINT,
    "cost_usd" DECIMAL,
    "unread" INTEGER NOT NULL,
    "bins" SMALLINT[],
    "bin_counts" INTEGER[],

    CONSTRAINT "trace_rollup_pkey" PRIMARY KEY ("project_id","minutes","start_time","named","by_model","position")
);

CREATE TABLE "score_rollup" (
    "project_id" INTEGER NOT NULL,
    "minutes" INTEGER NOT NULL,
    "start_time" TIMESTAMPTZ(3) NOT NULL,
    "named" BOOLEAN NOT NULL,
    "by_model" BOOLEAN NOT NULL,
    "position" INTEGER NOT NULL,
    "environment" TEXT,
    "release" TEXT,
    "name" TEXT,
    "status" "span_status",
    "model" TEXT,
    "score" TEXT NOT NULL,
    "scores" INTEGER NOT NULL,
    "valued" INTEGER NOT NULL,
    "value_sum" DECIMAL,
    "square_sum" DECIMAL,
    "lowest" DOUBLE PRECISION,
    "highest" DOUBLE PRECISION,
    "judged" INTEGER NOT NULL,
    "pass_sum" DECIMAL,

    CONSTRAINT "score_rollup_pkey" PRIMARY KEY ("project_id","minutes","start_time","named","by_model","position")
);

CREATE TABLE "stale_mark" (
    "id" UUID NOT NULL DEFAULT gen_random_uuid(),
    "project_id" INTEGER NOT NULL,
    "start_time" TIMESTAMPTZ(3),
    "trace_ids" TEXT[],

    CONSTRAINT "stale_mark_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "stale_mark_project_id_start_time_idx" ON "stale_mark"("project_id", "start_time");

ALTER TABLE "rollup_lock" ADD CONSTRAINT "rollup_lock_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "rollup_block" ADD CONSTRAINT "rollup_block_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "trace_rollup" ADD CONSTRAINT "trace_rollup_project_id_minutes_start_time_fkey" FOREIGN KEY ("project_id", "minutes", "start_time") REFERENCES "rollup_block"("project_id", "minutes", "start_time") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "score_rollup" ADD CONSTRAINT "score_rollup_project_id_minutes_start_time_fkey" FOREIGN KEY ("project_id", "minutes", "start_time") REFERENCES "rollup_block"("project_id", "minutes", "start_time") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER delete_stale_marks AFTER DELETE ON "project"
  FOR EACH ROW EXECUTE FUNCTION delete_owned_rows('stale_mark', 'project_id');

CREATE FUNCTION quarter_hour_of(moment timestamptz) RETURNS timestamptz LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT date_bin('15 minutes', moment, timestamptz '1970-01-01 00:00+00')
$$;

-- Writers only append marks, so they never wait for each other or for the job. See src/features/analytics/rollups.
-- The caller's search path may lead elsewhere, so each function sets its own. The SET clause undoes that as it returns.
CREATE FUNCTION mark_traces_stale() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
BEGIN
  PERFORM set_config('search_path', quote_ident(TG_TABLE_SCHEMA), true);
  IF TG_OP = 'INSERT' THEN
    INSERT INTO stale_mark (project_id, start_time) SELECT DISTINCT project_id, quarter_hour_of(start_time) FROM new_rows;
  ELSIF TG_OP = 'DELETE' THEN
    INSERT INTO stale_mark (project_id, start_time) SELECT DISTINCT project_id, quarter_hour_of(start_time) FROM old_rows
    WHERE project_id IN (SELECT id FROM project);
  ELSE
    -- A row whose figures have not changed comes twice.
    INSERT INTO stale_mark (project_id, start_time) SELECT DISTINCT project_id, quarter_hour_of(start_time)
    FROM (SELECT * FROM old_rows UNION ALL SELECT * FROM new_rows) versions
    GROUP BY id, project_id, start_time, span_count > 0, name, status, environment, release, duration_ms, model_calls,
      unpriced_calls, input_tokens, output_tokens, cost_usd, model_usage
    HAVING count(*) = 1;
  END IF;
  RETURN NULL;
END
$$;

CREATE TRIGGER mark_inserted AFTER INSERT ON "trace" REFERENCING NEW TABLE AS new_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_traces_stale();
CREATE TRIGGER mark_updated AFTER UPDATE ON "trace" REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_traces_stale();
CREATE TRIGGER mark_deleted AFTER DELETE ON "trace" REFERENCING OLD TABLE AS old_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_traces_stale();

-- A score marks its trace and no time, because the trace may be arriving or moving in a transaction that this cannot see.
CREATE FUNCTION mark_scores_stale() RETURNS trigger LANGUAGE plpgsql SET search_path = '' AS $$
BEGIN
  PERFORM set_config('search_path', quote_ident(TG_TABLE_SCHEMA), true);
  INSERT INTO stale_mark (project_id, trace_ids) SELECT project_id, array_agg(DISTINCT trace_id) FROM changed_rows
  WHERE trace_id IS NOT NULL AND current_key IS NOT NULL GROUP BY project_id HAVING project_id IN (SELECT id FROM project);
  RETURN NULL;
END
$$;

CREATE TRIGGER mark_inserted AFTER INSERT ON "score" REFERENCING NEW TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_scores_stale();
CREATE TRIGGER mark_updated_from AFTER UPDATE ON "score" REFERENCING OLD TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_scores_stale();
CREATE TRIGGER mark_updated_to AFTER UPDATE ON "score" REFERENCING NEW TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_scores_stale();
CREATE TRIGGER mark_deleted AFTER DELETE ON "score" REFERENCING OLD TABLE AS changed_rows
  FOR EACH STATEMENT EXECUTE FUNCTION mark_scores_stale();

INSERT INTO "stale_mark" ("project_id", "start_time") SELECT DISTINCT "project_id", quarter_hour_of("start_time") FROM "trace";
