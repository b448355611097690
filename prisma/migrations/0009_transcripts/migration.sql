ALTER TABLE "output" ADD COLUMN "transcript" JSON, ADD COLUMN "span_count" INTEGER;
