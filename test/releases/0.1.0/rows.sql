WITH
"api_key_rows" AS (INSERT INTO "api_key" (id, project_id, name, prefix, hash, scopes, created_at, last_used_at, revoked_at) VALUES
  ('1', '1', 'key', 'eg_QGTmO4M', '8db73cb4eeb318330e864cae5779b7cd8c0839b2b9c92046bc3098dd82ec10e1', '{READ}', '2026-12-27 06:18:43.153+00', NULL, NULL)),
"app_config_rows" AS (INSERT INTO "app_config" (id, project_id, name, version, description, prompt, model, retrieval, content_hash, created_at) VALUES
  ('1', '1', 'bot', '1', NULL, '{}', '{}', '{}', 'a4a5dc6cc95d9ea0a5bc3c9572c0f476844ad46cba24d01b8227faf2bc430b8b', '2026-12-27 06:18:42.597+00')),
"app_config_alias_rows" AS (INSERT INTO "app_config_alias" (id, project_id, name, app_config_id, updated_at) VALUES
  ('1', '1', 'live', '1', '2026-12-27 06:18:43.261+00')),
"arena_rows" AS (INSERT INTO "arena" (id, project_id, dataset_id, name, label, description, status, stop_reason, version, config, criteria, plan, round, measures, ranking, created_at, finished_at) VALUES
  ('1', '1', '1', 'arena', NULL, NULL, 'RUNNING', NULL, '0.1.0', '{}', '{"weights":[{"name":"accuracy","value":1}],"scales":[],"constraints":{},"tieBreaker":"accuracy","confidence":0.95}', NULL, '1', NULL, NULL, '2026-12-27 06:18:42.87+00', NULL)),
"arena_entry_rows" AS (INSERT INTO "arena_entry" (arena_id, key, experiment_id, model, provider, label, card, stop_reason) VALUES
  ('1', 'm', '2', 'm', NULL, NULL, NULL, NULL)),
"audit_rows" AS (INSERT INTO "audit" (id, project_id, kind, judge_model, prompt_version, since, population, population_passed, created_at) VALUES
  ('1', '1', 'tone', 'm', '1', '2026-09-28 06:18:43.058+00', '1', '1', '2026-12-27 06:18:43.061+00')),
"audit_item_rows" AS (INSERT INTO "audit_item" (audit_id, "position", score_id) VALUES
  ('1', '1', '1')),
"dataset_rows" AS (INSERT INTO "dataset" (id, project_id, name, description, metadata, task_type, latest_version, remote_url, remote_payload, remote_secret, last_position, created_at, updated_at) VALUES
  ('1', '1', '68c5ca59-7f6f-42c3-95af-d4337f4ce86b', NULL, NULL, NULL, '1', 'http://127.0.0.1:35443/v1', NULL, 'whsec_c0b9c4de2d0d2fdb650356d3fecee5a9898a9a65d0112a502108ff8636311852', '1', '2026-12-27 06:18:41.718+00', '2026-12-27 06:18:42.64+00'),
  ('2', '1', '8de5ae5f-4613-4c32-b51c-8278adfb736a', NULL, NULL, NULL, '2', NULL, NULL, NULL, '3', '2026-12-27 06:18:43.429+00', '2026-12-27 06:18:44.21+00')),
"dataset_version_rows" AS (INSERT INTO "dataset_version" (dataset_id, number, item_count, frozen_at, created_at) VALUES
  ('1', '1', '1', '2026-12-27 06:18:41.949+00', '2026-12-27 06:18:41.718+00'),
  ('2', '1', '2', '2026-12-27 06:18:43.468+00', '2026-12-27 06:18:43.429+00'),
  ('2', '2', '3', '2026-12-27 06:18:44.247+00', '2026-12-27 06:18:44.176+00')),
"evalgraph_migrations_rows" AS (INSERT INTO "evalgraph_migrations" (id, name, run_on) VALUES
  ('1', '0001_init', '2026-12-27 06:18:32.476')),
