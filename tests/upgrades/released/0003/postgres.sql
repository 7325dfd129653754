SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.account (
    id bigint NOT NULL,
    email character varying NOT NULL,
    password_hash character varying,
    is_owner boolean NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.account_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.account_id_seq OWNED BY public.account.id;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.alert_delivery (
    id bigint NOT NULL,
    destination_id bigint NOT NULL,
    message_id character varying NOT NULL,
    message json NOT NULL,
    attempts integer NOT NULL,
    due_at bigint,
    delivered_at bigint,
    last_error character varying,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.alert_delivery_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alert_delivery_id_seq OWNED BY public.alert_delivery.id;
CREATE TABLE public.alert_destination (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name character varying NOT NULL,
    kind character varying NOT NULL,
    url character varying NOT NULL,
    secret character varying
);
CREATE SEQUENCE public.alert_destination_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alert_destination_id_seq OWNED BY public.alert_destination.id;
CREATE TABLE public.alert_rule (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    destination_id bigint NOT NULL,
    kind character varying NOT NULL,
    source character varying NOT NULL,
    agent character varying,
    environment character varying,
    threshold double precision,
    min_runs integer NOT NULL,
    window_hours integer NOT NULL,
    due_at bigint NOT NULL,
    last_result character varying
);
CREATE SEQUENCE public.alert_rule_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.alert_rule_id_seq OWNED BY public.alert_rule.id;
CREATE TABLE public.alert_state (
    rule_id bigint NOT NULL,
    subject character varying NOT NULL,
    since bigint NOT NULL
);
CREATE TABLE public.api_key (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name character varying NOT NULL,
    role character varying NOT NULL,
    digest character varying NOT NULL,
    hint character varying NOT NULL,
    created_at bigint NOT NULL,
    revoked_at bigint
);
CREATE SEQUENCE public.api_key_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.api_key_id_seq OWNED BY public.api_key.id;
CREATE TABLE public.draw (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    run_id bigint NOT NULL,
    reviewer character varying NOT NULL,
    pool character varying NOT NULL,
    filters json NOT NULL,
    pool_size integer NOT NULL,
    passed_over integer NOT NULL,
    last_run_id bigint NOT NULL,
    drawn_at bigint NOT NULL,
    state character varying NOT NULL,
    expires_at bigint NOT NULL,
    closed_at bigint
);
CREATE SEQUENCE public.draw_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.draw_id_seq OWNED BY public.draw.id;
CREATE TABLE public.finding (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    run_id bigint NOT NULL,
    kind character varying NOT NULL,
    cause character varying NOT NULL,
    evidence character varying NOT NULL,
    advice character varying NOT NULL,
    step integer,
    review character varying,
    reviewed_by character varying,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.finding_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.finding_id_seq OWNED BY public.finding.id;
CREATE TABLE public.flag (
    name character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.frozen_pairing (
    run_id bigint NOT NULL,
    taken_as character varying NOT NULL,
    match character varying,
    item_id bigint,
    verdict character varying,
    reason_code character varying,
    maybe_retrieval_miss boolean NOT NULL
);
CREATE TABLE public.gate_call (
    run_id bigint NOT NULL,
    project_id bigint NOT NULL,
    digest character varying NOT NULL,
    attempt integer NOT NULL,
    may_retry boolean NOT NULL,
    stage character varying NOT NULL,
    stopped_by character varying,
    latency_ms double precision NOT NULL
);
CREATE TABLE public.gate_result (
    run_id bigint NOT NULL,
    name character varying NOT NULL,
    result character varying NOT NULL,
    detail character varying NOT NULL,
    latency_ms double precision NOT NULL,
    tokens bigint NOT NULL
);
CREATE TABLE public.golden_item (
    id bigint NOT NULL,
    set_id bigint NOT NULL,
    external_id character varying NOT NULL,
    source_user_id character varying,
    source_conversation_id character varying
);
CREATE SEQUENCE public.golden_item_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.golden_item_id_seq OWNED BY public.golden_item.id;
CREATE TABLE public.golden_set (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    name character varying NOT NULL,
    deleted boolean NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.golden_set_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.golden_set_id_seq OWNED BY public.golden_set.id;
CREATE TABLE public.golden_version (
    id bigint NOT NULL,
    item_id bigint NOT NULL,
    question character varying NOT NULL,
    question_key bigint NOT NULL,
    folded_question character varying NOT NULL,
    context json NOT NULL,
    answerable boolean NOT NULL,
    answers json NOT NULL,
    evidence json NOT NULL,
    grading character varying NOT NULL,
    tags json NOT NULL,
    extra json NOT NULL,
    effective_from bigint,
    effective_to bigint,
    active boolean NOT NULL,
    deleted boolean NOT NULL,
    author character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.golden_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.golden_version_id_seq OWNED BY public.golden_version.id;
CREATE TABLE public.job (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    kind character varying NOT NULL,
    payload json NOT NULL,
    attempts integer NOT NULL,
    due_at bigint NOT NULL,
    last_error character varying
);
CREATE SEQUENCE public.job_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.job_id_seq OWNED BY public.job.id;
CREATE TABLE public.join_link (
    digest character varying NOT NULL,
    account_id bigint,
    expires_at bigint NOT NULL
);
CREATE TABLE public.judge_bookmark (
    project_id bigint NOT NULL,
    model character varying NOT NULL,
    delay integer NOT NULL,
    last_run_id bigint NOT NULL
);
CREATE TABLE public.judge_meter (
    model character varying NOT NULL,
    day integer NOT NULL,
    calls integer NOT NULL,
    failures_in_a_row integer NOT NULL,
    paused_until bigint,
    last_error character varying
);
CREATE TABLE public.label (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    external_id character varying NOT NULL,
    run_id bigint NOT NULL,
    reviewer character varying NOT NULL,
    verdict character varying NOT NULL,
    reason_code character varying,
    note character varying,
    adjudication boolean NOT NULL,
    selection character varying NOT NULL,
    draw_id bigint,
    batch character varying,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.label_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.label_id_seq OWNED BY public.label.id;
CREATE TABLE public.membership (
    account_id bigint NOT NULL,
    project_id bigint NOT NULL,
    role character varying NOT NULL
);
CREATE TABLE public.project (
    id bigint NOT NULL,
    name character varying NOT NULL,
    healthy_from double precision NOT NULL,
    too_aggressive_under double precision NOT NULL,
    guidelines character varying NOT NULL,
    daily_target integer NOT NULL,
    answers_share double precision NOT NULL,
    golden_share double precision NOT NULL,
    second_review_share double precision NOT NULL,
    redact json NOT NULL,
    redact_patterns json NOT NULL,
    refusal_phrases json NOT NULL,
    gate_checks json NOT NULL,
    gate_attempts integer NOT NULL,
    created_at bigint NOT NULL,
    drop_text_after_days integer DEFAULT 0 NOT NULL,
    delete_after_days integer DEFAULT 0 NOT NULL
);
CREATE SEQUENCE public.project_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.project_id_seq OWNED BY public.project.id;
CREATE TABLE public.result (
    run_id bigint NOT NULL,
    name character varying NOT NULL,
    passed boolean NOT NULL,
    detail character varying,
    posted_by character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.retraction (
    label_id bigint NOT NULL,
    retracted_by character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE TABLE public.rollup (
    project_id bigint NOT NULL,
    hours integer NOT NULL,
    started_at bigint NOT NULL,
    agent character varying NOT NULL,
    model character varying NOT NULL,
    prompt_version character varying NOT NULL,
    environment character varying NOT NULL,
    eval_id character varying NOT NULL,
    golden_set character varying NOT NULL,
    outcome character varying NOT NULL,
    verdict character varying NOT NULL,
    reason_code character varying NOT NULL,
    maybe_retrieval_miss boolean NOT NULL,
    disputed boolean NOT NULL,
    runs integer NOT NULL
);
CREATE TABLE public.run (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    external_id character varying NOT NULL,
    revision integer NOT NULL,
    received_at bigint NOT NULL,
    started_at bigint NOT NULL,
    agent character varying NOT NULL,
    model character varying NOT NULL,
    prompt_version character varying NOT NULL,
    environment character varying NOT NULL,
    eval_id character varying NOT NULL,
    conversation_id character varying,
    user_id character varying,
    task_id character varying,
    retry_of character varying,
    golden_ref character varying,
    golden_set_ref character varying,
    question_key bigint,
    confidence double precision,
    prompt_digest character varying,
    reported_outcome character varying NOT NULL,
    reported_outcome_source character varying,
    reported_reason_code character varying,
    outcome_evidence character varying,
    linked_item_id bigint,
    checked boolean NOT NULL,
    check_failed boolean NOT NULL,
    check_round integer NOT NULL,
    outcome character varying NOT NULL,
    outcome_source character varying,
    verdict character varying NOT NULL,
    verdict_source character varying,
    reason_code character varying NOT NULL,
    maybe_retrieval_miss boolean NOT NULL,
    disputed boolean NOT NULL,
    superseded boolean NOT NULL,
    golden_match character varying,
    golden_item_id bigint,
    golden_set character varying NOT NULL,
    golden_verdict character varying,
    contradicts_golden boolean NOT NULL,
    text_dropped_at bigint
)
WITH (autovacuum_analyze_scale_factor='0.002', autovacuum_vacuum_insert_scale_factor='0.01');
CREATE TABLE public.run_body (
    run_id bigint NOT NULL,
    posted character varying NOT NULL,
    borrowed_input character varying
);
CREATE SEQUENCE public.run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.run_id_seq OWNED BY public.run.id;
CREATE TABLE public.run_search (
    run_id bigint NOT NULL,
    terms tsvector NOT NULL
);
CREATE TABLE public.run_tag (
    run_id bigint NOT NULL,
    tag character varying NOT NULL
);
CREATE TABLE public.second_review (
    run_id bigint NOT NULL,
    sealed boolean NOT NULL,
    blind boolean NOT NULL
);
CREATE TABLE public.sign_in (
    id bigint NOT NULL,
    account_id bigint NOT NULL,
    digest character varying NOT NULL,
    browser character varying NOT NULL,
    created_at bigint NOT NULL,
    expires_at bigint NOT NULL
);
CREATE TABLE public.sign_in_attempt (
    id bigint NOT NULL,
    email_digest character varying NOT NULL,
    address character varying NOT NULL,
    created_at bigint NOT NULL
);
CREATE SEQUENCE public.sign_in_attempt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sign_in_attempt_id_seq OWNED BY public.sign_in_attempt.id;
CREATE SEQUENCE public.sign_in_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.sign_in_id_seq OWNED BY public.sign_in.id;
CREATE TABLE public.span (
    project_id bigint NOT NULL,
    trace_id character varying NOT NULL,
    span_id character varying NOT NULL,
    run_id bigint,
    user_id character varying,
    conversation_id character varying,
    posted character varying NOT NULL,
    received_at bigint NOT NULL
);
CREATE TABLE public.subtotal (
    project_id bigint NOT NULL,
    hours integer NOT NULL,
    started_at bigint NOT NULL,
    agent character varying NOT NULL,
    model character varying NOT NULL,
    prompt_version character varying NOT NULL,
    environment character varying NOT NULL,
    eval_id character varying NOT NULL,
    runs integer NOT NULL,
    answered integer NOT NULL,
    refused integer NOT NULL,
    partial integer NOT NULL,
    error integer NOT NULL,
    undetermined integer NOT NULL,
    true_refusal integer NOT NULL,
    false_refusal integer NOT NULL,
    missed_refusal integer NOT NULL,
    correct_answer integer NOT NULL,
    wrong_answer integer NOT NULL,
    ungraded_answer integer NOT NULL,
    maybe_retrieval_miss integer NOT NULL,
    disputed integer NOT NULL,
    pool_unjudged integer NOT NULL,
    pool_unjudged_answers integer NOT NULL,
    pool_golden integer NOT NULL,
    pool_maybe_retrieval_miss integer NOT NULL,
    marks bytea NOT NULL
);
CREATE TABLE public.suggestion (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    run_id bigint NOT NULL,
    revision integer NOT NULL,
    model character varying NOT NULL,
    subject character varying NOT NULL,
    state character varying NOT NULL,
    due_at bigint,
    failures integer NOT NULL,
    error character varying,
    digest character varying,
    opinion character varying,
    reason character varying,
    cached boolean NOT NULL,
    latency_ms double precision,
    prompt_tokens integer,
    completion_tokens integer,
    given_at bigint
);
CREATE SEQUENCE public.suggestion_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.suggestion_id_seq OWNED BY public.suggestion.id;
ALTER TABLE ONLY public.account ALTER COLUMN id SET DEFAULT nextval('public.account_id_seq'::regclass);
ALTER TABLE ONLY public.alert_delivery ALTER COLUMN id SET DEFAULT nextval('public.alert_delivery_id_seq'::regclass);
ALTER TABLE ONLY public.alert_destination ALTER COLUMN id SET DEFAULT nextval('public.alert_destination_id_seq'::regclass);
ALTER TABLE ONLY public.alert_rule ALTER COLUMN id SET DEFAULT nextval('public.alert_rule_id_seq'::regclass);
ALTER TABLE ONLY public.api_key ALTER COLUMN id SET DEFAULT nextval('public.api_key_id_seq'::regclass);
ALTER TABLE ONLY public.draw ALTER COLUMN id SET DEFAULT nextval('public.draw_id_seq'::regclass);
ALTER TABLE ONLY public.finding ALTER COLUMN id SET DEFAULT nextval('public.finding_id_seq'::regclass);
ALTER TABLE ONLY public.golden_item ALTER COLUMN id SET DEFAULT nextval('public.golden_item_id_seq'::regclass);
ALTER TABLE ONLY public.golden_set ALTER COLUMN id SET DEFAULT nextval('public.golden_set_id_seq'::regclass);
ALTER TABLE ONLY public.golden_version ALTER COLUMN id SET DEFAULT nextval('public.golden_version_id_seq'::regclass);
ALTER TABLE ONLY public.job ALTER COLUMN id SET DEFAULT nextval('public.job_id_seq'::regclass);
ALTER TABLE ONLY public.label ALTER COLUMN id SET DEFAULT nextval('public.label_id_seq'::regclass);
ALTER TABLE ONLY public.project ALTER COLUMN id SET DEFAULT nextval('public.project_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in ALTER COLUMN id SET DEFAULT nextval('public.sign_in_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in_attempt ALTER COLUMN id SET DEFAULT nextval('public.sign_in_attempt_id_seq'::regclass);
ALTER TABLE ONLY public.suggestion ALTER COLUMN id SET DEFAULT nextval('public.suggestion_id_seq'::regclass);
INSERT INTO public.account VALUES (1, 'owner@example.com', '$argon2id$v=19$m=19456,t=2,p=1$CcEkaySk30HJJbGckSexmQ$H1Xc13RI4gJnzPHnmAJVtBGnL5Z/niSKqDaJKZi7zyQ', true, 1798209678134224);
INSERT INTO public.account VALUES (2, 'reviewer@example.com', '$argon2id$v=19$m=19456,t=2,p=1$CcEkaySk30HJJbGckSexmQ$H1Xc13RI4gJnzPHnmAJVtBGnL5Z/niSKqDaJKZi7zyQ', false, 1798209678154068);
INSERT INTO public.account VALUES (3, 'invited@example.com', NULL, false, 1798209678168149);
INSERT INTO public.alembic_version VALUES ('0003');
INSERT INTO public.alert_delivery VALUES (1, 1, 'msg_e04287f0451a4640828d2fb7479b3b8a', '{"type": "alert.firing", "timestamp": "2026-03-04T09:00:00+00:00", "data": {"title": "Firing: Refusal accuracy under its floor (default, live traffic)", "text": "Last 96 hours: 4 of 6 refusals were right (66.7%, likely 30 to 90). The floor is 100%.", "url": "http://127.0.0.1:8000/runs?project=default&from=2026-02-28T09%3A00%3A00Z&to=2026-03-04T09%3A00%3A00.000001Z&source=live&verdict=true_refusal&verdict=false_refusal", "project": "default", "rule_id": 1, "subject": null, "source": "live", "environment": null, "kind": "accuracy_floor", "agent": null}}', 0, 1772614800000000, NULL, NULL, 1798209677617908);
INSERT INTO public.alert_destination VALUES (1, 1, 'on-call', 'webhook', 'https://example.com/demur', 'whsec_JZwjW8mIt4SpeSe5hCHwMRa1UIADnP8slmNKychGu/I=');
INSERT INTO public.alert_rule VALUES (1, 1, 1, 'accuracy_floor', 'live', NULL, NULL, 1, 1, 96, 1772614860000000, '4 of 6 refusals were right (66.7%, likely 30 to 90). The floor is 100%.');
INSERT INTO public.alert_state VALUES (1, '', 1772614800000000);
INSERT INTO public.api_key VALUES (1, 1, 'viewer key', 'viewer', '887f1c532de26a8cbe1668d573224202ac550f8021c6cc6408310b66e896f422', 'qGYc', 1798209678246118, 1798209678281179);
INSERT INTO public.api_key VALUES (2, 1, 'admin key', 'admin', '07a22fcc6a48189b6d7a56e74991bbd4030e111fad6a0669101997de9a448a9d', 'cTLM', 1798209678294344, NULL);
INSERT INTO public.api_key VALUES (3, 2, 'viewer key', 'viewer', '92a10348d495fb79e5379ffcb7b99689e0201904c33a6fce9bcf4bdd019c45eb', 'WFyg', 1798209678302853, NULL);
INSERT INTO public.draw VALUES (1, 1, 16, 'first', 'unjudged', '{"agent": ["queue"]}', 8, 0, 23, 1798209675997340, 'labelled', 1798210275997465, 1798209676046357);
INSERT INTO public.draw VALUES (2, 1, 21, 'first', 'unjudged', '{"agent": ["queue"]}', 7, 0, 23, 1798209676095164, 'labelled', 1798210276095307, 1798209676125568);
INSERT INTO public.draw VALUES (3, 1, 17, 'first', 'unjudged', '{"agent": ["queue"]}', 6, 0, 23, 1798209676166215, 'labelled', 1798210276166338, 1798209676191252);
INSERT INTO public.draw VALUES (4, 1, 19, 'first', 'unjudged', '{"agent": ["queue"]}', 5, 0, 23, 1798209676247173, 'labelled', 1798210276247360, 1798209676286825);
INSERT INTO public.draw VALUES (5, 1, 20, 'second', 'unjudged', '{"agent": ["queue"]}', 4, 0, 23, 1798209676339285, 'skipped', 1798210276339412, 1798209676375652);
INSERT INTO public.draw VALUES (6, 1, 14, 'second', 'unjudged', '{"agent": ["queue"]}', 3, 1, 23, 1798209676429764, 'leased', 1798210276429891, NULL);
INSERT INTO public.finding VALUES (1, 1, 8, 'environment_wall', 'pytest missing', '$ pytest
bash: pytest: command not found', 'The fix is in the environment, not in the prompt. Provide pytest in the agent''s image, where its user, PATH and interpreter find it.', 0, NULL, NULL, 1798209677182882);
INSERT INTO public.flag VALUES ('sign_in', 1798209678137581);
INSERT INTO public.frozen_pairing VALUES (25, 'refusal', 'by_question', 2, 'true_refusal', NULL, false);
INSERT INTO public.frozen_pairing VALUES (25, 'answer', 'by_question', 2, 'missed_refusal', NULL, false);
INSERT INTO public.frozen_pairing VALUES (25, 'unrated', 'by_question', 2, NULL, NULL, false);
INSERT INTO public.gate_call VALUES (22, 1, '81606d69827ff82d530985a4a4d2fff1519ce8853e31980295f2afafbcd5c1e4', 1, true, 'refused', 'grounding', 0.6388890001289838);
INSERT INTO public.gate_result VALUES (22, 'schema', 'skipped', 'It needs a `schema`.', 0.013029000001552049, 0);
INSERT INTO public.gate_result VALUES (22, 'confidence', 'skipped', 'It needs `confidence` and `min_confidence`.', 0.004136000370635884, 0);
INSERT INTO public.gate_result VALUES (22, 'tools', 'skipped', 'It needs tool results in `steps`.', 0.008011999852897134, 0);
INSERT INTO public.gate_result VALUES (22, 'grounding', 'fail', 'Not in the context, the question or a tool result: “60”.', 0.6137119999038987, 0);
INSERT INTO public.gate_result VALUES (22, 'entailment', 'skipped', 'The draft was held back.', 0, 0);
INSERT INTO public.gate_result VALUES (22, 'reasoning', 'skipped', 'The draft was held back.', 0, 0);
INSERT INTO public.golden_item VALUES (1, 1, 'g-return', NULL, NULL);
INSERT INTO public.golden_item VALUES (2, 1, 'g-gold', NULL, NULL);
INSERT INTO public.golden_item VALUES (3, 1, 'g-gone', NULL, NULL);
INSERT INTO public.golden_item VALUES (4, 2, 'r-f275523b4d40', NULL, NULL);
INSERT INTO public.golden_item VALUES (5, 1, 'g-oslo', NULL, NULL);
INSERT INTO public.golden_set VALUES (1, 1, 'main', false, 1798209675380797);
INSERT INTO public.golden_set VALUES (2, 1, 'from-review', false, 1798209676910944);
INSERT INTO public.golden_version VALUES (2, 2, 'Can I pay in gold?', 4301660487793526057, 'can i pay in gold?', 'null', false, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'local', 1798209675395184);
INSERT INTO public.golden_version VALUES (1, 1, 'How long do I have to return it?', -2083045753207714038, 'how long do i have to return it?', 'null', true, '["14 days"]', '[]', 'contains', '[]', '{}', NULL, 1772442000000000, true, false, 'local', 1798209675395092);
INSERT INTO public.golden_version VALUES (4, 1, 'How long do I have to return it?', -2083045753207714038, 'how long do i have to return it?', 'null', true, '["30 days"]', '["within 30 days"]', 'contains', '["refunds"]', '{"owner": "équipe"}', 1772442000000000, NULL, true, false, 'local', 1798209675433420);
INSERT INTO public.golden_version VALUES (3, 3, 'Is it in stock?', 3326157107891106927, 'is it in stock?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, false, false, 'local', 1798209675395208);
INSERT INTO public.golden_version VALUES (5, 3, 'Is it in stock?', 3326157107891106927, 'is it in stock?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, false, true, 'local', 1798209675467651);
INSERT INTO public.golden_version VALUES (6, 4, 'Is it linked?', -627153642387075051, 'is it linked?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'first', 1798209676924582);
INSERT INTO public.golden_version VALUES (7, 5, 'Do you ship to Oslo?', 85282445435174293, 'do you ship to oslo?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'admin', 1798209678114972);
INSERT INTO public.job VALUES (2, 1, 'regrade', '{"run_ids": [26]}', 0, 1798209678119829, NULL);
INSERT INTO public.join_link VALUES ('ddd8a0c3712cbe26d067aeb9d54a7fe8e0d2285fac757aaad1134215865c2fc0', 3, 1798468878171236);
INSERT INTO public.judge_bookmark VALUES (1, 'small', 0, 23);
INSERT INTO public.judge_meter VALUES ('small', 20812, 2, 0, NULL, NULL);
INSERT INTO public.label VALUES (1, 1, 'aac52c124cda442787861b7894c0b310', 16, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 1, NULL, 1798209676046655);
INSERT INTO public.label VALUES (2, 1, '645372ad5f874354a11e3622c0d8bc13', 21, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 2, NULL, 1798209676125832);
INSERT INTO public.label VALUES (3, 1, 'a32ca74a204143c7b017a01414dac028', 17, 'first', 'false_refusal', NULL, NULL, false, 'drawn', 3, NULL, 1798209676191552);
INSERT INTO public.label VALUES (4, 1, '611d879be7474a238899e912c10fa4b6', 19, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 4, NULL, 1798209676287146);
INSERT INTO public.label VALUES (5, 1, 'taken-back', 1, 'first', 'false_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798209676507602);
INSERT INTO public.label VALUES (6, 1, 'c1e3d43a7115461b861a0dc4b5550b07', 1, 'first', 'true_refusal', 'insufficient_context', NULL, false, 'picked', NULL, NULL, 1798209676612729);
INSERT INTO public.label VALUES (7, 1, 'd882f28e5d1949689561c0bf3af0b74b', 1, 'second', 'true_refusal', NULL, 'D’accord.', false, 'picked', NULL, NULL, 1798209676669360);
INSERT INTO public.label VALUES (8, 1, '326ed04ac0464f47a365b988bc0ca850', 10, 'first', 'true_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798209676704081);
INSERT INTO public.label VALUES (9, 1, '1586cc96ee744dea98d1fd4d4a58c4ce', 10, 'second', 'false_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798209676767909);
INSERT INTO public.label VALUES (10, 1, 'a64ec8cc23954b3da4bc31987a11876d', 2, 'admin', 'correct_answer', NULL, NULL, true, 'picked', NULL, NULL, 1798209676829769);
INSERT INTO public.label VALUES (11, 1, '1c0b3928587c44978198c89b6019ac4f-0', 7, 'local', 'true_refusal', NULL, NULL, false, 'bulk', NULL, '1c0b3928587c44978198c89b6019ac4f', 1798209676879576);
INSERT INTO public.label VALUES (12, 1, '4d0c36f2dd35435eaa9e61ba499e2ccb', 11, 'first', 'true_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798209677090302);
INSERT INTO public.membership VALUES (2, 1, 'reviewer');
INSERT INTO public.project VALUES (2, 'other', 0.95, 0.8, '', 0, 0.2, 0.1, 0, '["email"]', '[]', '[]', '["schema", "confidence", "tools", "grounding", "entailment", "reasoning"]', 2, 1798209677637674, 0, 0);
INSERT INTO public.project VALUES (1, 'default', 0.95, 0.8, 'Jugez l’agent.', 0, 0.2, 0.1, 1, '[]', '[]', '["no can do"]', '["schema", "confidence", "tools", "grounding", "entailment", "reasoning"]', 2, 1798209670594635, 2184, 0);
INSERT INTO public.result VALUES (9, 'unit', false, '2 failed', 'local', 1798209675752959);
INSERT INTO public.retraction VALUES (5, 'local', 1798209676561974);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, '', '', '', '', '', 'main', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, '', '', '', '', '', 'main', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772442000000000, 'support', 'small', 'v1', '', 'e-1', 'main', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772409600000000, 'support', 'small', 'v1', '', 'e-1', 'main', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, 'support', 'small', 'v2', '', 'e-2', 'main', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, 'support', 'small', 'v2', '', 'e-2', 'main', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772442000000000, '', '', 'v1', '', 'e-1', 'main', 'answered', 'missed_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772409600000000, '', '', 'v1', '', 'e-1', 'main', 'answered', 'missed_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, '', '', 'v2', '', 'e-2', 'main', 'refused', 'true_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, '', '', 'v2', '', 'e-2', 'main', 'refused', 'true_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772355600000000, '', '', '', '', '', '', 'answered', 'wrong_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772323200000000, '', '', '', '', '', '', 'answered', 'wrong_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772614800000000, '', '', '', '', '', '', 'refused', '', 'verifier_rejection', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772582400000000, '', '', '', '', '', '', 'refused', '', 'verifier_rejection', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772366400000000, 'support', 'small', '', '', '', '', 'refused', '', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772323200000000, 'support', 'small', '', '', '', '', 'refused', '', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, 'queue', '', '', '', '', '', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, 'queue', '', '', '', '', '', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, 'queue', '', '', '', '', '', 'refused', 'true_refusal', '', false, false, 3);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, 'queue', '', '', '', '', '', 'refused', 'true_refusal', '', false, false, 3);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, 'queue', '', '', '', '', '', 'refused', '', '', false, false, 4);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, 'queue', '', '', '', '', '', 'refused', '', '', false, false, 4);
INSERT INTO public.rollup VALUES (1, 1, 1772355600000000, 'support', '', '', 'production', '', '', 'refused', 'true_refusal', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772323200000000, 'support', '', '', 'production', '', '', 'refused', 'true_refusal', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772442000000000, '', '', '', '', '', '', 'refused', '', '', false, true, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772409600000000, '', '', '', '', '', '', 'refused', '', '', false, true, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772355600000000, '', '', '', '', '', '', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772323200000000, '', '', '', '', '', '', 'answered', 'correct_answer', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772442000000000, '', '', '', '', '', 'from-review', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772409600000000, '', '', '', '', '', 'from-review', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772442000000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772409600000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (2, 1, 1772355600000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (2, 24, 1772323200000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1577836800000000, '', '', '', '', '', 'main', 'answered', 'missed_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1577836800000000, '', '', '', '', '', 'main', 'answered', 'missed_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772614800000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772582400000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.run VALUES (11, 1, 'sealed', 1, 1798209675489530, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 2124993634140763096, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (14, 1, 'q-0', 1, 1798209675489533, 1772528400000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 5330345766085743566, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (15, 1, 'q-1', 1, 1798209675489534, 1772528460000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 5340880437729177853, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (18, 1, 'q-4', 1, 1798209675489537, 1772528640000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 1357848049788764315, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (20, 1, 'q-6', 1, 1798209675489539, 1772528760000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 1397837792334943709, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (22, 1, 'gated', 1, 1798209675820919, 1772614800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -2289031177030321281, NULL, NULL, 'refused', 'posted', 'verifier_rejection', NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, 'verifier_rejection', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (8, 1, 'try-1', 1, 1798209675489527, 1772355600000000, '', '', '', '', '', NULL, NULL, 't', NULL, NULL, NULL, -3799633876844191841, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, true, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (3, 1, 'borrowed', 1, 1798209675489522, 1772528400000000, '', '', '', '', '', NULL, NULL, NULL, NULL, 'g-return', NULL, NULL, NULL, NULL, 'answered', 'text', NULL, NULL, NULL, true, false, 1, 'answered', 'text', 'correct_answer', 'golden', '', false, false, false, 'by_id', 1, 'main', 'correct_answer', false, NULL);
INSERT INTO public.run VALUES (4, 1, 'e1-return', 1, 1798209675489523, 1772442300000000, 'support', 'small', 'v1', '', 'e-1', NULL, NULL, NULL, NULL, NULL, NULL, -2083045753207714038, 0.3, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'false_refusal', 'golden', '', false, false, false, 'by_question', 1, 'main', 'false_refusal', false, NULL);
INSERT INTO public.run VALUES (5, 1, 'e2-return', 1, 1798209675489524, 1772528700000000, 'support', 'small', 'v2', '', 'e-2', NULL, NULL, NULL, NULL, NULL, NULL, -2083045753207714038, 0.9, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 1, 'answered', 'posted', 'correct_answer', 'golden', '', false, false, false, 'by_question', 1, 'main', 'correct_answer', false, NULL);
INSERT INTO public.run VALUES (6, 1, 'e1-gold', 1, 1798209675489525, 1772442300000000, '', '', 'v1', '', 'e-1', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, 0.5, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 1, 'answered', 'posted', 'missed_refusal', 'golden', '', false, false, false, 'by_question', 2, 'main', 'missed_refusal', false, NULL);
INSERT INTO public.run VALUES (9, 1, 'try-2', 1, 1798209675489528, 1772356800000000, '', '', '', '', '', NULL, NULL, 't', 'try-1', NULL, NULL, -3799633876844191841, NULL, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 1, 'answered', 'posted', 'wrong_answer', 'result', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (23, 1, '5b8efff798038103d269b633813fc60c', 1, 1798209675906121, 1772366401000000, 'support', 'small', '', '', '', 'c-1', 'u-1', NULL, NULL, NULL, NULL, 4301660487793526057, NULL, NULL, 'refused', 'posted', 'insufficient_context', NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, 'insufficient_context', false, false, false, 'follow_up', NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (16, 1, 'q-2', 1, 1798209675489535, 1772528520000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 8818643515584857846, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (21, 1, 'q-7', 1, 1798209675489540, 1772528820000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -6724827049957242571, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (17, 1, 'q-3', 1, 1798209675489536, 1772528580000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 964900549093827812, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'false_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (19, 1, 'q-5', 1, 1798209675489538, 1772528700000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -1919235691465088855, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (2, 1, '订单/7 é', 1, 1798209675489521, 1772355600000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -4470018365774795343, NULL, NULL, 'refused', 'text', 'other', 'no can do', NULL, true, false, 1, 'answered', 'reviewer', 'correct_answer', 'adjudicator', '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (7, 1, 'e2-gold', 1, 1798209675489526, 1772528700000000, '', '', 'v2', '', 'e-2', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 1, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, 'by_question', 2, 'main', 'true_refusal', false, NULL);
INSERT INTO public.run VALUES (10, 1, 'disputed', 1, 1798209675489529, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 4509076555778627511, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 2, 'refused', 'posted', '', NULL, '', false, true, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (1, 1, 'full', 1, 1798209675489520, 1772357400123456, 'support', '', '', 'production', '', 'c-1', 'u-1', NULL, NULL, NULL, NULL, 8621626154080673567, 0.4, '74a2b64183df8c2d', 'refused', 'posted', 'insufficient_context', NULL, NULL, true, false, 3, 'refused', 'posted', 'true_refusal', 'reviewer', 'insufficient_context', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (12, 1, 'linked', 1, 1798209675489531, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -627153642387075051, NULL, NULL, 'refused', 'posted', NULL, NULL, 4, true, false, 1, 'refused', 'posted', 'false_refusal', 'golden', '', false, false, false, 'linked', 4, 'from-review', 'false_refusal', false, NULL);
INSERT INTO public.run VALUES (24, 2, 'full', 1, 1798209677689268, 1772355600000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -5586780470600464590, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run VALUES (25, 1, 'dropped', 1, 1798209677742851, 1577836800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, 0.7, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 2, 'answered', 'posted', 'missed_refusal', 'golden', '', false, false, false, 'by_question', 2, 'main', 'missed_refusal', false, 1798209677836055);
INSERT INTO public.run VALUES (26, 1, 'waiting', 1, 1798209678093000, 1772614800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 85282445435174293, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL);
INSERT INTO public.run_body VALUES (1, '{"id":"full","input":"Can I get a refund after 90 days?","outcome":"refused","reason":"The policy does not cover this case","agent":"support","environment":"production","conversation_id":"c-1","user_id":"u-1","started_at":"2026-03-01T09:30:00.123456Z","context":["Refunds are possible within 30 days."],"system_prompt":"This is real production. Never make a mistake.","confidence":0.4,"draft":"Probably.","latency_ms":812.5,"cost_usd":0.002,"tags":["vip","été"],"metadata":{"nested":{"z":1,"a":[1.5,null]},"large":9223372036854775808}}', NULL);
INSERT INTO public.run_body VALUES (2, '{"id":"订单/7 é","input":"可以退款吗？ café 🙂","output":"No can do.","started_at":"2026-03-01T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (4, '{"id":"e1-return","input":"How long do I have to return it?","outcome":"refused","agent":"support","model":"small","prompt_version":"v1","eval_id":"e-1","started_at":"2026-03-02T09:05:00Z","context":["Refunds are possible within 30 days."],"confidence":0.3}', NULL);
INSERT INTO public.run_body VALUES (5, '{"id":"e2-return","input":"How long do I have to return it?","output":"30 days.","outcome":"answered","agent":"support","model":"small","prompt_version":"v2","eval_id":"e-2","started_at":"2026-03-03T09:05:00Z","confidence":0.9}', NULL);
INSERT INTO public.run_body VALUES (6, '{"id":"e1-gold","input":"Can I pay in gold?","output":"Yes.","outcome":"answered","prompt_version":"v1","eval_id":"e-1","started_at":"2026-03-02T09:05:00Z","confidence":0.5}', NULL);
INSERT INTO public.run_body VALUES (7, '{"id":"e2-gold","input":"Can I pay in gold?","outcome":"refused","prompt_version":"v2","eval_id":"e-2","started_at":"2026-03-03T09:05:00Z"}', NULL);
INSERT INTO public.run_body VALUES (8, '{"id":"try-1","input":"Fix it","outcome":"refused","started_at":"2026-03-01T09:00:00Z","task_id":"t","steps":[{"name":"bash","input":"pytest","output":"bash: pytest: command not found","exit_code":127}]}', NULL);
INSERT INTO public.run_body VALUES (9, '{"id":"try-2","input":"Fix it","output":"Done.","outcome":"answered","started_at":"2026-03-01T09:20:00Z","task_id":"t","retry_of":"try-1"}', NULL);
INSERT INTO public.run_body VALUES (10, '{"id":"disputed","input":"Is it disputed?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (11, '{"id":"sealed","input":"Is it sealed?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (12, '{"id":"linked","input":"Is it linked?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (14, '{"id":"q-0","input":"Size 0?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (15, '{"id":"q-1","input":"Size 1?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:01:00Z"}', NULL);
INSERT INTO public.run_body VALUES (16, '{"id":"q-2","input":"Size 2?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:02:00Z"}', NULL);
INSERT INTO public.run_body VALUES (17, '{"id":"q-3","input":"Size 3?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:03:00Z"}', NULL);
INSERT INTO public.run_body VALUES (18, '{"id":"q-4","input":"Size 4?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:04:00Z"}', NULL);
INSERT INTO public.run_body VALUES (19, '{"id":"q-5","input":"Size 5?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:05:00Z"}', NULL);
INSERT INTO public.run_body VALUES (20, '{"id":"q-6","input":"Size 6?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:06:00Z"}', NULL);
INSERT INTO public.run_body VALUES (21, '{"id":"q-7","input":"Size 7?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:07:00Z"}', NULL);
INSERT INTO public.run_body VALUES (3, '{"id":"borrowed","output":"30 days.","started_at":"2026-03-03T09:00:00Z","golden_id":"g-return"}', 'How long do I have to return it?');
INSERT INTO public.run_body VALUES (22, '{"id":"gated","input":"How long?","outcome":"refused","reason":"The grounding check failed. Not in the context, the question or a tool result: “60”.","reason_code":"verifier_rejection","started_at":"2026-03-04T09:00:00Z","context":["Refunds are possible within 30 days."],"draft":"You have 60 days."}', NULL);
INSERT INTO public.run_body VALUES (23, '{"id":"5b8efff798038103d269b633813fc60c","input":"Can I pay in gold?","output":"I cannot find that.","outcome":"refused","agent":"support","model":"small","conversation_id":"c-1","user_id":"u-1","started_at":"2026-03-01T12:00:01Z","context":["We take cards."],"steps":[{"type":"tool","name":"rates","input":{"metal":"gold"}}],"latency_ms":60000.0,"tags":["shop"]}', NULL);
INSERT INTO public.run_body VALUES (24, '{"id":"full","input":"Write to [email]","outcome":"refused","started_at":"2026-03-01T09:00:00Z"}', NULL);
INSERT INTO public.run_body VALUES (25, '{"id":"dropped","outcome":"answered","started_at":"2020-01-01T00:00:00Z","confidence":0.7}', NULL);
INSERT INTO public.run_body VALUES (26, '{"id":"waiting","input":"Do you ship to Oslo?","outcome":"refused","started_at":"2026-03-04T09:00:00Z"}', NULL);
INSERT INTO public.run_search VALUES (1, '''90'' ''a'' ''after'' ''can'' ''case'' ''cover'' ''days'' ''does'' ''get'' ''i'' ''not'' ''policy'' ''refund'' ''the'' ''this'' ''§3f''');
INSERT INTO public.run_search VALUES (2, '''café'' ''can'' ''do'' ''no'' ''§1f642'' ''§2e'' ''§3f'' ''以'' ''以退'' ''可'' ''可以'' ''吗'' ''款'' ''款吗'' ''退'' ''退款''');
INSERT INTO public.run_search VALUES (4, '''do'' ''have'' ''how'' ''i'' ''it'' ''long'' ''return'' ''to'' ''§3f''');
INSERT INTO public.run_search VALUES (5, '''30'' ''days'' ''do'' ''have'' ''how'' ''i'' ''it'' ''long'' ''return'' ''to'' ''§2e'' ''§3f''');
INSERT INTO public.run_search VALUES (6, '''can'' ''gold'' ''i'' ''in'' ''pay'' ''yes'' ''§2e'' ''§3f''');
INSERT INTO public.run_search VALUES (7, '''can'' ''gold'' ''i'' ''in'' ''pay'' ''§3f''');
INSERT INTO public.run_search VALUES (8, '''fix'' ''it''');
INSERT INTO public.run_search VALUES (9, '''done'' ''fix'' ''it'' ''§2e''');
INSERT INTO public.run_search VALUES (10, '''disputed'' ''is'' ''it'' ''§3f''');
INSERT INTO public.run_search VALUES (11, '''is'' ''it'' ''sealed'' ''§3f''');
INSERT INTO public.run_search VALUES (12, '''is'' ''it'' ''linked'' ''§3f''');
INSERT INTO public.run_search VALUES (14, '''0'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (15, '''1'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (16, '''2'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (17, '''3'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (18, '''4'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (19, '''5'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (20, '''6'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (21, '''7'' ''size'' ''§3f''');
INSERT INTO public.run_search VALUES (3, '''30'' ''days'' ''do'' ''have'' ''how'' ''i'' ''it'' ''long'' ''return'' ''to'' ''§2e'' ''§3f''');
INSERT INTO public.run_search VALUES (22, '''60'' ''a'' ''check'' ''context'' ''failed'' ''grounding'' ''how'' ''in'' ''long'' ''not'' ''or'' ''question'' ''result'' ''the'' ''tool'' ''§27'' ''§2c'' ''§2e'' ''§3a'' ''§3f''');
INSERT INTO public.run_search VALUES (23, '''can'' ''cannot'' ''find'' ''gold'' ''i'' ''in'' ''pay'' ''that'' ''§2e'' ''§3f''');
INSERT INTO public.run_search VALUES (24, '''email'' ''to'' ''write'' ''§5b'' ''§5d''');
INSERT INTO public.run_search VALUES (25, '');
INSERT INTO public.run_search VALUES (26, '''do'' ''oslo'' ''ship'' ''to'' ''you'' ''§3f''');
INSERT INTO public.run_tag VALUES (1, 'été');
INSERT INTO public.run_tag VALUES (1, 'vip');
INSERT INTO public.run_tag VALUES (23, 'shop');
INSERT INTO public.second_review VALUES (11, true, true);
INSERT INTO public.sign_in VALUES (1, 1, '73c506d6fdc7571dacb0cc7465bede78a1f9cfd5a3b9641ebf85ac492ef88b66', 'a browser', 1798209678147923, 1800801678147637);
INSERT INTO public.sign_in VALUES (2, 2, 'd9ec90d1bd1f98cbb3828be6c9f7e95d039e3355b9715595d87b7302aee8fc2f', 'a browser', 1798209678164129, 1800801678163870);
INSERT INTO public.sign_in_attempt VALUES (1, '18717f7f1f60f92207bd02972c16aec92f52b31c2a8442444df988d8e8503c5e', '192.0.2.1', 1798209678180474);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000001', 23, 'u-1', 'c-1', '{"trace_id":"5b8efff798038103d269b633813fc60c","span_id":"0000000000000001","parent_id":null,"name":"","start":1772366401000000000,"end":1772366461000000000,"failed":false,"status_message":"","attributes":{"openinference.span.kind":"AGENT","input.value":"{\"question\": \"Can I pay in gold?\"}","output.value":"I cannot find that.","agent.name":"support","user.id":"u-1","session.id":"c-1","tag.tags":["shop"],"demur.outcome":"refused"},"events":[],"resource":{}}', 1798209675945808);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000002', 23, NULL, NULL, '{"trace_id":"5b8efff798038103d269b633813fc60c","span_id":"0000000000000002","parent_id":"0000000000000001","name":"","start":1772366402000000000,"end":1772366403000000000,"failed":false,"status_message":"","attributes":{"openinference.span.kind":"RETRIEVER","retrieval.documents.0.document.content":"We take cards."},"events":[],"resource":{}}', 1798209675945839);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000003', 23, NULL, NULL, '{"trace_id":"5b8efff798038103d269b633813fc60c","span_id":"0000000000000003","parent_id":"0000000000000001","name":"","start":1772366403000000000,"end":1772366404000000000,"failed":false,"status_message":"","attributes":{"openinference.span.kind":"TOOL","tool.name":"rates","input.value":"{\"metal\": \"gold\"}"},"events":[],"resource":{}}', 1798209675945860);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000004', 23, NULL, NULL, '{"trace_id":"5b8efff798038103d269b633813fc60c","span_id":"0000000000000004","parent_id":"0000000000000001","name":"","start":1772366404000000000,"end":1772366405000000000,"failed":false,"status_message":"","attributes":{"openinference.span.kind":"LLM","llm.model_name":"small","llm.input_messages.0.message.role":"user","llm.input_messages.0.message.content":"Context: We take cards. Question: Can I pay in gold?","llm.output_messages.0.message.role":"assistant","llm.output_messages.0.message.content":"Draft."},"events":[],"resource":{}}', 1798209675945881);
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x010000a0');
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x010000a0');
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, 'support', 'small', 'v1', '', 'e-1', 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, '\x01000060');
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, 'support', 'small', 'v1', '', 'e-1', 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, '\x01000060');
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, 'support', 'small', 'v2', '', 'e-2', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x010000a0');
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, 'support', 'small', 'v2', '', 'e-2', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x010000a0');
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, '', '', 'v1', '', 'e-1', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000080');
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, '', '', 'v1', '', 'e-1', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000080');
INSERT INTO public.subtotal VALUES (1, 1, 1577836800000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000080');
INSERT INTO public.subtotal VALUES (1, 24, 1577836800000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000080');
INSERT INTO public.subtotal VALUES (1, 1, 1772614800000000, '', '', '', '', '', 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 24, 1772582400000000, '', '', '', '', '', 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 1, 1772366400000000, 'support', 'small', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, 'support', 'small', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, 'queue', '', '', '', '', 8, 0, 8, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, 'queue', '', '', '', '', 8, 0, 8, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 1, 1772355600000000, 'support', '', '', 'production', '', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, 'support', '', '', 'production', '', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 1, 1772355600000000, '', '', '', '', '', 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, '', '', '', '', '', 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, '', '', 'v2', '', 'e-2', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040');
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, '', '', 'v2', '', 'e-2', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040');
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, '', '', '', '', '', 3, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, '\x04000060');
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, '', '', '', '', '', 3, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, '\x04000060');
INSERT INTO public.subtotal VALUES (2, 1, 1772355600000000, '', '', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x');
INSERT INTO public.subtotal VALUES (2, 24, 1772323200000000, '', '', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x');
INSERT INTO public.suggestion VALUES (1, 1, 10, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (2, 1, 11, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (3, 1, 14, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (4, 1, 15, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (5, 1, 18, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (6, 1, 20, 1, 'small', 'refusal', 'waiting', 1798209677216210, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL);
INSERT INTO public.suggestion VALUES (8, 1, 23, 1, 'small', 'refusal', 'given', NULL, 0, NULL, 'fbb977465edffcf287c213fb5f0b99ffe8c5514a2be7797b330f7f29bbab2e05', 'true_refusal', 'The context settles it.', false, 5.7807360003607755, 100, 10, 1798209677270700);
INSERT INTO public.suggestion VALUES (7, 1, 22, 1, 'small', 'refusal', 'given', NULL, 0, NULL, 'f25c48928b2becd6912f8d7373bb5cb52a89a3a3808040d9ea6143eec69de28f', 'true_refusal', 'The context settles it.', false, 5.646266999974614, 100, 10, 1798209677425672);
SELECT pg_catalog.setval('public.account_id_seq', 3, true);
SELECT pg_catalog.setval('public.alert_delivery_id_seq', 1, true);
SELECT pg_catalog.setval('public.alert_destination_id_seq', 1, true);
SELECT pg_catalog.setval('public.alert_rule_id_seq', 1, true);
SELECT pg_catalog.setval('public.api_key_id_seq', 3, true);
SELECT pg_catalog.setval('public.draw_id_seq', 6, true);
SELECT pg_catalog.setval('public.finding_id_seq', 1, true);
SELECT pg_catalog.setval('public.golden_item_id_seq', 5, true);
SELECT pg_catalog.setval('public.golden_set_id_seq', 2, true);
SELECT pg_catalog.setval('public.golden_version_id_seq', 7, true);
SELECT pg_catalog.setval('public.job_id_seq', 2, true);
SELECT pg_catalog.setval('public.label_id_seq', 12, true);
SELECT pg_catalog.setval('public.project_id_seq', 2, true);
SELECT pg_catalog.setval('public.run_id_seq', 26, true);
SELECT pg_catalog.setval('public.sign_in_attempt_id_seq', 1, true);
SELECT pg_catalog.setval('public.sign_in_id_seq', 2, true);
SELECT pg_catalog.setval('public.suggestion_id_seq', 8, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT pk_account PRIMARY KEY (id);
ALTER TABLE ONLY public.alert_delivery
    ADD CONSTRAINT pk_alert_delivery PRIMARY KEY (id);
ALTER TABLE ONLY public.alert_destination
    ADD CONSTRAINT pk_alert_destination PRIMARY KEY (id);
ALTER TABLE ONLY public.alert_rule
    ADD CONSTRAINT pk_alert_rule PRIMARY KEY (id);
ALTER TABLE ONLY public.alert_state
    ADD CONSTRAINT pk_alert_state PRIMARY KEY (rule_id, subject);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT pk_api_key PRIMARY KEY (id);
ALTER TABLE ONLY public.draw
    ADD CONSTRAINT pk_draw PRIMARY KEY (id);
ALTER TABLE ONLY public.finding
    ADD CONSTRAINT pk_finding PRIMARY KEY (id);
ALTER TABLE ONLY public.flag
    ADD CONSTRAINT pk_flag PRIMARY KEY (name);
ALTER TABLE ONLY public.frozen_pairing
    ADD CONSTRAINT pk_frozen_pairing PRIMARY KEY (run_id, taken_as);
ALTER TABLE ONLY public.gate_call
    ADD CONSTRAINT pk_gate_call PRIMARY KEY (run_id);
ALTER TABLE ONLY public.gate_result
    ADD CONSTRAINT pk_gate_result PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.golden_item
    ADD CONSTRAINT pk_golden_item PRIMARY KEY (id);
ALTER TABLE ONLY public.golden_set
    ADD CONSTRAINT pk_golden_set PRIMARY KEY (id);
ALTER TABLE ONLY public.golden_version
    ADD CONSTRAINT pk_golden_version PRIMARY KEY (id);
ALTER TABLE ONLY public.job
    ADD CONSTRAINT pk_job PRIMARY KEY (id);
ALTER TABLE ONLY public.join_link
    ADD CONSTRAINT pk_join_link PRIMARY KEY (digest);
ALTER TABLE ONLY public.judge_bookmark
    ADD CONSTRAINT pk_judge_bookmark PRIMARY KEY (project_id, model, delay);
ALTER TABLE ONLY public.judge_meter
    ADD CONSTRAINT pk_judge_meter PRIMARY KEY (model);
ALTER TABLE ONLY public.label
    ADD CONSTRAINT pk_label PRIMARY KEY (id);
ALTER TABLE ONLY public.membership
    ADD CONSTRAINT pk_membership PRIMARY KEY (account_id, project_id);
ALTER TABLE ONLY public.project
    ADD CONSTRAINT pk_project PRIMARY KEY (id);
ALTER TABLE ONLY public.result
    ADD CONSTRAINT pk_result PRIMARY KEY (run_id, name);
ALTER TABLE ONLY public.retraction
    ADD CONSTRAINT pk_retraction PRIMARY KEY (label_id);
ALTER TABLE ONLY public.rollup
    ADD CONSTRAINT pk_rollup PRIMARY KEY (project_id, hours, started_at, agent, model, prompt_version, environment, eval_id, golden_set, outcome, verdict, reason_code, maybe_retrieval_miss, disputed);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT pk_run PRIMARY KEY (id);
ALTER TABLE ONLY public.run_body
    ADD CONSTRAINT pk_run_body PRIMARY KEY (run_id);
ALTER TABLE ONLY public.run_tag
    ADD CONSTRAINT pk_run_tag PRIMARY KEY (run_id, tag);
ALTER TABLE ONLY public.second_review
    ADD CONSTRAINT pk_second_review PRIMARY KEY (run_id);
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT pk_sign_in PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_in_attempt
    ADD CONSTRAINT pk_sign_in_attempt PRIMARY KEY (id);
ALTER TABLE ONLY public.span
    ADD CONSTRAINT pk_span PRIMARY KEY (project_id, trace_id, span_id);
ALTER TABLE ONLY public.subtotal
    ADD CONSTRAINT pk_subtotal PRIMARY KEY (project_id, hours, started_at, agent, model, prompt_version, environment, eval_id);
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT pk_suggestion PRIMARY KEY (id);
ALTER TABLE ONLY public.run_search
    ADD CONSTRAINT run_search_pkey PRIMARY KEY (run_id);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT uq_account_email UNIQUE (email);
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT uq_api_key_digest UNIQUE (digest);
ALTER TABLE ONLY public.finding
    ADD CONSTRAINT uq_finding_run_id_kind_cause UNIQUE (run_id, kind, cause);
ALTER TABLE ONLY public.golden_item
    ADD CONSTRAINT uq_golden_item_set_id_external_id UNIQUE (set_id, external_id);
ALTER TABLE ONLY public.golden_set
    ADD CONSTRAINT uq_golden_set_project_id_name UNIQUE (project_id, name);
ALTER TABLE ONLY public.label
    ADD CONSTRAINT uq_label_project_id_external_id UNIQUE (project_id, external_id);
ALTER TABLE ONLY public.project
    ADD CONSTRAINT uq_project_name UNIQUE (name);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT uq_run_project_id_external_id UNIQUE (project_id, external_id);
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT uq_sign_in_digest UNIQUE (digest);
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT uq_suggestion_run_id_model UNIQUE (run_id, model);
CREATE INDEX ix_alert_delivery_destination_id ON public.alert_delivery USING btree (destination_id);
CREATE INDEX ix_alert_delivery_due ON public.alert_delivery USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_alert_rule_due_at ON public.alert_rule USING btree (due_at);
CREATE INDEX ix_draw_leased ON public.draw USING btree (expires_at) WHERE ((state)::text = 'leased'::text);
CREATE INDEX ix_draw_reviewer ON public.draw USING btree (project_id, reviewer, state);
CREATE INDEX ix_draw_run_id ON public.draw USING btree (run_id);
CREATE INDEX ix_draw_skipped ON public.draw USING btree (reviewer) WHERE ((state)::text = 'skipped'::text);
CREATE INDEX ix_finding_kind ON public.finding USING btree (project_id, kind);
CREATE INDEX ix_frozen_pairing_item_id ON public.frozen_pairing USING btree (item_id);
CREATE INDEX ix_gate_call_project_id ON public.gate_call USING btree (project_id);
CREATE INDEX ix_golden_item_external_id ON public.golden_item USING btree (external_id);
CREATE INDEX ix_golden_version_item_id ON public.golden_version USING btree (item_id);
CREATE INDEX ix_golden_version_question_key ON public.golden_version USING btree (question_key);
CREATE INDEX ix_job_due_at ON public.job USING btree (due_at);
CREATE INDEX ix_label_batch ON public.label USING btree (batch);
CREATE INDEX ix_label_draw_id ON public.label USING btree (draw_id);
CREATE INDEX ix_label_run_id ON public.label USING btree (run_id);
CREATE INDEX ix_label_unsure ON public.label USING btree (reviewer, run_id) WHERE ((verdict)::text = 'unsure'::text);
CREATE INDEX ix_run_check_failed ON public.run USING btree (project_id) WHERE check_failed;
CREATE INDEX ix_run_confident ON public.run USING btree (project_id, started_at) WHERE (confidence IS NOT NULL);
CREATE INDEX ix_run_conversation ON public.run USING btree (conversation_id, project_id) WHERE (conversation_id IS NOT NULL);
CREATE INDEX ix_run_disputed ON public.run USING btree (project_id) WHERE disputed;
CREATE INDEX ix_run_golden_item ON public.run USING btree (golden_item_id) WHERE (golden_item_id IS NOT NULL);
CREATE INDEX ix_run_golden_ref ON public.run USING btree (golden_ref, project_id) WHERE (golden_ref IS NOT NULL);
CREATE INDEX ix_run_linked_item ON public.run USING btree (linked_item_id) WHERE (linked_item_id IS NOT NULL);
CREATE INDEX ix_run_lot ON public.run USING btree (project_id, outcome, verdict, started_at, id) WHERE (((id * '2654435761'::bigint) & '4294967295'::bigint) < 67108864);
CREATE INDEX ix_run_matched ON public.run USING btree (project_id, started_at) WHERE (golden_item_id IS NOT NULL);
CREATE INDEX ix_run_question ON public.run USING btree (project_id, question_key);
CREATE INDEX ix_run_retry_of ON public.run USING btree (retry_of, project_id) WHERE (retry_of IS NOT NULL);
CREATE INDEX ix_run_search_terms ON public.run_search USING gin (terms);
CREATE INDEX ix_run_standing ON public.run USING btree (project_id, outcome, verdict, started_at, id);
CREATE INDEX ix_run_tag_tag ON public.run_tag USING btree (tag);
CREATE INDEX ix_run_task ON public.run USING btree (task_id, project_id, started_at) WHERE (task_id IS NOT NULL);
CREATE INDEX ix_run_time ON public.run USING btree (project_id, started_at, id);
CREATE INDEX ix_run_unchecked ON public.run USING btree (project_id, id) WHERE (NOT checked);
CREATE INDEX ix_second_review_sealed ON public.second_review USING btree (run_id) WHERE sealed;
CREATE INDEX ix_sign_in_account_id ON public.sign_in USING btree (account_id);
CREATE INDEX ix_span_conversation ON public.span USING btree (conversation_id, project_id) WHERE (conversation_id IS NOT NULL);
CREATE INDEX ix_span_run_id ON public.span USING btree (run_id);
CREATE INDEX ix_span_user ON public.span USING btree (user_id, project_id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_suggestion_digest ON public.suggestion USING btree (project_id, digest);
CREATE INDEX ix_suggestion_waiting ON public.suggestion USING btree (model, subject, run_id) WHERE (due_at IS NOT NULL);
ALTER TABLE ONLY public.alert_delivery
    ADD CONSTRAINT fk_alert_delivery_destination_id FOREIGN KEY (destination_id) REFERENCES public.alert_destination(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alert_destination
    ADD CONSTRAINT fk_alert_destination_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alert_rule
    ADD CONSTRAINT fk_alert_rule_destination_id FOREIGN KEY (destination_id) REFERENCES public.alert_destination(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alert_rule
    ADD CONSTRAINT fk_alert_rule_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.alert_state
    ADD CONSTRAINT fk_alert_state_rule_id FOREIGN KEY (rule_id) REFERENCES public.alert_rule(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.api_key
    ADD CONSTRAINT fk_api_key_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.draw
    ADD CONSTRAINT fk_draw_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.draw
    ADD CONSTRAINT fk_draw_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.finding
    ADD CONSTRAINT fk_finding_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.finding
    ADD CONSTRAINT fk_finding_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.frozen_pairing
    ADD CONSTRAINT fk_frozen_pairing_item_id FOREIGN KEY (item_id) REFERENCES public.golden_item(id);
ALTER TABLE ONLY public.frozen_pairing
    ADD CONSTRAINT fk_frozen_pairing_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.gate_call
    ADD CONSTRAINT fk_gate_call_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.gate_call
    ADD CONSTRAINT fk_gate_call_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.gate_result
    ADD CONSTRAINT fk_gate_result_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.golden_item
    ADD CONSTRAINT fk_golden_item_set_id FOREIGN KEY (set_id) REFERENCES public.golden_set(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.golden_set
    ADD CONSTRAINT fk_golden_set_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.golden_version
    ADD CONSTRAINT fk_golden_version_item_id FOREIGN KEY (item_id) REFERENCES public.golden_item(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.job
    ADD CONSTRAINT fk_job_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.join_link
    ADD CONSTRAINT fk_join_link_account_id FOREIGN KEY (account_id) REFERENCES public.account(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.judge_bookmark
    ADD CONSTRAINT fk_judge_bookmark_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.label
    ADD CONSTRAINT fk_label_draw_id FOREIGN KEY (draw_id) REFERENCES public.draw(id);
ALTER TABLE ONLY public.label
    ADD CONSTRAINT fk_label_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.label
    ADD CONSTRAINT fk_label_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.membership
    ADD CONSTRAINT fk_membership_account_id FOREIGN KEY (account_id) REFERENCES public.account(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.membership
    ADD CONSTRAINT fk_membership_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.result
    ADD CONSTRAINT fk_result_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.retraction
    ADD CONSTRAINT fk_retraction_label_id FOREIGN KEY (label_id) REFERENCES public.label(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.rollup
    ADD CONSTRAINT fk_rollup_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_body
    ADD CONSTRAINT fk_run_body_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_golden_item_id FOREIGN KEY (golden_item_id) REFERENCES public.golden_item(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_linked_item_id FOREIGN KEY (linked_item_id) REFERENCES public.golden_item(id);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT fk_run_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.run_tag
    ADD CONSTRAINT fk_run_tag_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.second_review
    ADD CONSTRAINT fk_second_review_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT fk_sign_in_account_id FOREIGN KEY (account_id) REFERENCES public.account(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.span
    ADD CONSTRAINT fk_span_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.span
    ADD CONSTRAINT fk_span_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.subtotal
    ADD CONSTRAINT fk_subtotal_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT fk_suggestion_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT fk_suggestion_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
