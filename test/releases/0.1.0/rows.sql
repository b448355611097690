WITH
"api_key_rows" AS (INSERT INTO "api_key" (id, project_id, name, prefix, hash, scopes, created_at, last_used_at, revoked_at) VALUES
  ('1', '1', 'key', 'eg_HeqYBcZ', '31a56a2b3f234e18a45bfb88b9e3294618b046b991c3bc94e8798449867abc4b', '{READ}', '2026-12-25 21:23:39.496+00', NULL, NULL)),
"app_config_rows" AS (INSERT INTO "app_config" (id, project_id, name, version, description, prompt, model, retrieval, content_hash, created_at) VALUES
  ('1', '1', 'bot', '1', NULL, '{}', '{}', '{}', 'a4a5dc6cc95d9ea0a5bc3c9572c0f476844ad46cba24d01b8227faf2bc430b8b', '2026-12-25 21:23:38.571+00')),
"app_config_alias_rows" AS (INSERT INTO "app_config_alias" (id, project_id, name, app_config_id, updated_at) VALUES
  ('1', '1', 'live', '1', '2026-12-25 21:23:39.638+00')),
"arena_rows" AS (INSERT INTO "arena" (id, project_id, dataset_id, name, label, description, status, stop_reason, version, config, criteria, plan, round, measures, ranking, created_at, finished_at) VALUES
  ('1', '1', '1', 'arena', NULL, NULL, 'RUNNING', NULL, '0.1.0', '{}', '{"weights":[{"name":"accuracy","value":1}],"scales":[],"constraints":{},"tieBreaker":"accuracy","confidence":0.95}', NULL, '1', NULL, NULL, '2026-12-25 21:23:38.906+00', NULL)),
"arena_entry_rows" AS (INSERT INTO "arena_entry" (arena_id, key, experiment_id, model, provider, label, card, stop_reason) VALUES
  ('1', 'm', '2', 'm', NULL, NULL, NULL, NULL)),
"audit_rows" AS (INSERT INTO "audit" (id, project_id, kind, judge_model, prompt_version, since, population, population_passed, created_at) VALUES
  ('1', '1', 'tone', 'm', '1', '2026-09-26 21:23:39.296+00', '1', '1', '2026-12-25 21:23:39.304+00')),
"audit_item_rows" AS (INSERT INTO "audit_item" (audit_id, "position", score_id) VALUES
  ('1', '1', '1')),
"dataset_rows" AS (INSERT INTO "dataset" (id, project_id, name, description, metadata, task_type, latest_version, remote_url, remote_payload, remote_secret, last_position, created_at, updated_at) VALUES
  ('1', '1', '517e2b2a-8176-4bae-8716-a9b61265bcaa', NULL, NULL, NULL, '1', 'http://127.0.0.1:43653/v1', NULL, 'whsec_11d6e0f3f55b301ea3d178e2826f32a17b367a77ee078f7ba18cbed25d9d0caf', '1', '2026-12-25 21:23:37.77+00', '2026-12-25 21:23:38.6+00'),
  ('2', '1', 'e548f45d-28ff-42aa-abee-06c73368c6aa', NULL, NULL, NULL, '2', NULL, NULL, NULL, '3', '2026-12-25 21:23:39.913+00', '2026-12-25 21:23:41.015+00')),
"dataset_version_rows" AS (INSERT INTO "dataset_version" (dataset_id, number, item_count, frozen_at, created_at) VALUES
  ('1', '1', '1', '2026-12-25 21:23:38.016+00', '2026-12-25 21:23:37.77+00'),
  ('2', '1', '2', '2026-12-25 21:23:39.953+00', '2026-12-25 21:23:39.913+00'),
  ('2', '2', '3', '2026-12-25 21:23:41.056+00', '2026-12-25 21:23:40.948+00')),
"evalgraph_migrations_rows" AS (INSERT INTO "evalgraph_migrations" (id, name, run_on) VALUES
  ('1', '0001_init', '2026-12-25 21:22:15.1'),
  ('2', '0002_cascades', '2026-12-25 21:22:15.1')),
