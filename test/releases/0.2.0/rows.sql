WITH
"activity_rows" AS (INSERT INTO "activity" (id, project_id, project_slug, action, subject_type, subject_id, subject_name, actor_kind, actor_id, actor_name, before, after, created_at) VALUES
  ('1', '1', 'test-37cd0cc9', 'CREATED', 'Project', '1', 'test-37cd0cc9', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 13:52:57.734+00'),
  ('10', '1', 'test-37cd0cc9', 'RECORDED', 'ReleaseDecision', '1', 'a195a991-b803-4a1a-aadf-cb0d6855a65d', 'OPERATOR', NULL, NULL, NULL, '{"passed":true,"headline":"Gate passed: a195a991-b803-4a1a-aadf-cb0d6855a65d, 1 check","policy":"quality: {min: 0}"}', '2026-12-31 13:52:59.432+00'),
  ('11', '1', 'test-37cd0cc9', 'CREATED', 'MetricsSet', '2', 'live v1', 'OPERATOR', NULL, NULL, NULL, '{"metrics":"judged","metric judged":{"kind":"judged","config":{},"threshold":null,"enabled":true}}', '2026-12-31 13:53:00.66+00'),
  ('12', '1', 'test-37cd0cc9', 'CREATED', 'LiveRule', '2', 'sessions', 'OPERATOR', NULL, NULL, NULL, '{"subject":"SESSION","filter":{},"quietSeconds":604800,"samplingRate":1,"enabled":true}', '2026-12-31 13:53:00.81+00'),
  ('13', NULL, NULL, 'CREATED', 'User', '1', 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"name":"reviewer-a","isAdmin":false,"disabled":false}', '2026-12-31 13:53:01.239+00'),
  ('14', '1', 'test-37cd0cc9', 'CREATED', 'Member', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"REVIEWER"}', '2026-12-31 13:53:01.267+00'),
  ('15', '1', 'test-37cd0cc9', 'CREATED', 'Invitation', NULL, 'reviewer-b@example.com', 'OPERATOR', NULL, NULL, NULL, '{"role":"VIEWER"}', '2026-12-31 13:53:01.284+00'),
  ('16', NULL, NULL, 'CREATED', 'PasswordReset', NULL, 'reviewer-a@example.com', 'OPERATOR', NULL, NULL, NULL, NULL, '2026-12-31 13:53:01.301+00'),
  ('2', '1', 'test-37cd0cc9', 'CREATED', 'ReleasePolicy', '1', 'release v1', 'OPERATOR', NULL, NULL, NULL, '{"source":"quality: {min: 0}"}', '2026-12-31 13:52:58.439+00'),
  ('3', '1', 'test-37cd0cc9', 'CHANGED', 'Dataset', '1', '1c5b47c8-1e77-44c5-9bb7-6a3b4fe87bfe', 'OPERATOR', NULL, NULL, NULL, '{"webhookHost":"127.0.0.1:43189","newWebhookUrl":true,"newSecret":true}', '2026-12-31 13:52:58.461+00'),
  ('4', '1', 'test-37cd0cc9', 'CREATED', 'ReviewQueue', '1', 'queue', 'OPERATOR', NULL, NULL, NULL, '{"name":"queue","reviewsPerItem":1,"blind":false,"questions":[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]}', '2026-12-31 13:52:58.698+00'),
  ('5', '1', 'test-37cd0cc9', 'CREATED', 'Monitor', '1', 'errors', 'OPERATOR', NULL, NULL, NULL, '{"figure":"ERROR_RATE","filter":{},"bound":0.05,"unit":"USER","quietSeconds":300,"falseAlarmsPerYear":1,"webhookHost":"127.0.0.1:43189","webhookFormat":"JSON"}', '2026-12-31 13:52:59.189+00'),
  ('6', '1', 'test-37cd0cc9', 'CREATED', 'LiveRule', '1', 'all', 'OPERATOR', NULL, NULL, NULL, '{"subject":"TRACE","filter":{},"samplingRate":1,"enabled":true}', '2026-12-31 13:52:59.231+00'),
  ('7', '1', 'test-37cd0cc9', 'CREATED', 'ApiKey', '1', 'key', 'OPERATOR', NULL, NULL, NULL, '{"prefix":"eg_83LRvsJ","scopes":"READ"}', '2026-12-31 13:52:59.288+00'),
  ('8', '1', 'test-37cd0cc9', 'MOVED', 'AppConfigAlias', '1', 'live', 'OPERATOR', NULL, NULL, NULL, '{"appConfig":"bot v1"}', '2026-12-31 13:52:59.356+00'),
  ('9', '1', 'test-37cd0cc9', 'MOVED', 'ExperimentAlias', '1', 'main', 'OPERATOR', NULL, NULL, NULL, '{"experiment":"a195a991-b803-4a1a-aadf-cb0d6855a65d","experimentId":"RXhwZXJpbWVudDox"}', '2026-12-31 13:52:59.389+00')),
"api_key_rows" AS (INSERT INTO "api_key" (id, project_id, name, prefix, hash, scopes, created_at, last_used_at, revoked_at, creator_id) VALUES
  ('1', '1', 'key', 'eg_83LRvsJ', '570f44ff25729d9a821009b80f2bc46607701d884bcabf307872ff22be589f57', '{READ}', '2026-12-31 13:52:59.284+00', NULL, NULL, NULL)),
"app_config_rows" AS (INSERT INTO "app_config" (id, project_id, name, version, description, prompt, model, retrieval, content_hash, created_at) VALUES
  ('1', '1', 'bot', '1', NULL, '{}', '{}', '{}', 'a4a5dc6cc95d9ea0a5bc3c9572c0f476844ad46cba24d01b8227faf2bc430b8b', '2026-12-31 13:52:58.409+00')),
"app_config_alias_rows" AS (INSERT INTO "app_config_alias" (id, project_id, name, app_config_id, updated_at) VALUES
  ('1', '1', 'live', '1', '2026-12-31 13:52:59.352+00')),
"arena_rows" AS (INSERT INTO "arena" (id, project_id, dataset_id, name, label, description, status, stop_reason, version, config, criteria, plan, round, measures, ranking, created_at, finished_at, scored_round, lease_holder, leased_until, pairwise, stop_early, shuffle_seed) VALUES
  ('1', '1', '1', 'arena', NULL, NULL, 'RUNNING', NULL, '0.2.0', '{}', '{"weights":[{"name":"accuracy","value":1}],"scales":[],"constraints":{},"tieBreaker":"accuracy","confidence":0.95}', NULL, '1', NULL, NULL, '2026-12-31 13:52:58.814+00', NULL, '0', NULL, NULL, NULL, 'false', NULL)),
"arena_entry_rows" AS (INSERT INTO "arena_entry" (arena_id, key, experiment_id, model, provider, label, card, stop_reason, drop_reason) VALUES
  ('1', 'm', '2', 'm', NULL, NULL, NULL, NULL, NULL)),
"audit_rows" AS (INSERT INTO "audit" (id, project_id, kind, judge_model, prompt_version, since, population, population_passed, created_at, run_id) VALUES
  ('1', '1', 'tone', 'm', '1', '2026-10-02 13:52:59.004+00', '1', '1', '2026-12-31 13:52:59.012+00', NULL)),
"audit_item_rows" AS (INSERT INTO "audit_item" (audit_id, "position", score_id, item_position, trial) VALUES
  ('1', '1', '5000000001', NULL, NULL)),
"dataset_rows" AS (INSERT INTO "dataset" (id, project_id, name, description, metadata, task_type, latest_version, remote_url, remote_payload, remote_secret, last_position, created_at, updated_at, import_settings) VALUES
  ('1', '1', '1c5b47c8-1e77-44c5-9bb7-6a3b4fe87bfe', NULL, NULL, NULL, '1', 'http://127.0.0.1:43189/v1', NULL, 'whsec_b4deaae29e7978dfa71eb011283569e17c8dcbe0a1e10058636ad8f73667a12b', '1', '2026-12-31 13:52:57.782+00', '2026-12-31 13:52:58.463+00', NULL),
  ('2', '1', '0ddbc4e4-69b1-4d06-99f8-86c55bc066b3', NULL, NULL, NULL, '2', NULL, NULL, NULL, '3', '2026-12-31 13:52:59.477+00', '2026-12-31 13:53:00.992+00', NULL)),
"dataset_version_rows" AS (INSERT INTO "dataset_version" (dataset_id, number, item_count, frozen_at, created_at) VALUES
  ('1', '1', '1', '2026-12-31 13:52:57.919+00', '2026-12-31 13:52:57.782+00'),
  ('2', '1', '2', '2026-12-31 13:52:59.523+00', '2026-12-31 13:52:59.477+00'),
  ('2', '2', '3', '2026-12-31 13:53:01.031+00', '2026-12-31 13:53:00.785+00')),
"early_stop_rows" AS (INSERT INTO "early_stop" (id, experiment_id, baseline_id, scoring_id, run_ids, policy, follows, why_no_pass, seed, positions, weights, unit_lengths, chosen_units, status, allowance, looked_at, counted, notes, verdict, created_at, closed_at) VALUES
  ('1', '4', NULL, '3', '{4}', 'exact: {min: 1}', 'false', NULL, '1', '{1,2}', '{1,1}', '{1,1}', '0', 'NOT_STOPPED', '2', '0', '0', '{}', NULL, '2026-12-31 13:53:00.412+00', '2026-12-31 13:53:00.586+00')),
"evalgraph_migrations_rows" AS (INSERT INTO "evalgraph_migrations" (id, name, run_on) VALUES
  ('1', '0001_init', '2026-12-31 12:09:46.574'),
  ('10', '0010_simulated_users', '2026-12-31 12:09:46.574'),
  ('11', '0011_live_spans_and_sessions', '2026-12-31 12:09:46.574'),
  ('12', '0012_pairwise', '2026-12-31 12:09:46.574'),
  ('13', '0013_measure_directions', '2026-12-31 12:09:46.574'),
  ('14', '0014_experiment_metric_versions', '2026-12-31 12:09:46.574'),
  ('15', '0015_evaluator_tries', '2026-12-31 12:09:46.574'),
  ('16', '0016_span_partitions', '2026-12-31 12:09:46.574'),
  ('17', '0017_analytics', '2026-12-31 12:09:46.574'),
  ('18', '0018_trace_search', '2026-12-31 12:09:46.574'),
  ('19', '0019_monitors', '2026-12-31 12:09:46.574'),
  ('2', '0002_experiment_metric_sources', '2026-12-31 12:09:46.574'),
  ('20', '0020_accounts', '2026-12-31 12:09:46.574'),
  ('21', '0021_activity', '2026-12-31 12:09:46.574'),
  ('22', '0022_every_review', '2026-12-31 12:09:46.574'),
  ('23', '0023_review_queues', '2026-12-31 12:09:46.574'),
  ('24', '0024_early_stops', '2026-12-31 12:09:46.574'),
  ('25', '0025_arena_drops', '2026-12-31 12:09:46.574'),
  ('26', '0028_prompt_runs', '2026-12-31 12:09:46.574'),
  ('27', '0029_import_settings', '2026-12-31 12:09:46.574'),
  ('3', '0003_rescoring', '2026-12-31 12:09:46.574'),
  ('4', '0004_evaluation_core', '2026-12-31 12:09:46.574'),
  ('5', '0005_live_results', '2026-12-31 12:09:46.574'),
  ('6', '0006_shared_rate_limits', '2026-12-31 12:09:46.574'),
  ('7', '0007_reasoning', '2026-12-31 12:09:46.574'),
  ('8', '0008_span_links_and_logs', '2026-12-31 12:09:46.574'),
  ('9', '0009_transcripts', '2026-12-31 12:09:46.574')),
"evaluation_result_rows" AS (INSERT INTO "evaluation_result" (run_id, "position", trial, status, score, duration_ms, passed, missing, outdated, label, explanation, metrics, metadata) VALUES
  ('1', '1', '1', 'SCORED', '1', '0.5', 'true', 'false', 'false', NULL, NULL, NULL, NULL),
  ('3', '1', '1', 'SCORED', '0.5', '3.831', 'true', 'false', 'false', NULL, NULL, NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}'),
  ('3', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'The application failed: Timed out.', NULL, NULL),
  ('4', '1', '1', 'SCORED', '0', '0.279', 'false', 'false', 'false', NULL, 'Expected "yes", got "no".', NULL, NULL),
  ('4', '2', '1', 'SCORED', '0', NULL, 'false', 'true', 'false', NULL, 'No output was recorded.', NULL, NULL)),
"evaluation_run_rows" AS (INSERT INTO "evaluation_run" (id, project_id, experiment_id, scoring_id, evaluator_id, name, source, kind, plugin_version, source_hash, built_in, uses, judge_model, embedding_model, prompt_version, retry_of_id, config, threshold, status, error, skip_reason, stale, total, scored, skipped, errors, missing, mean, pass_rate, statistics, model_calls, cached_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, created_at, started_at, finished_at, for_comparison, parts, saw_reasoning, pairwise, baseline_id, better_when, early_stop_id, not_run) VALUES
  ('1', '1', '1', '1', '1', 'quality', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '1', '0', '0', '0', '1', '1', '{"items": 1, "passed": 1, "metrics": {}, "interval": {"low": 0.20654931437723745, "high": 1}, "histogram": [0, 0, 0, 0, 0, 0, 0, 0, 0, 1], "flakyItems": 0, "trialRates": [{"k": 1, "items": 1, "passAtK": 1, "passAllK": 1}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 13:52:58.063+00', '2026-12-31 13:52:58.196+00', '2026-12-31 13:52:58.291+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('2', '1', '2', NULL, NULL, 'accuracy', 'CLIENT', 'client', NULL, NULL, 'false', '{}', NULL, NULL, NULL, NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '1', '0', '0', '0', '0', NULL, NULL, NULL, '0', '0', '0', '0', '0', '0', '2026-12-31 13:52:58.851+00', '2026-12-31 13:52:58.849+00', NULL, 'false', NULL, NULL, 'false', NULL, NULL, NULL, '0'),
  ('3', '1', '3', '2', '2', 'judged', 'SERVER', 'judged', '1', 'f47c1bec187e0580fe8f974edad9ca561699be3c2e532fef9e8ab22c72219971', 'false', '{judge}', 'lab/judge-1', NULL, '1+f3ad035e', NULL, '{}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0.25', '0.5', '{"items": 2, "passed": 1, "metrics": {}, "interval": {"low": 0.05185510945175398, "high": 0.7769547767949195}, "histogram": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0.5, "passAllK": 0.5}]}', '1', '0', '1', '1000', '100', '0', '2026-12-31 13:52:59.703+00', '2026-12-31 13:52:59.762+00', '2026-12-31 13:53:00.115+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0'),
  ('4', '1', '4', '3', '4', 'exact', 'SERVER', 'exact_match', '1.1.0', '46338e07f12360634e9b396622ba7dad098102a2f85ea3f871fc484646de7877', 'true', '{}', NULL, NULL, NULL, NULL, '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, 'COMPLETED', NULL, NULL, 'false', '2', '2', '0', '0', '1', '0', '0', '{"items": 2, "passed": 0, "metrics": {}, "interval": {"low": 0, "high": 0.6576197724933469}, "histogram": [2, 0, 0, 0, 0, 0, 0, 0, 0, 0], "flakyItems": 0, "trialRates": [{"k": 1, "items": 2, "passAtK": 0, "passAllK": 0}]}', '0', '0', '0', '0', '0', '0', '2026-12-31 13:53:00.39+00', '2026-12-31 13:53:00.489+00', '2026-12-31 13:53:00.535+00', 'false', NULL, 'false', 'false', NULL, NULL, NULL, '0')),
"evaluator_rows" AS (INSERT INTO "evaluator" (id, project_id, name, version, description, kind, config, threshold, created_at) VALUES
  ('1', '1', 'quality', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 13:52:57.883+00'),
  ('2', '1', 'judged', '1', NULL, 'judged', '{}', NULL, '2026-12-31 13:52:59.615+00'),
  ('3', '1', 'f1', '1', NULL, 'macro_f1', '{"metric":"classification"}', NULL, '2026-12-31 13:52:59.648+00'),
  ('4', '1', 'exact', '1', NULL, 'exact_match', '{"case_sensitive":true,"strip_punctuation":false,"collapse_whitespace":false,"any_of":false}', NULL, '2026-12-31 13:53:00.322+00')),
"experiment_rows" AS (INSERT INTO "experiment" (id, project_id, dataset_id, dataset_version_number, name, description, metadata, status, trials, item_count, output_count, failed_output_count, usage, baseline_id, metrics_set_id, app_config_id, model_config, parameters, run_key, version_label, git_commit, git_branch, git_dirty, git_remote_url, created_at, early_stop_id) VALUES
  ('1', '1', '1', '1', 'a195a991-b803-4a1a-aadf-cb0d6855a65d', NULL, NULL, 'COMPLETED', '1', '1', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:52:57.909+00', NULL),
  ('2', '1', '1', '1', 'arena/m', NULL, NULL, 'CREATED', '1', '1', '0', '0', NULL, NULL, NULL, NULL, '{"model":"m","provider":null,"params":{},"setup":{}}', '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:52:58.834+00', NULL),
  ('3', '1', '2', '1', 'd8a17f74-1303-4bc2-be65-b6e79a8c4677', NULL, NULL, 'FAILED', '1', '2', '2', '1', '{"timedOutputs":1,"meanLatencyMs":0.1,"untimedFailures":1,"p50LatencyMs":0.1,"p95LatencyMs":0.1,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:52:59.519+00', NULL),
  ('4', '1', '2', '1', '295ecc02-193c-4a0c-862c-be9051e2e1cb', NULL, NULL, 'COMPLETED', '1', '2', '1', '0', '{"timedOutputs":0,"meanLatencyMs":null,"untimedFailures":0,"p50LatencyMs":null,"p95LatencyMs":null,"pricedOutputs":0,"meanCostUsd":null,"totalCostUsd":null,"inputTokens":null,"outputTokens":null}', NULL, NULL, NULL, NULL, '{}', NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:53:00.257+00', '1'),
  ('5', '1', '2', '2', 'from-langfuse', NULL, NULL, 'CREATED', '1', '3', '0', '0', NULL, NULL, NULL, NULL, NULL, '{}', 'cc14f6f88de6cd06', NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:53:01.028+00', NULL)),
"experiment_alias_rows" AS (INSERT INTO "experiment_alias" (id, project_id, name, experiment_id, updated_at) VALUES
  ('1', '1', 'main', '1', '2026-12-31 13:52:59.386+00')),
"experiment_alias_move_rows" AS (INSERT INTO "experiment_alias_move" (id, project_id, alias, experiment_id, experiment_name, previous_name, note, moved_by, created_at) VALUES
  ('1', '1', 'main', '1', 'a195a991-b803-4a1a-aadf-cb0d6855a65d', NULL, NULL, NULL, '2026-12-31 13:52:59.377+00')),
"experiment_item_rows" AS (INSERT INTO "experiment_item" (experiment_id, "position", since, weight) VALUES
  ('1', '1', '1', '1'),
  ('2', '1', '1', '1'),
  ('3', '1', '1', '1'),
  ('3', '2', '1', '1'),
  ('4', '1', '1', '1'),
  ('4', '2', '1', '1'),
  ('5', '1', '1', '1'),
  ('5', '2', '2', '1'),
  ('5', '3', '2', '1')),
"experiment_metric_rows" AS (INSERT INTO "experiment_metric" (experiment_id, name, value, computed_by, sources, version) VALUES
  ('3', 'loss', '0.25', NULL, NULL, NULL)),
"instance_rows" AS (INSERT INTO "instance" (id, link_secret, keys_required) VALUES
  ('1', 'c0d1bf5945132c13f0eb33eda333a55f7f0079c6be90af13d267b6b58f458675', 'true')),
"invitation_rows" AS (INSERT INTO "invitation" (id, project_id, email, role, hash, vouched, invited_by, inviter_id, api_key_id, created_at, expires_at) VALUES
  ('1', '1', 'reviewer-b@example.com', 'VIEWER', '8b2a6b51921566e07d503e373b9f5878ba96efa16e2d1df1aa35b870216ae707', 'true', NULL, NULL, NULL, '2026-12-31 13:53:01.281+00', '2027-01-07 13:53:01.274+00')),
"item_revision_rows" AS (INSERT INTO "item_revision" (dataset_id, "position", since, until, key, archived, input, expected_output, context, metadata, tags, weight, eval_type, source, content_hash, created_at) VALUES
  ('1', '1', '1', '2147483647', 'c0', 'false', '0', '"yes"', NULL, NULL, '{}', '1', NULL, NULL, 'a5e54cfd50ca1628d521c45abfa6dd86', '2026-12-31 13:52:57.802+00'),
  ('2', '1', '1', '2147483647', 'a', 'false', E'{"question":"Où est l''\\"été\\" \\\\ 夏?","scan":"@@@media:type=image/png|id=PThSpk0PCJjS3ZKksIVrLu@@@"}', '"yes"', NULL, '{"none":null}', '{"x,y"}', '1', NULL, NULL, '3c91b9052e7f5dab3d934978e6482e71', '2026-12-31 13:52:59.487+00'),
  ('2', '2', '1', '2', 'b', 'false', '"Why?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'd8b3658bc5d8b64f70d509ba2b582955', '2026-12-31 13:52:59.487+00'),
  ('2', '2', '2', '2147483647', 'b', 'false', '"Why not?"', '"no"', NULL, NULL, '{}', '1', NULL, NULL, 'bb24cbc4686b062287e8247a648f6fc6', '2026-12-31 13:53:00.772+00'),
  ('2', '3', '2', '2147483647', '44a0b99e-9294-40e3-a37b-7e2232d4e5c0', 'false', '"How?"', NULL, NULL, NULL, '{}', '1', NULL, NULL, '42b5b4447ed82b9a11314610c1612e31', '2026-12-31 13:53:00.969+00')),
"live_interaction_rows" AS (INSERT INTO "live_interaction" (id, project_id, key, external_id, question, answer, tool_calls, history, documents, metadata, trace_id, metrics_set_id, judge_status, round, created_at, scored_at, updated_at, subject, span_id, session_id, fingerprint) VALUES
  ('5000000001', '1', '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, 'Why?', 'Because.', NULL, NULL, NULL, NULL, NULL, NULL, 'SCORED', '1', '2026-12-31 13:52:59.24+00', '2026-12-31 13:52:59.529+00', '2026-12-31 13:52:59.548+00', 'INTERACTION', NULL, NULL, NULL),
  ('5000000002', '1', 'a085ab2d-a225-46f3-9764-fb4e69dfecfb', NULL, 'Open?', 'No.', NULL, NULL, NULL, NULL, NULL, '2', 'SCORED', '1', '2026-12-31 13:53:00.668+00', '2026-12-31 13:53:00.738+00', '2026-12-31 13:53:00.753+00', 'INTERACTION', NULL, NULL, NULL)),
"live_rule_rows" AS (INSERT INTO "live_rule" (id, project_id, name, filter, sampling_rate, metrics_set_id, enabled, created_at, subject, span_filter, quiet_seconds) VALUES
  ('1', '1', 'all', '{}', '1', NULL, 'true', '2026-12-31 13:52:59.221+00', 'TRACE', NULL, NULL),
  ('2', '1', 'sessions', '{}', '1', NULL, 'true', '2026-12-31 13:53:00.799+00', 'SESSION', NULL, '604800')),
"media_rows" AS (INSERT INTO "media" (project_id, media_id, content_type, content_length, content, created_at) VALUES
  ('1', 'PThSpk0PCJjS3ZKksIVrLu', 'image/png', '4', E'\\x00275cff', '2026-12-31 13:52:59.463+00')),
"membership_rows" AS (INSERT INTO "membership" (project_id, user_id, role, created_at) VALUES
  ('1', '1', 'REVIEWER', '2026-12-31 13:53:01.262+00')),
"metrics_set_rows" AS (INSERT INTO "metrics_set" (id, project_id, name, version, description, is_project_default, created_at, updated_at) VALUES
  ('1', '1', 'Default', '1', 'Retrieval, answer quality and latency for a RAG application.', 'true', '2026-12-31 13:52:59.308+00', '2026-12-31 13:52:59.308+00'),
  ('2', '1', 'live', '1', NULL, 'false', '2026-12-31 13:53:00.647+00', '2026-12-31 13:53:00.647+00')),
"metrics_set_entry_rows" AS (INSERT INTO "metrics_set_entry" (metrics_set_id, name, "position", kind, config, threshold, enabled, evaluator_id, is_default, created_at) VALUES
  ('1', 'context_precision', '3', 'context_precision', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'correctness', '6', 'correctness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'groundedness', '5', 'groundedness', '{}', '0.7', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'hit_at_k', '0', 'hit_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'latency', '7', 'latency', '{"max_ms":5000}', NULL, 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'mrr', '2', 'mrr', '{"k":5}', '0.5', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'must_contain', '4', 'must_contain', '{}', '1', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('1', 'recall_at_k', '1', 'recall_at_k', '{"k":5}', '0.8', 'true', NULL, 'true', '2026-12-31 13:52:59.318+00'),
  ('2', 'judged', '0', 'judged', '{}', NULL, 'true', NULL, 'false', '2026-12-31 13:53:00.654+00')),
"model_response_rows" AS (INSERT INTO "model_response" (project_id, key, response, created_at) VALUES
  ('1', 'b0e2179b359e1a95b9296da92c82fd6f184f72c1d5b933da5bf8a69aca5a0e68', '{"score":0.5}', '2026-12-31 13:53:00.728+00'),
  ('1', 'ea111191382f4956b985af13e1dabe666592922ce8e60325ea527a2819755f13', '{"score":0.5}', '2026-12-31 13:53:00.067+00')),
"monitor_rows" AS (INSERT INTO "monitor" (id, project_id, name, watch, level, false_alarms_per_year, silence_seconds, webhook_url, webhook_format, webhook_secret, paused, progress, checked_until, read_from, due_at) VALUES
  ('1', '1', 'errors', '{"figure":"ERROR_RATE","scoreName":null,"scale":null,"percentile":null,"filter":{},"bound":0.05,"earlier":null,"unit":"USER","quietSeconds":300}', '{"limit":0.05,"threshold":null,"earlier":null}', '1', NULL, 'http://127.0.0.1:43189/v1', 'JSON', 'whsec_ad725891f28e5eb4a565525edea386ab952b1bf81a84f69f16acb3c93b5f9483', 'false', '{"detectors":{"WORSE":{"firing":false,"bets":[],"at":1798725179144},"UNMEASURED":{"firing":false,"bets":[],"at":1798725179144}},"recent":{"WORSE":[],"UNMEASURED":[]},"lastFailure":null,"scored":{"results":1,"traces":100},"silence":null,"lastTrafficAt":1798725180893}', '2026-12-31 13:53:01.826+00', '2026-12-31 13:52:59.144+00', '2999-01-01 00:00:00+00')),
"monitor_event_rows" AS (INSERT INTO "monitor_event" (monitor_id, sequence, kind, alarm, message, at, delivery_id, status, attempts, first_tried_at, response_status, error) VALUES
  ('1', '1', 'TEST', NULL, 'This is only a test. The error rate should be at most 5%.', '2026-12-31 13:53:01.704+00', '82fd2673-0c4b-433c-a08e-0a81f3055774', 'DELIVERED', '1', '2026-12-31 13:53:01.77+00', '200', NULL)),
"monitor_sample_rows" AS (INSERT INTO "monitor_sample" (monitor_id, key, unit, value, failure, started_at, seen_at, counted) VALUES
  ('1', 'trace 4692cbf02bf886844eb5e5d918c73a3b', 'trace 4692cbf02bf886844eb5e5d918c73a3b', '0', NULL, '2026-12-31 12:51:49.408+00', '2026-12-31 13:53:00.893+00', 'false'),
  ('1', 'trace b92b50b047d397e270616daa823ab224', 'session chat', '0', NULL, '2026-12-31 13:51:49.408+00', '2026-12-31 13:53:00.822+00', 'false')),
"output_rows" AS (INSERT INTO "output" (experiment_id, "position", trial, output, documents, tool_calls, latency_ms, input_tokens, output_tokens, total_tokens, cost_usd, attempts, error, metadata, trace_id, span_id, failed, recorded_at, transcript, span_count, simulation) VALUES
  ('1', '1', '1', '"yes"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:52:57.952+00', NULL, NULL, NULL),
  ('3', '1', '1', '"yes"', NULL, NULL, '0.1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:52:59.555+00', NULL, NULL, NULL),
  ('3', '2', '1', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'Timed out.', NULL, NULL, NULL, 'true', '2026-12-31 13:52:59.555+00', NULL, NULL, NULL),
  ('4', '1', '1', '"no"', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', '2026-12-31 13:53:00.275+00', NULL, NULL, NULL)),
"password_reset_rows" AS (INSERT INTO "password_reset" (user_id, hash, issuer_id, api_key_id, expires_at) VALUES
  ('1', 'c4da7d21807e3c90671f0fade68b790732645f374950b6c743af7b843d6345de', NULL, NULL, '2027-01-01 13:53:01.29+00')),
"pending_try_rows" AS (INSERT INTO "pending_try" (id, request, taken, answer, created_at) VALUES
  ('abandoned', '{}', 'false', NULL, '2026-12-31 13:53:03.222+00')),
"project_rows" AS (INSERT INTO "project" (id, slug, name, description, created_at) VALUES
  ('1', 'test-37cd0cc9', 'test-37cd0cc9', NULL, '2026-12-31 13:52:57.727+00')),
"prompt_run_rows" AS (INSERT INTO "prompt_run" (experiment_id, scoring_id, max_cost_usd, concurrency, error) VALUES
  ('1', '1', NULL, '8', NULL)),
"provider_call_rows" AS (INSERT INTO "provider_call" (id, provider, expires_at) VALUES
  ('1', 'lab', '2026-12-31 13:53:03.218+00')),
"rate_allowance_rows" AS (INSERT INTO "rate_allowance" (name, full_at) VALUES
  ('["lab","http://127.0.0.1:43189/v1"] requests', '2026-12-31 13:53:00.725+00')),
"release_decision_rows" AS (INSERT INTO "release_decision" (id, project_id, experiment_id, baseline_id, policy_id, policy_source, passed, headline, evidence, promoted_alias, note, decided_by, created_at) VALUES
  ('1', '1', '1', NULL, '1', 'quality: {min: 0}', 'true', 'Gate passed: a195a991-b803-4a1a-aadf-cb0d6855a65d, 1 check', '{"checks":[{"name":"quality.min","status":"PASSED","actual":1,"threshold":0,"reason":"The mean of quality is 1.000, which meets the minimum of 0.","experimentId":1}],"notes":[],"metrics":[],"runIds":[1]}', NULL, NULL, NULL, '2026-12-31 13:52:59.427+00')),
"release_policy_rows" AS (INSERT INTO "release_policy" (id, project_id, name, version, description, source, created_at) VALUES
  ('1', '1', 'release', '1', NULL, 'quality: {min: 0}', '2026-12-31 13:52:58.434+00')),
"remote_trigger_rows" AS (INSERT INTO "remote_trigger" (id, project_id, dataset_id, url, body, status, attempts, response_status, error, created_at, finished_at) VALUES
  ('1', '1', '1', 'http://127.0.0.1:43189/v1', '{"projectId":"UHJvamVjdDox","projectSlug":"test-37cd0cc9","datasetId":"RGF0YXNldDox","datasetName":"1c5b47c8-1e77-44c5-9bb7-6a3b4fe87bfe","datasetVersion":1,"payload":null}', 'DELIVERED', '1', '200', NULL, '2026-12-31 13:52:58.921+00', '2026-12-31 13:52:58.969+00')),
"review_rows" AS (INSERT INTO "review" (id, project_id, score_id, trace_id, span_id, run_id, "position", trial, verdict, corrected_explanation, label, score, comment, reviewer, created_at, subject, queue_item_id, answers, recorded, reviewer_key, settles, counts, edited_at, edited_by) VALUES
  ('1', '1', '5000000001', NULL, NULL, NULL, NULL, NULL, 'AGREE', NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:52:58.972+00', 'score:5000000001', NULL, NULL, NULL, 'name:d41d8cd98f00b204e9800998ecf8427e', 'false', 'true', NULL, NULL)),
"review_lease_rows" AS (INSERT INTO "review_lease" (project_id, subject, holder, skipped, expires_at) VALUES
  ('1', 'score:1', 'gone', 'false', '2026-12-31 13:53:03.223+00')),
"review_queue_rows" AS (INSERT INTO "review_queue" (id, project_id, name, instructions, subject, questions, reviews_per_item, blind, seed, created_at) VALUES
  ('1', '1', 'queue', NULL, 'TRACE', '[{"name":"verdict","type":"LABEL","prompt":"Is the answer good?","required":true,"options":["pass","fail"],"passing":["pass"]},{"name":"note","type":"TEXT","prompt":"Note","required":false}]', '1', 'false', '17054c96', '2026-12-31 13:52:58.691+00')),
"review_queue_item_rows" AS (INSERT INTO "review_queue_item" (id, project_id, queue_id, key, trace_id, span_id, session_id, experiment_id, baseline_id, run_id, "position", trial, case_key, swapped, excerpt, copy, verdicts, review_count, disagreed, disputed, settled, created_at) VALUES
  ('1', '1', '1', 'trace:9c1ade539b5597e14595573c02de0732', '9c1ade539b5597e14595573c02de0732', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'false', 'Why?', '{"input":"Why?","metadata":{},"output":"Because.","transcript":[{"role":"user","content":"Why?"},{"role":"assistant","content":"Because."}]}', '{}', '0', 'false', 'false', 'false', '2026-12-31 13:52:58.729+00')),
"rollup_block_rows" AS (INSERT INTO "rollup_block" (project_id, minutes, start_time, named) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'true'),
  ('1', '15', '2026-12-31 12:45:00+00', 'true'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true')),
"rollup_lock_rows" AS (INSERT INTO "rollup_lock" (project_id) VALUES
  ('1')),
"run_evaluation_rows" AS (INSERT INTO "run_evaluation" (scoring_id, name, kind, plugin_version, source_hash, config, status, error, skip_reason, run_ids, figures, saw_reasoning) VALUES
  ('2', 'f1', 'macro_f1', '1.1.0', '99a82276ffe244842ddd17e84d81506d9318c41c0da1ee82364fdffe43a036d1', '{"metric":"classification"}', 'FAILED', 'The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', NULL, '{3}', NULL, 'false')),
"run_item_rows" AS (INSERT INTO "run_item" (project_id, trace_id, span_id, experiment_id, item_key, trial, recorded) VALUES
  ('1', '01bb99aab228996e78788010d6e17eef', '', '5', '44a0b99e-9294-40e3-a37b-7e2232d4e5c0', '1', 'false')),
"score_rows" AS (INSERT INTO "score" (id, project_id, current_key, external_id, trace_id, span_id, interaction_key, run_key, session_id, name, type, value, label, passed, explanation, metadata, source, author, kind, judge_model, prompt_version, cost_usd, content_hash, created_at, status) VALUES
  ('5000000001', '1', 'a0ffd7ae99597f22ac16802b4dd2119d', NULL, '9c1ade539b5597e14595573c02de0732', NULL, NULL, NULL, NULL, 'tone', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, 'tone', 'm', '1', NULL, '089054f921c17daf8fa42f0e3aededb1', '2026-12-31 13:52:58.652+00', 'SCORED'),
  ('5000000002', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'hit_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'hit_at_k', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000003', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'recall_at_k', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'recall_at_k', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000004', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'mrr', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.expected_doc_ids.', NULL, 'EVALUATOR', NULL, 'mrr', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000005', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'context_precision', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'context_precision', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000006', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'must_contain', 'NUMERIC', NULL, NULL, NULL, 'The item has no metadata.must_contain.', NULL, 'EVALUATOR', NULL, 'must_contain', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000007', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'groundedness', 'NUMERIC', NULL, NULL, NULL, 'The sample has no documents, which groundedness needs.', NULL, 'EVALUATOR', NULL, 'groundedness', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000008', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'correctness', 'NUMERIC', NULL, NULL, NULL, 'It needs an expected output, which live traffic lacks.', NULL, 'EVALUATOR', NULL, 'correctness', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000009', '1', NULL, NULL, NULL, NULL, '680703c6-bdbb-4cf7-9a32-921c64d66ebe', NULL, NULL, 'latency', 'NUMERIC', NULL, NULL, NULL, 'The sample has no latencyMs, which latency needs.', NULL, 'EVALUATOR', NULL, 'latency', NULL, NULL, NULL, '', '2026-12-31 13:52:59.529+00', 'SKIPPED'),
  ('5000000010', '1', 'dcaaf4f14744447794b6de626cdfd667', NULL, NULL, NULL, 'a085ab2d-a225-46f3-9764-fb4e69dfecfb', NULL, NULL, 'judged', 'NUMERIC', '0.5', NULL, 'true', NULL, '{"model":"lab/judge-1","prompt_version":"1+f3ad035e"}', 'EVALUATOR', NULL, 'judged', 'lab/judge-1', '1+f3ad035e', NULL, 'a6b5574d41c4a0ac9b44aa94988c6903', '2026-12-31 13:53:00.738+00', 'SCORED'),
  ('5000000011', '1', 'daf79bed345c123f2ddd64d0ac1116d5', NULL, '4692cbf02bf886844eb5e5d918c73a3b', NULL, NULL, NULL, NULL, 'helpful', 'BOOLEAN', '1', NULL, 'true', NULL, NULL, 'API', NULL, NULL, NULL, NULL, NULL, '1c98630a21752fb3b60feedcbe810124', '2026-12-31 13:53:00.908+00', 'SCORED')),
"score_rollup_rows" AS (INSERT INTO "score_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, score, scores, valued, value_sum, square_sum, lowest, highest, judged, pass_sum) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:45:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:45:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:45:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '15', '2026-12-31 12:45:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, 'helpful', '1', '1', '1.00000000000000000000', '1.0000000000000000000000000000000000000000', '1', '1', '1', '1.00000000000000000000')),
"scoring_rows" AS (INSERT INTO "scoring" (id, project_id, experiment_id, metrics_set_id, status, total, done, max_cost_usd, fresh_since, error, created_at, started_at, finished_at, for_comparison, shared_account, last_output_at, early_stop_id) VALUES
  ('1', '1', '1', NULL, 'COMPLETED', '1', '1', NULL, NULL, NULL, '2026-12-31 13:52:58.052+00', '2026-12-31 13:52:58.196+00', '2026-12-31 13:52:58.308+00', 'false', NULL, NULL, NULL),
  ('2', '1', '3', NULL, 'FAILED', '2', '2', NULL, NULL, 'f1: The evaluator threw Error: There is no result of "classification" for item "a". Score that metric too, or name another in "metric".', '2026-12-31 13:52:59.694+00', '2026-12-31 13:52:59.762+00', '2026-12-31 13:53:00.213+00', 'false', NULL, NULL, NULL),
  ('3', '1', '4', NULL, 'COMPLETED', '2', '2', NULL, NULL, NULL, '2026-12-31 13:53:00.386+00', '2026-12-31 13:53:00.489+00', '2026-12-31 13:53:00.544+00', 'false', NULL, NULL, '1')),
"search_backlog_rows" AS (INSERT INTO "search_backlog" (id, project_id, trace_row_ids, queued_at) VALUES
  ('4', '1', '{}', '2026-12-31 13:53:03.225+00')),
"sign_in_attempt_rows" AS (INSERT INTO "sign_in_attempt" (key, points, expire) VALUES
  ('account 9881a124c3153f4e2528c109d34a7f938e004fa0f0924f06519c1a46592a1f49', '0', '2026-12-31 14:08:01.34+00'),
  ('from 127.0.0.1', '0', '2026-12-31 14:08:01.337+00')),
"span_rows" AS (INSERT INTO "span" (trace_row_id, project_id, span_id, parent_span_id, name, kind, status, start_ms, duration_ms, model, input_tokens, output_tokens, cost_usd, facts, status_message, attributes, resource, events, links) VALUES
  ('5000000001', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798725109408', '100', NULL, NULL, NULL, NULL, '{"hasInput":true,"hasOutput":true}', NULL, '{"input.value":"Why?","output.value":"Because."}', '{}', '[]', NULL),
  ('5000000002', '1', '0000000000000001', NULL, 'step 1', 'SPAN', 'UNSET', '1798725109408', '100', NULL, NULL, NULL, NULL, '{"sessionId":"chat"}', NULL, '{"session.id":"chat"}', '{}', '[]', NULL),
  ('5000000003', '1', '0000000000000001', NULL, 'rolled up', 'SPAN', 'UNSET', '1798721509408', '100', NULL, NULL, NULL, NULL, '{}', NULL, '{}', '{}', '[]', NULL)),
"spend_account_rows" AS (INSERT INTO "spend_account" (project_id, name, cost_usd, unpriced_calls) VALUES
  ('1', 'live 2026-12-31', '0', '1'),
  ('1', 'scoring 2', '0', '1')),
"stale_mark_rows" AS (INSERT INTO "stale_mark" (id, project_id, start_time, trace_ids) VALUES
  ('4585a9d9-43e0-4bd4-bcd8-cf1a767fba3c', '1', '2026-12-31 13:45:00+00', NULL)),
"trace_rows" AS (INSERT INTO "trace" (id, project_id, trace_id, name, status, start_time, duration_ms, span_count, root_span_id, input_span_id, output_span_id, documents_span_id, environment, release, user_id, session_id, tags, metadata, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, requests, binding_status, binding_error, experiment_id, live_note, updated_at, log_characters, session_incomplete, models, model_usage, call_costs) VALUES
  ('5000000001', '1', '9c1ade539b5597e14595573c02de0732', 'step 1', 'UNSET', '2026-12-31 13:51:49.408+00', '100', '1', '0000000000000001', '0000000000000001', '0000000000000001', NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:52:58.612+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000002', '1', 'b92b50b047d397e270616daa823ab224', 'step 1', 'UNSET', '2026-12-31 13:51:49.408+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, 'chat', '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score.', '2026-12-31 13:53:00.822+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000003', '1', '4692cbf02bf886844eb5e5d918c73a3b', 'rolled up', 'UNSET', '2026-12-31 12:51:49.408+00', '100', '1', '0000000000000001', NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, 'It has no input to score. It names no session, so no rule for sessions can take it.', '2026-12-31 13:53:00.893+00', '0', 'false', '{}', '[]', '{}'),
  ('5000000004', '1', '1a0eed3edf4694463b2ab0330a3b2ca1', '', 'UNSET', '2026-12-31 13:53:00.944+00', '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{}', NULL, '0', '0', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-31 13:53:00.948+00', '149', 'false', '{}', '[]', '{}')),
"trace_rollup_rows" AS (INSERT INTO "trace_rollup" (project_id, minutes, start_time, named, by_model, "position", environment, release, name, status, model, count, errors, duration_sum, model_calls, unpriced_calls, input_tokens, output_tokens, cost_usd, unread, bins, bin_counts) VALUES
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '1440', '2026-12-31 00:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:45:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:45:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:45:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '15', '2026-12-31 12:45:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '240', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'false', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'false', 'true', '1', NULL, NULL, NULL, NULL, NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'false', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}'),
  ('1', '60', '2026-12-31 12:00:00+00', 'true', 'true', '1', NULL, NULL, 'rolled up', 'UNSET', NULL, '1', '0', '100', '0', '0', NULL, NULL, NULL, '0', '{233}', '{1}')),
"trace_value_rows" AS (INSERT INTO "trace_value" (project_id, field, sort_key, value, term, trace_row_id) VALUES
  ('1', 'NAME', 'rolled upsk3Ngz1S1zaw', 'rolled up', '1:=sk3Ngz1S1zaw', '5000000003'),
  ('1', 'NAME', 'step 11y1_GiLemFR9', 'step 1', '1:=1y1_GiLemFR9', '5000000002'),
  ('1', 'SESSION', 'chatA43e2wb2b1tD', 'chat', '1:=A43e2wb2b1tD', '5000000002')),
"trace_words_rows" AS (INSERT INTO "trace_words" (trace_row_id, words) VALUES
  ('5000000001', '''1:#9c1ade539b5597e14595573c02de0732'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:because'' ''1:step'' ''1:why'''),
  ('5000000002', '''1:#b92b50b047d397e270616daa823ab224'' ''1:#chat'' ''1:1'' ''1:=1y1_GiLemFR9'' ''1:=A43e2wb2b1tD'' ''1:step'''),
  ('5000000003', '''1:#4692cbf02bf886844eb5e5d918c73a3b'' ''1:=sk3Ngz1S1zaw'' ''1:rolled'' ''1:up''')),
"user_account_rows" AS (INSERT INTO "user_account" (id, email, email_verified, name, image, is_admin, created_at, updated_at, last_signed_in_at, disabled_at) VALUES
  ('1', 'reviewer-a@example.com', 'true', 'reviewer-a', NULL, 'false', '2026-12-31 13:53:01.225+00', '2026-12-31 13:53:01.225+00', '2026-12-31 13:53:01.665+00', NULL)),
"user_credential_rows" AS (INSERT INTO "user_credential" (id, user_id, provider_id, account_id, password, created_at, updated_at) VALUES
  ('1', '1', 'credential', '1', '94c75df0e03aa83a0506c4bf7eb33259:fd80032047e6b9e51c896cd38ae17704cf812b784eb57b1cfc715c23cf73cf3ad22c822628c211b3cd84ae8e5a1ccd2a80c8e24c4858211ec46aa8d441b026e8', '2026-12-31 13:53:01.231+00', '2026-12-31 13:53:01.231+00')),
"user_session_rows" AS (INSERT INTO "user_session" (id, token, user_id, api_key_id, operator_proof, ip_address, user_agent, created_at, updated_at, expires_at) VALUES
  ('1', '8ab04429e26dd29e572cade613fbef708174b05331c9d4431994b1ef3fb3dbd4', '1', NULL, NULL, '127.0.0.1', 'node', '2026-12-31 13:53:01.645+00', '2026-12-31 13:53:01.645+00', '2027-01-14 13:53:01.643+00')),
"waiting_log_rows" AS (INSERT INTO "waiting_log" (id, trace_row_id, span_id, events) VALUES
  ('1', '5000000004', '0000000000000001', '[{"name":"gen_ai.user.message","timeMs":1798725109408,"attributes":{"body":{"content":"Is my span here yet?"}},"logId":"aae8bafa857cb8060cce9f3c-1"}]')),
"waiting_session_rows" AS (INSERT INTO "waiting_session" (project_id, session_id, due_at) VALUES
  ('1', 'chat', '2999-01-01 00:00:00+00')),
"worker_rows" AS (INSERT INTO "worker" (id, abilities, seen_at) VALUES
  ('a-killed-worker', '{}', '2026-12-31 13:53:02.899+00'))
SELECT;
SELECT setval('activity_id_seq', 16);
SELECT setval('api_key_id_seq', 1);
SELECT setval('app_config_alias_id_seq', 1);
SELECT setval('app_config_id_seq', 1);
SELECT setval('arena_id_seq', 1);
SELECT setval('audit_id_seq', 1);
SELECT setval('dataset_id_seq', 2);
SELECT setval('early_stop_id_seq', 1);
SELECT setval('evalgraph_migrations_id_seq', 27);
SELECT setval('evaluation_run_id_seq', 4);
SELECT setval('evaluator_id_seq', 4);
SELECT setval('experiment_alias_id_seq', 1);
SELECT setval('experiment_alias_move_id_seq', 1);
SELECT setval('experiment_id_seq', 5);
SELECT setval('invitation_id_seq', 1);
SELECT setval('live_interaction_id_seq', 5000000002);
SELECT setval('live_rule_id_seq', 2);
SELECT setval('metrics_set_id_seq', 2);
SELECT setval('monitor_id_seq', 1);
SELECT setval('project_id_seq', 1);
SELECT setval('provider_call_id_seq', 1);
SELECT setval('release_decision_id_seq', 1);
SELECT setval('release_policy_id_seq', 1);
SELECT setval('remote_trigger_id_seq', 1);
SELECT setval('review_id_seq', 1);
SELECT setval('review_queue_id_seq', 1);
SELECT setval('review_queue_item_id_seq', 1);
SELECT setval('score_id_seq', 5000000011);
SELECT setval('scoring_id_seq', 3);
SELECT setval('search_backlog_id_seq', 4);
SELECT setval('trace_id_seq', 5000000004);
SELECT setval('user_account_id_seq', 1);
SELECT setval('user_credential_id_seq', 1);
SELECT setval('user_session_id_seq', 1);
SELECT setval('waiting_log_id_seq', 1);
