ALTER TABLE "experiment_metric" ADD COLUMN "version" TEXT;
