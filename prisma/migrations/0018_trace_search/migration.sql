CREATE TABLE "trace_words" (
    "trace_row_id" BIGINT NOT NULL,
    "words" tsvector NOT NULL,

    CONSTRAINT "trace_words_pkey" PRIMARY KEY ("trace_row_id")
);

CREATE INDEX "trace_words_words_idx" ON "trace_words" USING GIN ("words");

ALTER TABLE "trace_words" ADD CONSTRAINT "trace_words_trace_row_id_fkey" FOREIGN KEY ("trace_row_id") REFERENCES "trace"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Prisma cannot describe a collation. "C" keeps the values with one prefix together, whatever the server's locale.
CREATE TABLE "trace_value" (
    "project_id" INTEGER NOT NULL,
    "field" TEXT COLLATE "C" NOT NULL,
    "sort_key" TEXT COLLATE "C" NOT NULL,
    "value" TEXT NOT NULL,
    "term" TEXT NOT NULL,
    "trace_row_id" BIGINT,

    CONSTRAINT "trace_value_pkey" PRIMARY KEY ("project_id","field","sort_key")
);

CREATE INDEX "trace_value_trace_row_id_idx" ON "trace_value"("trace_row_id");

ALTER TABLE "trace_value" ADD CONSTRAINT "trace_value_trace_row_id_fkey" FOREIGN KEY ("trace_row_id") REFERENCES "trace"("id") ON DELETE SET NULL ON UPDATE CASCADE;

CREATE TABLE "search_backlog" (
    "id" BIGSERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "trace_row_ids" BIGINT[],
    "queued_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "search_backlog_pkey" PRIMARY KEY ("id")
);

-- A worker indexes the traces that are already here, the newest first.
INSERT INTO "search_backlog" ("project_id", "trace_row_ids")
SELECT "project_id", array_agg("id") FROM "trace" WHERE "span_count" > 0 GROUP BY "id" / 200, "project_id" ORDER BY "id" / 200;

CREATE INDEX "score_project_id_session_id_idx" ON "score"("project_id", "session_id");
