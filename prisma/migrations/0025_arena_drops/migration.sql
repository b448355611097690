ALTER TABLE "arena" ADD COLUMN "stop_early" BOOLEAN NOT NULL DEFAULT false, ADD COLUMN "shuffle_seed" INTEGER;

ALTER TABLE "arena_entry" ADD COLUMN "drop_reason" TEXT;