"evaluation_result_rows" AS (INSERT INTO "evaluation_result" (run_id, "position", trial, status, score, duration_ms, passed, missing, outdated, label, explanation, metrics, metadata) VALUES
  ('1', '1', '1', 'SCORED', '1', '0.323', 'true', 'false', 'false', NULL, NULL, NULL, NULL),
  ('3', '1', '1', 'SCORED', '0.5', '2.196', 'true', 'false', 'false', NULL, NULL, NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}'),
  ('3', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'The application failed: Timed out.', NULL, NULL)),
"evaluation_run_rows" AS (INSERT INTO "evaluation_run" (id, project_id, experiment_id, scoring_id, evaluator_id, name, source, kind, plugin_version, source_hash, built_in, uses, judge_model, embedding_model, prompt_version, retry_of_id, config, threshold, status, error, skip_reason, stale, total, scored, skipped, errors, missing, mean, pass_rate, statistics, model_calls, cached_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, created_at, started_at, finished_at) VALUES
  ('1', '1', '1', '1', '1', 'quality', 'SERVER', 'exact_match', '1.0.0', 'ddb600798999acbd2bf9579c33d8fcfc1b23126a895f20f0578e020da00b619b', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '1', '0', '0', '0', '1', '1', '{"items": 1, "passed": 1, "metrics": {}, "interval": {"low": 0.20654931437723745, "high": 1}, "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "flakyItems": 0, "trialRates": [{"k": 1, "items": 1, "passAtK": 1, "passAllK": 1}]}', '0', '0', '0', '0', '0', '0', '2026-12-27 06:18:42.116+00', '2026-12-27 06:18:42.335+00', '2026-12-27 06:18:42.42+00'),
  ('2', '1', '2', NULL, NULL, 'accuracy', 'CLIENT', 'client', NULL, NULL, 'false', '{}', NULL, NULL, NULL, NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '0', '0', '0', '0', NULL, NULL, NULL, '0', '0', '0', '0', '0', '0', '2026-12-27 06:18:42.915+00', '2026-12-27 06:18:42.912+00', NULL),
  ('3', '1', '3', '2', '2', 'judged', 'SERVER', 'judged', '1', 'f47c1bec187e0580fe8f974edad9ca561699be3c2e532fef9e8ab22c72219971', 'false', '{judge}', 'lab/judge-1', NULL, '1+f3ad035e', NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0.25', '0.5', '{"items": 2, "passed": 1, "metrics": {}, "interval": {"low": 0.05185510945175398, "high": 0.7769547767949195}, "histogram": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0.5, "passAllK": 0.5}]}', '1', '0', '1', '1000', '100', '0', '2026-12-27 06:18:43.567+00', '2026-12-27 06:18:43.628+00', '2026-12-27 06:18:43.927+00')),
