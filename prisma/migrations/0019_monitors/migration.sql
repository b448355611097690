CREATE TYPE "webhook_format" AS ENUM ('JSON', 'SLACK');
CREATE TYPE "monitor_alarm" AS ENUM ('WORSE', 'UNMEASURED');
CREATE TYPE "monitor_event_kind" AS ENUM ('FIRED', 'RECOVERED', 'CLOSED', 'TEST');

CREATE TABLE "monitor" (
    "id" SERIAL NOT NULL,
    "project_id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,
    "watch" JSON NOT NULL,
    "level" JSON NOT NULL,
    "false_alarms_per_year" DOUBLE PRECISION NOT NULL,
    "silence_seconds" INTEGER,
    "webhook_url" TEXT,
    "webhook_format" "webhook_format" NOT NULL,
    "webhook_secret" TEXT,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "progress" JSON NOT NULL,
    "checked_until" TIMESTAMPTZ(3) NOT NULL,
    "read_from" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "monitor_pkey" PRIMARY KEY ("id"),
    CONSTRAINT "monitor_project_id_fkey" FOREIGN KEY ("project_id") REFERENCES "project"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE UNIQUE INDEX "monitor_project_id_name_key" ON "monitor"("project_id", "name");

CREATE TABLE "monitor_sample" (
    "monitor_id" INTEGER NOT NULL,
    "key" TEXT NOT NULL,
    "unit" TEXT NOT NULL,
    "value" DOUBLE PRECISION,
    "failure" TEXT,
    "started_at" TIMESTAMPTZ(3) NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,
    "counted" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "monitor_sample_pkey" PRIMARY KEY ("monitor_id", "key"),
    CONSTRAINT "monitor_sample_monitor_id_fkey" FOREIGN KEY ("monitor_id") REFERENCES "monitor"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE INDEX "monitor_sample_monitor_id_counted_started_at_idx" ON "monitor_sample"("monitor_id", "counted", "started_at");

CREATE TABLE "monitor_event" (
    "monitor_id" INTEGER NOT NULL,
    "sequence" INTEGER NOT NULL,
    "kind" "monitor_event_kind" NOT NULL,
    "alarm" "monitor_alarm",
    "message" TEXT NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "delivery_id" TEXT NOT NULL,
    "status" "delivery_status",
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "first_tried_at" TIMESTAMPTZ(3),
    "response_status" INTEGER,
    "error" TEXT,

    CONSTRAINT "monitor_event_pkey" PRIMARY KEY ("monitor_id", "sequence"),
    CONSTRAINT "monitor_event_monitor_id_fkey" FOREIGN KEY ("monitor_id") REFERENCES "monitor"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE INDEX "score_project_id_name_created_at_idx" ON "score"("project_id", "name", "created_at");
