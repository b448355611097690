ALTER TABLE "experiment_metric" ADD COLUMN "sources" JSONB;

-- Which results a stored figure read is not known, so it rests on every metric that its run evaluator was shown.
-- The built-in macro_f1 reads only the metric in its config.
UPDATE "experiment_metric" figure SET "sources" = (
  SELECT jsonb_agg(jsonb_build_object('metric', shown.name, 'scored', shown.scored, 'unscored', shown.errors) ORDER BY shown.name)
  FROM (
    SELECT evaluation.kind, evaluation.config, coalesce(scoring.finished_at, now()) AS finished_at
    FROM "run_evaluation" evaluation JOIN "scoring" scoring ON scoring.id = evaluation.scoring_id
    WHERE scoring.experiment_id = figure.experiment_id AND evaluation.name = figure.computed_by AND evaluation.status = 'COMPLETED'
    ORDER BY scoring.id DESC LIMIT 1
  ) computed, LATERAL (
    SELECT DISTINCT ON (run.name) run.name, run.scored, run.errors, run.stale FROM "evaluation_run" run
    WHERE run.experiment_id = figure.experiment_id AND run.status = 'COMPLETED' AND run.skip_reason IS NULL
      AND CASE run.source WHEN 'SERVER' THEN run.finished_at ELSE run.created_at END <= computed.finished_at
    ORDER BY run.name, run.id DESC
  ) shown
  WHERE NOT shown.stale AND shown.scored + shown.errors > 0
    AND (computed.kind <> 'macro_f1' OR shown.name = computed.config ->> 'metric')
) WHERE figure.computed_by IS NOT NULL;
