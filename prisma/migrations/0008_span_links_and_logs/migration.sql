ALTER TABLE "span" ADD COLUMN "links" JSON;

ALTER TABLE "trace" ADD COLUMN "log_characters" INTEGER NOT NULL DEFAULT 0;

CREATE TABLE "waiting_log" (
    "id" BIGSERIAL NOT NULL,
    "trace_row_id" INTEGER NOT NULL,
    "span_id" TEXT NOT NULL,
    "events" JSON NOT NULL,

    CONSTRAINT "waiting_log_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "waiting_log_trace_row_id_idx" ON "waiting_log"("trace_row_id");

ALTER TABLE "waiting_log" ADD CONSTRAINT "waiting_log_trace_row_id_fkey" FOREIGN KEY ("trace_row_id") REFERENCES "trace"("id") ON DELETE CASCADE ON UPDATE CASCADE;
