ALTER TABLE "dataset" ADD COLUMN "import_settings" JSON;

-- These find the test cases that a trace or an interaction has become.
CREATE INDEX "item_revision_source_trace" ON "item_revision" (("source" ->> 'traceId')) WHERE "source" IS NOT NULL;
CREATE INDEX "item_revision_source_interaction" ON "item_revision" (("source" ->> 'liveInteractionId')) WHERE "source" IS NOT NULL;