"evaluator_rows" AS (INSERT INTO "evaluator" (id, project_id, name, version, description, kind, config, threshold, created_at) VALUES
  ('1', '1', 'quality', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-27 06:18:41.888+00'),
  ('2', '1', 'judged', '1', NULL, 'judged', '{}', NULL, '2026-12-27 06:18:43.522+00'),
  ('3', '1', 'f1', '1', NULL, 'macro_f1', '{"metric":"classification"}', NULL, '2026-12-27 06:18:43.546+00')),
"experiment_rows" AS (INSERT INTO "experiment" (id, project_id, dataset_id, dataset_version_number, name, description, metadata, status, trials, item_count, output_count, failed_output_count, usage, baseline_id, metrics_set_id, app_config_id, model_config, parameters, run_key, version_label, git_commit, git_branch, git_dirty, git_remote_url, created_at) VALUES
  ('1', '1', '1', '1', 'de066d4c-852c-4edb-945c-8c5f3d474ac6', NULL, NULL, 'COMPLETED', '1', '1', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:41.924+00'),
  ('2', '1', '1', '1', 'arena/m', NULL, NULL, 'CREATED', '1', '1', '0', '0', NULL, NULL, NULL, NULL, '{"model":"m","provider":null,"params":{},"setup":{}}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:42.89+00'),
  ('3', '1', '2', '1', 'f04e3e0e-830c-4f93-a5c6-f297fc5355eb', NULL, NULL, 'FAILED', '1', '2', '2', '1', '{"timedOutputs":1,"meanLatencyMs":0.1,"untimedFailures":1,"p50LatencyMs":0.1,"p95LatencyMs":0.1,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:43.465+00'),
  ('4', '1', '2', '2', 'from-langfuse', NULL, NULL, 'CREATED', '1', '3', '0', '0', NULL, NULL, NULL, NULL, NULL, '{}', '844d8034c25fb119', NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:44.244+00')),
"experiment_alias_rows" AS (INSERT INTO "experiment_alias" (id, project_id, name, experiment_id, updated_at) VALUES
  ('1', '1', 'main', '1', '2026-12-27 06:18:43.317+00')),
"experiment_alias_move_rows" AS (INSERT INTO "experiment_alias_move" (id, project_id, alias, experiment_id, experiment_name, previous_name, note, moved_by, created_at) VALUES
  ('1', '1', 'main', '1', 'de066d4c-852c-4edb-945c-8c5f3d474ac6', NULL, NULL, NULL, '2026-12-27 06:18:43.313+00')),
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
  ('1', '611933d4496850deed9dce2e79371f194cac015135ec46a768b746ea0431582b', 'true')),
"item_revision_rows" AS (INSERT INTO "item_revision" (dataset_id, "position", since, until, key, archived, input, expected_output, context, metadata, tags, weight, eval_type, source, content_hash, created_at) VALUES
  ('1', '1', '1', '2147483647', 'c0', 'false', '0', '"yes"', NULL, NULL, '{}', '1', NULL, NULL, 'a5e54cfd50ca1628d521c45abfa6dd86', '2026-12-27 06:18:41.75+00'),
  ('2', '1', '1', '2147483647', 'a', 'false', E'{"question":"Où est l''\\"été\\" \\\\ 夏?","scan":"@@@media:type=image/png|id=PThSpk0PCJjS3ZKksIVrLu@@@"}', '"yes"', NULL, '{"none":null}', '{"x,y"}', '1', NULL, NULL, '3c91b9052e7f5dab3d934978e6482e71', '2026-12-27 06:18:43.436+00'),
  ('2', '2', '1', '2', 'b', 'false', '"Why?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'd8b3658bc5d8b64f70d509ba2b582955', '2026-12-27 06:18:43.436+00'),
  ('2', '2', '2', '2147483647', 'b', 'false', '"Why not?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'bb24cbc4686b062287e8247a648f6fc6', '2026-12-27 06:18:44.162+00'),
  ('2', '3', '2', '2147483647', 'a5b2dcb0-e415-44d1-bf96-f13b11933bdd', 'false', '"How?"', NULL, NULL, NULL, '{}', '1', NULL, NULL, '42b5b4447ed82b9a11314610c1612e31', '2026-12-27 06:18:44.194+00')),
"live_interaction_rows" AS (INSERT INTO "live_interaction" (id, project_id, key, external_id, question, answer, tool_calls, history, documents, metadata, trace_id, metrics_set_id, judge_status, round, score_warning, error_message, unscored, created_at, scored_at, updated_at) VALUES
  ('1', '1', '3f9a196e-af18-43ff-82e2-e17c135b2672', NULL, 'Why?', 'Because.', NULL, NULL, NULL, NULL, NULL, NULL, 'SCORED', '1', 'No evaluator of the metrics set applies to it.', NULL, '[{"name":"hit_at_k","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"recall_at_k","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"mrr","status":"SKIPPED","reason":"The item has no metadata.expected_doc_ids."},{"name":"context_precision","status":"SKIPPED","reason":"It needs an expected output, which live traffic lacks."},{"name":"must_contain","status":"SKIPPED","reason":"The item has no metadata.must_contain."},{"name":"groundedness","status":"SKIPPED","reason":"The sample has no documents, which groundedness needs."},{"name":"correctness","status":"SKIPPED","reason":"It needs an expected output, which live traffic lacks."},{"name":"latency","status":"SKIPPED","reason":"The sample has no latencyMs, which latency needs."}]', '2026-12-27 06:18:43.104+00', '2026-12-27 06:18:43.323+00', '2026-12-27 06:18:43.348+00')),
"live_rule_rows" AS (INSERT INTO "live_rule" (id, project_id, name, filter, sampling_rate, metrics_set_id, enabled, created_at) VALUES
  ('1', '1', 'all', '{}', '1', NULL, 'true', '2026-12-27 06:18:43.089+00')),
"media_rows" AS (INSERT INTO "media" (project_id, media_id, content_type, content_length, content, created_at) VALUES
  ('1', 'PThSpk0PCJjS3ZKksIVrLu', 'image/png', '4', E'\\x00275cff', '2026-12-27 06:18:43.411+00')),
"metrics_set_rows" AS (INSERT INTO "metrics_set" (id, project_id, name, version, description, is_project_default, created_at, updated_at) VALUES
  ('1', '1', 'Default', '1', 'Retrieval, answer quality and latency for a RAG application.', 'true', '2026-12-27 06:18:43.202+00', '2026-12-27 06:18:43.202+00')),
"metrics_set_entry_rows" AS (INSERT INTO "metrics_set_entry" (metrics_set_id, name, "position", kind, config, threshold, enabled, evaluator_id, is_default, created_at) VALUES
  ('1', 'context_precision', '3', 'context_precision', '{}', '0.7', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'correctness', '6', 'correctness', '{}', '0.7', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'groundedness', '5', 'groundedness', '{}', '0.7', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'hit_at_k', '0', 'hit_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'latency', '7', 'latency', '{"max_ms":5000}', NULL, 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'mrr', '2', 'mrr', '{"k":5}', '0.5', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'must_contain', '4', 'must_contain', '{}', '1', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00'),
  ('1', 'recall_at_k', '1', 'recall_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-27 06:18:43.217+00')),
"model_response_rows" AS (INSERT INTO "model_response" (project_id, key, response, created_at) VALUES
  ('1', '4b38888834eab84e3aa899b2c7632ded07de9d4c2f61c40c740d12e49f971b79', '{"score":0.5}', '2026-12-27 06:18:43.889+00')),
"output_rows" AS (INSERT INTO "output" (experiment_id, "position", trial, output, documents, tool_calls, latency_ms, input_tokens, output_tokens, total_tokens, cost_usd, attempts, error, metadata, trace_id, span_id, failed, recorded_at) VALUES
  ('1', '1', '1', '"yes"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-27 06:18:41.995+00'),
  ('3', '1', '1', '"yes"', NULL, NULL, '0.1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-27 06:18:43.48+00'),
  ('3', '2', '1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Timed out.', NULL, NULL, NULL, 'true', '2026-12-27 06:18:43.48+00')),
"project_rows" AS (INSERT INTO "project" (id, slug, name, description, created_at) VALUES
  ('1', 'test-9b0f7141', 'test-9b0f7141', NULL, '2026-12-27 06:18:41.674+00')),
"release_decision_rows" AS (INSERT INTO "release_decision" (id, project_id, experiment_id, baseline_id, policy_id, policy_source, passed, headline, evidence, promoted_alias, note, decided_by, created_at) VALUES
  ('1', '1', '1', NULL, '1', 'quality: {min: 0}', 'true', 'Gate passed: de066d4c-852c-4edb-945c-8c5f3d474ac6, 1 check', '{"checks":[{"name":"quality.min","status":"PASSED","actual":1,"threshold":0,"reason":"The mean of quality is 1.000, which meets the minimum of 0.","experimentId":1}],"notes":[],"metrics":[],"runIds":[1]}', NULL, NULL, NULL, '2026-12-27 06:18:43.394+00')),
"release_policy_rows" AS (INSERT INTO "release_policy" (id, project_id, name, version, description, source, created_at) VALUES
  ('1', '1', 'release', '1', NULL, 'quality: {min: 0}', '2026-12-27 06:18:42.624+00')),
"remote_trigger_rows" AS (INSERT INTO "remote_trigger" (id, project_id, dataset_id, url, body, status, attempts, response_status, error, created_at, finished_at) VALUES
  ('1', '1', '1', 'http://127.0.0.1:35443/v1', '{"projectId":"UHJvamVjdDox","projectSlug":"test-9b0f7141","datasetId":"RGF0YXNldDox","datasetName":"68c5ca59-7f6f-42c3-95af-d4337f4ce86b","datasetVersion":1,"payload":null}', 'DELIVERED', '1', '200', NULL, '2026-12-27 06:18:42.974+00', '2026-12-27 06:18:43.027+00')),
"review_rows" AS (INSERT INTO "review" (id, project_id, score_id, trace_id, span_id, run_id, "position", trial, verdict, corrected_explanation, label, score, comment, reviewer, created_at) VALUES
  ('1', '1', '1', NULL, NULL, NULL, NULL, NULL, 'AGREE', NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:43.044+00')),
"run_evaluation_rows" AS (INSERT INTO "run_evaluation" (scoring_id, name, kind, plugin_version, source_hash, config, status, error, skip_reason) VALUES
  ('2', 'f1', 'macro_f1', '1.0.0', '5dc8d987d4b9ebcda05fa140357bcd43286dc414ca8a43fa1df1d1803f94df40', '{"metric":"classification"}', 'FAILED', 'The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', NULL)),
"run_item_rows" AS (INSERT INTO "run_item" (project_id, trace_id, span_id, experiment_id, item_key, trial, recorded) VALUES
  ('1', '6488cdb59076632eee62efe46d98342f', '', '4', 'a5b2dcb0-e415-44d1-bf96-f13b11933bdd', '1', 'false')),
"score_rows" AS (INSERT INTO "score" (id, project_id, current_key, external_id, trace_id, span_id, interaction_key, run_key, session_id, name, type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd, content_hash, created_at) VALUES
  ('1', '1', '688a4adb090eaa43e4fd68794d09bbe6', NULL, 'ade61dde6fdbccc8c30497549e81248a', NULL, NULL, NULL, NULL, 'tone', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, 'tone', 'm', '1', NULL, '5bf47787a96f492cc5aa55ac98bd2a46', '2026-12-27 06:18:42.835+00')),
"scoring_rows" AS (INSERT INTO "scoring" (id, project_id, experiment_id, metrics_set_id, status, total, done, max_cost_usd, fresh_since, error, created_at, started_at, finished_at) VALUES
  ('1', '1', '1', NULL, 'COMPLETED', '1', '1', NULL, NULL, NULL, '2026-12-27 06:18:42.093+00', '2026-12-27 06:18:42.335+00', '2026-12-27 06:18:42.438+00'),
  ('2', '1', '3', NULL, 'FAILED', '2', '2', NULL, NULL, 'f1: The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', '2026-12-27 06:18:43.56+00', '2026-12-27 06:18:43.628+00', '2026-12-27 06:18:44.085+00')),
"span_rows" AS (INSERT INTO "span" (trace_row_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts, status_message, attributes, resource, events) VALUES
  ('1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798352244836', '100', NULL, NULL, NULL, NULL, '{}', NULL, '{}', '{}', '[]')),
"trace_rows" AS (INSERT INTO "trace" (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id, output_span_id, documents_span_id, environment, release, user_id, session_id, tags, metadata, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, requests, binding_status, binding_error, experiment_id, live_note, updated_at) VALUES
  ('1', '1', 'ade61dde6fdbccc8c30497549e81248a', 'step 1', 'UNSET', '2026-12-27 06:17:24.836+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-27 06:18:42.753+00')),
"worker_rows" AS (INSERT INTO "worker" (id, abilities, seen_at) VALUES
  ('a-killed-worker', '{}', '2026-12-27 06:18:45.442+00'))
SELECT;
SELECT setval('api_key_id_seq', 1);
SELECT setval('app_config_alias_id_seq', 1);
SELECT setval('app_config_id_seq', 1);
SELECT setval('arena_id_seq', 1);
SELECT setval('audit_id_seq', 1);
SELECT setval('dataset_id_seq', 2);
SELECT setval('evalgraph_migrations_id_seq', 1);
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