"evaluation_result_rows" AS (INSERT INTO "evaluation_result" (run_id, "position", trial, status, score, duration_ms, passed, missing, outdated, label, explanation, metrics, metadata) VALUES
  ('1', '1', '1', 'SCORED', '1', '0.347', 'true', 'false', 'false', NULL, NULL, NULL, NULL),
  ('3', '1', '1', 'SCORED', '0.5', '2.08', 'true', 'false', 'false', NULL, NULL, NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}'),
  ('3', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'The application failed: Timed out.', NULL, NULL)),
"evaluation_run_rows" AS (INSERT INTO "evaluation_run" (id, project_id, experiment_id, scoring_id, evaluator_id, name, source, kind, plugin_version, source_hash, built_in, uses, judge_model, embedding_model, prompt_version, retry_of_id, config, threshold, status, error, skip_reason, stale, total, scored, skipped, errors, missing, mean, pass_rate, statistics, model_calls, cached_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, created_at, started_at, finished_at) VALUES
  ('1', '1', '1', '1', '1', 'quality', 'SERVER', 'exact_match', '1.0.0', 'ddb600798999acbd2bf9579c33d8fcfc1b23126a895f20f0578e020da00b619b', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '1', '0', '0', '0', '1', '1', '{"items": 1, "passed": 1, "metrics": {}, "interval": {"low": 0.20654931437723745, "high": 1}, "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "flakyItems": 0, "trialRates": [{"k": 1, "items": 1, "passAtK": 1, "passAllK": 1}]}', '0', '0', '0', '0', '0', '0', '2026-12-25 21:23:38.171+00', '2026-12-25 21:23:38.344+00', '2026-12-25 21:23:38.458+00'),
  ('2', '1', '2', NULL, NULL, 'accuracy', 'CLIENT', 'client', NULL, NULL, 'false', '{}', NULL, NULL, NULL, NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '0', '0', '0', '0', NULL, NULL, NULL, '0', '0', '0', '0', '0', '0', '2026-12-25 21:23:39.035+00', '2026-12-25 21:23:39.032+00', NULL),
  ('3', '1', '3', '2', '2', 'judged', 'SERVER', 'judged', '1', 'f47c1bec187e0580fe8f974edad9ca561699be3c2e532fef9e8ab22c72219971', 'false', '{judge}', 'lab/judge-1', NULL, '1+f3ad035e', NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0.25', '0.5', '{"items": 2, "passed": 1, "metrics": {}, "interval": {"low": 0.05185510945175398, "high": 0.7769547767949195}, "histogram": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0.5, "passAllK": 0.5}]}', '1', '0', '1', '1000', '100', '0', '2026-12-25 21:23:40.039+00', '2026-12-25 21:23:40.117+00', '2026-12-25 21:23:40.75+00')),
"evaluator_rows" AS (INSERT INTO "evaluator" (id, project_id, name, version, description, kind, config, threshold, created_at) VALUES
  ('1', '1', 'quality', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-25 21:23:37.933+00'),
  ('2', '1', 'judged', '1', NULL, 'judged', '{}', NULL, '2026-12-25 21:23:39.997+00'),
  ('3', '1', 'f1', '1', NULL, 'macro_f1', '{"metric":"classification"}', NULL, '2026-12-25 21:23:40.01+00')),
"experiment_rows" AS (INSERT INTO "experiment" (id, project_id, dataset_id, dataset_version_number, name, description, metadata, status, trials, item_count, output_count, failed_output_count, baseline_id, metrics_set_id, app_config_id, model_config, parameters, run_key, version_label, git_commit, git_branch, git_dirty, git_remote_url, created_at) VALUES
  ('1', '1', '1', '1', '4345d934-9995-4bd8-9672-5cd752046254', NULL, NULL, 'COMPLETED', '1', '1', '1', '0', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:37.994+00'),
  ('2', '1', '1', '1', 'arena/m', NULL, NULL, 'CREATED', '1', '1', '0', '0', NULL, NULL, NULL, '{"model":"m","provider":null,"params":{}}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:38.971+00'),
  ('3', '1', '2', '1', '601c2726-8555-477f-8f81-da944ca10a83', NULL, NULL, 'FAILED', '1', '2', '2', '1', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:39.949+00'),
  ('4', '1', '2', '2', 'from-langfuse', NULL, NULL, 'CREATED', '1', '3', '0', '0', NULL, NULL, NULL, NULL, '{}', '01352e519941ebb9', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:41.054+00')),
"experiment_alias_rows" AS (INSERT INTO "experiment_alias" (id, project_id, name, experiment_id, updated_at) VALUES
  ('1', '1', 'main', '1', '2026-12-25 21:23:39.713+00')),
"experiment_alias_move_rows" AS (INSERT INTO "experiment_alias_move" (id, project_id, alias, experiment_id, experiment_name, previous_name, note, moved_by, created_at) VALUES
  ('1', '1', 'main', '1', '4345d934-9995-4bd8-9672-5cd752046254', NULL, NULL, NULL, '2026-12-25 21:23:39.687+00')),
"experiment_item_rows" AS (INSERT INTO "experiment_item" (experiment_id, "position", since, weight) VALUES
  ('1', '1', '1', '1'),
  ('2', '1', '1', '1'),
  ('3', '1', '1', '1'),
  ('3', '2', '1', '1'),
  ('4', '1', '1', '1'),
  ('4', '2', '2', '1'),
  ('4', '3', '2', '1')),
"experiment_metric_rows" AS (INSERT INTO "experiment_metric" (experiment_id, name, value, computed_by) VALUES
  ('3', 'loss', '0.25', NULL)),
"instance_rows" AS (INSERT INTO "instance" (id, link_secret, keys_required) VALUES
  ('1', 'acc941fae3f8514b43e0f4a26a50d19a9251a38df0be72cab44b9ec0659aab9f', 'true')),
"item_revision_rows" AS (INSERT INTO "item_revision" (dataset_id, "position", since, until, key, archived, input, expected_output, context, metadata, tags, weight, eval_type, source, content_hash, created_at) VALUES
  ('1', '1', '1', '2147483647', 'c0', 'false', '0', '"yes"', NULL, NULL, '{}', '1', NULL, NULL, 'a5e54cfd50ca1628d521c45abfa6dd86', '2026-12-25 21:23:37.801+00'),
  ('2', '1', '1', '2147483647', 'a', 'false', E'{"question":"Où est l''\\"été\\" \\\\ 夏?","scan":"@@@media:type=image/png|id=PThSpk0PCJjS3ZKksIVrLu@@@"}', '"yes"', NULL, '{"none":null}', '{"x,y"}', '1', NULL, NULL, '3c91b9052e7f5dab3d934978e6482e71', '2026-12-25 21:23:39.932+00'),
  ('2', '2', '1', '2', 'b', 'false', '"Why?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'd8b3658bc5d8b64f70d509ba2b582955', '2026-12-25 21:23:39.932+00'),
  ('2', '2', '2', '2147483647', 'b', 'false', '"Why not?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'bb24cbc4686b062287e8247a648f6fc6', '2026-12-25 21:23:40.94+00'),
  ('2', '3', '2', '2147483647', '1638003c-7e03-4a61-8ef0-04d0b45d7c80', 'false', '"How?"', NULL, NULL, NULL, '{}', '1', NULL, NULL, '42b5b4447ed82b9a11314610c1612e31', '2026-12-25 21:23:40.969+00')),
"live_interaction_rows" AS (INSERT INTO "live_interaction" (id, project_id, key, external_id, question, answer, tool_calls, history, documents, metadata, trace_id, metrics_set_id, judge_status, round, score_warning, error_message, unscored, created_at, scored_at, updated_at) VALUES
  ('1', '1', '27082104-762c-4ec5-8fc0-53d30b4719be', NULL, 'Why?', 'Because.', NULL, NULL, NULL, NULL, NULL, NULL, 'SCORED', '1', 'No evaluator of the metrics set applies to it.', NULL, '[{"name":"hit_at_k","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"recall_at_k","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"mrr","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"context_precision","status":"SKIPPED","reason":"It needs an expected output, which live traffic lacks."},{"name":"must_contain","status":"SKIPPED","reason":"The item has no metadata.must_contain."},{"name":"groundedness","status":"SKIPPED","reason":"The sample has no documents, which groundedness needs."},{"name":"correctness","status":"SKIPPED","reason":"It needs an expected output, which live traffic lacks."},{"name":"latency","status":"SKIPPED","reason":"The sample has no latencyMs, which latency needs."}]', '2026-12-25 21:23:39.438+00', '2026-12-25 21:23:39.744+00', '2026-12-25 21:23:39.767+00')),
"live_rule_rows" AS (INSERT INTO "live_rule" (id, project_id, name, filter, sampling_rate, metrics_set_id, enabled, created_at) VALUES
  ('1', '1', 'all', '{}', '1', NULL, 'true', '2026-12-25 21:23:39.401+00')),
"media_rows" AS (INSERT INTO "media" (project_id, media_id, content_type, content_length, content, created_at) VALUES
  ('1', 'PThSpk0PCJjS3ZKksIVrLu', 'image/png', '4', E'\\x00275cff', '2026-12-25 21:23:39.875+00')),
"metrics_set_rows" AS (INSERT INTO "metrics_set" (id, project_id, name, version, description, is_project_default, created_at, updated_at) VALUES
  ('1', '1', 'Default', '1', 'Retrieval, answer quality and latency for a RAG application.', 'true', '2026-12-25 21:23:39.571+00', '2026-12-25 21:23:39.571+00')),
"metrics_set_entry_rows" AS (INSERT INTO "metrics_set_entry" (metrics_set_id, name, "position", kind, config, threshold, enabled, evaluator_id, is_default, created_at) VALUES
  ('1', 'context_precision', '3', 'context_precision', '{}', '0.7', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'correctness', '6', 'correctness', '{}', '0.7', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'groundedness', '5', 'groundedness', '{}', '0.7', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'hit_at_k', '0', 'hit_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'latency', '7', 'latency', '{"max_ms":5000}', NULL, 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'mrr', '2', 'mrr', '{"k":5}', '0.5', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'must_contain', '4', 'must_contain', '{}', '1', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00'),
  ('1', 'recall_at_k', '1', 'recall_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-25 21:23:39.583+00')),
"model_response_rows" AS (INSERT INTO "model_response" (project_id, key, response, created_at) VALUES
  ('1', '3bcf063491f6711336cbd7d51b7a532d5125f4f0e30090b42f04854c1f786101', '{"score":0.5}', '2026-12-25 21:23:40.72+00')),
"output_rows" AS (INSERT INTO "output" (experiment_id, "position", trial, output, documents, tool_calls, latency_ms, input_tokens, output_tokens, total_tokens, cost_usd, attempts, error, metadata, trace_id, span_id, failed, recorded_at) VALUES
  ('1', '1', '1', '"yes"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-25 21:23:38.052+00'),
  ('3', '1', '1', '"yes"', NULL, NULL, '0.1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-25 21:23:39.968+00'),
  ('3', '2', '1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Timed out.', NULL, NULL, NULL, 'true', '2026-12-25 21:23:39.968+00')),
"project_rows" AS (INSERT INTO "project" (id, slug, name, description, created_at) VALUES
  ('1', 'test-ded084f9', 'test-ded084f9', NULL, '2026-12-25 21:23:37.686+00')),
"release_decision_rows" AS (INSERT INTO "release_decision" (id, project_id, experiment_id, baseline_id, policy_id, policy_source, passed, headline, evidence, promoted_alias, note, decided_by, created_at) VALUES
  ('1', '1', '1', NULL, '1', 'quality: {min: 0}', 'true', 'Gate passed: 4345d934-9995-4bd8-9672-5cd752046254, 1 check', '{"checks":[{"name":"quality.min","status":"PASSED","actual":1,"threshold":0,"reason":"The mean of quality is 1.000, which meets the minimum of 0.","experimentId":1}],"notes":[],"metrics":[],"runIds":[1]}', NULL, NULL, NULL, '2026-12-25 21:23:39.82+00')),
"release_policy_rows" AS (INSERT INTO "release_policy" (id, project_id, name, version, description, source, created_at) VALUES
  ('1', '1', 'release', '1', NULL, 'quality: {min: 0}', '2026-12-25 21:23:38.587+00')),
"remote_trigger_rows" AS (INSERT INTO "remote_trigger" (id, project_id, dataset_id, url, body, status, attempts, response_status, error, created_at, finished_at) VALUES
  ('1', '1', '1', 'http://127.0.0.1:43653/v1', '{"projectId":"UHJvamVjdDox","projectSlug":"test-ded084f9","datasetId":"RGF0YXNldDox","datasetName":"517e2b2a-8176-4bae-8716-a9b61265bcaa","datasetVersion":1,"payload":null}', 'DELIVERED', '1', '200', NULL, '2026-12-25 21:23:39.099+00', '2026-12-25 21:23:39.193+00')),
"review_rows" AS (INSERT INTO "review" (id, project_id, score_id, trace_id, span_id, run_id, "position", trial, verdict, corrected_explanation, label, score, comment, reviewer, created_at) VALUES
  ('1', '1', '1', NULL, NULL, NULL, NULL, NULL, 'AGREE', NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:39.229+00')),
"run_evaluation_rows" AS (INSERT INTO "run_evaluation" (scoring_id, name, kind, plugin_version, source_hash, config, status, error, skip_reason) VALUES
  ('2', 'f1', 'macro_f1', '1.0.0', '5dc8d987d4b9ebcda05fa140357bcd43286dc414ca8a43fa1df1d1803f94df40', '{"metric":"classification"}', 'FAILED', 'The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', NULL)),
"run_item_rows" AS (INSERT INTO "run_item" (project_id, trace_id, span_id, experiment_id, item_key, trial, recorded) VALUES
  ('1', 'a5d0a49319bb76d0dcc3a980e70d7fd3', '', '4', '1638003c-7e03-4a61-8ef0-04d0b45d7c80', '1', 'false')),
"score_rows" AS (INSERT INTO "score" (id, project_id, current_key, external_id, trace_id, span_id, interaction_key, run_key, session_id, name, type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd, content_hash, created_at) VALUES
  ('1', '1', 'ef005959a8814e5c43cc218f82d2b9a2', NULL, '9925a484f8aff937c3fb736910b084fe', NULL, NULL, NULL, NULL, 'tone', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, 'tone', 'm', '1', NULL, '9f9f3642bd67ce81bea4db9071014484', '2026-12-25 21:23:38.821+00')),
"scoring_rows" AS (INSERT INTO "scoring" (id, project_id, experiment_id, metrics_set_id, status, total, done, max_cost_usd, bypass_cache, error, created_at, started_at, finished_at) VALUES
  ('1', '1', '1', NULL, 'COMPLETED', '1', '1', NULL, 'false', NULL, '2026-12-25 21:23:38.159+00', '2026-12-25 21:23:38.344+00', '2026-12-25 21:23:38.472+00'),
  ('2', '1', '3', NULL, 'FAILED', '2', '2', NULL, 'false', 'f1: The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', '2026-12-25 21:23:40.033+00', '2026-12-25 21:23:40.117+00', '2026-12-25 21:23:40.866+00')),
"span_rows" AS (INSERT INTO "span" (trace_row_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts, status_message, attributes, resource, events) VALUES
  ('1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798233747740', '100', NULL, NULL, NULL, NULL, '{}', NULL, '{}', '{}', '[]')),
"trace_rows" AS (INSERT INTO "trace" (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id, output_span_id, documents_span_id, environment, release, user_id, session_id, tags, metadata, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, requests, binding_status, binding_error, experiment_id, live_note, updated_at) VALUES
  ('1', '1', '9925a484f8aff937c3fb736910b084fe', 'step 1', 'UNSET', '2026-12-25 21:22:27.74+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-25 21:23:38.756+00')),
"worker_rows" AS (INSERT INTO "worker" (id, abilities, seen_at) VALUES
  ('a-killed-worker', '{}', '2026-12-25 21:23:42.415+00'))
SELECT;
SELECT setval('api_key_id_seq', 1);
SELECT setval('app_config_alias_id_seq', 1);
SELECT setval('app_config_id_seq', 1);
SELECT setval('arena_id_seq', 1);
SELECT setval('audit_id_seq', 1);
SELECT setval('dataset_id_seq', 2);
SELECT setval('evalgraph_migrations_id_seq', 2);
SELECT setval('evaluation_run_id_seq', 3);
SELECT setval('evaluator_id_seq', 3);
SELECT setval('experiment_alias_id_seq', 1);
SELECT setval('experiment_alias_move_id_seq', 1);
SELECT setval('experiment_id_seq', 4);
SELECT setval('live_interaction_id_seq', 1);
SELECT setval('live_rule_id_seq', 1);
SELECT setval('metrics_set_id_seq', 1);
SELECT setval('project_id_seq', 1);
SELECT setval('release_decision_id_seq', 1);
SELECT setval('release_policy_id_seq', 1);
SELECT setval('remote_trigger_id_seq', 1);
SELECT setval('review_id_seq', 1);
SELECT setval('score_id_seq', 1);
SELECT setval('scoring_id_seq', 2);
SELECT setval('trace_id_seq', 1);
