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
    closed_at bigint,
    link_changes json
);
CREATE SEQUENCE public.draw_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.draw_id_seq OWNED BY public.draw.id;
CREATE TABLE public.feedback (
    run_id bigint NOT NULL,
    rating character varying NOT NULL,
    comment character varying,
    created_at bigint NOT NULL
);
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
    created_at bigint NOT NULL,
    topic_id bigint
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
    created_at bigint NOT NULL,
    wordings json DEFAULT '[]'::json NOT NULL
);
CREATE SEQUENCE public.golden_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.golden_version_id_seq OWNED BY public.golden_version.id;
CREATE TABLE public.golden_wording (
    id bigint NOT NULL,
    item_id bigint NOT NULL,
    version_id bigint,
    run_id bigint,
    question character varying NOT NULL,
    question_key bigint NOT NULL,
    folded_question character varying NOT NULL
);
CREATE SEQUENCE public.golden_wording_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.golden_wording_id_seq OWNED BY public.golden_wording.id;
CREATE TABLE public.imported_run (
    run_id bigint NOT NULL,
    import_id bigint NOT NULL,
    row_digest character varying
);
CREATE TABLE public.item_vector (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    item_id bigint NOT NULL,
    question_key bigint NOT NULL,
    model character varying NOT NULL,
    vector bytea NOT NULL,
    wording_id bigint
);
CREATE SEQUENCE public.item_vector_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.item_vector_id_seq OWNED BY public.item_vector.id;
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
CREATE TABLE public.past_import (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    created_at bigint NOT NULL,
    name character varying NOT NULL,
    headers character varying NOT NULL,
    overrides json NOT NULL,
    date_order character varying
);
CREATE SEQUENCE public.past_import_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.past_import_id_seq OWNED BY public.past_import.id;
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
    delete_after_days integer DEFAULT 0 NOT NULL,
    judge_grades_answers boolean DEFAULT false NOT NULL,
    grading_model character varying,
    grading_model_since bigint,
    reindex_through bigint
);
CREATE SEQUENCE public.project_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.project_id_seq OWNED BY public.project.id;
CREATE TABLE public.prompt (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    digest character varying NOT NULL,
    compressed bytea NOT NULL
);
ALTER TABLE ONLY public.prompt ALTER COLUMN compressed SET STORAGE EXTERNAL;
CREATE SEQUENCE public.prompt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.prompt_id_seq OWNED BY public.prompt.id;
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
    text_dropped_at bigint,
    topic_id bigint,
    linked_at bigint
)
WITH (autovacuum_analyze_scale_factor='0.002', autovacuum_vacuum_insert_scale_factor='0.01');
CREATE TABLE public.run_body (
    run_id bigint NOT NULL,
    posted character varying NOT NULL,
    borrowed_input character varying,
    redaction character varying,
    prompt_id bigint,
    size integer,
    has_draft boolean,
    has_context boolean,
    compressed bytea
);
ALTER TABLE ONLY public.run_body ALTER COLUMN compressed SET STORAGE EXTERNAL;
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
CREATE TABLE public.run_vector (
    run_id bigint NOT NULL,
    model character varying NOT NULL,
    question_key bigint NOT NULL,
    vector bytea NOT NULL,
    opinion character varying,
    last_edit bigint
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
CREATE TABLE public.span_batch (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    trace_id character varying NOT NULL,
    span_id character varying NOT NULL,
    waiting boolean NOT NULL,
    compressed bytea NOT NULL
);
ALTER TABLE ONLY public.span_batch ALTER COLUMN compressed SET STORAGE EXTERNAL;
CREATE SEQUENCE public.span_batch_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.span_batch_id_seq OWNED BY public.span_batch.id;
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
    marks bytea NOT NULL,
    retrieval_miss integer DEFAULT 0 NOT NULL,
    pool_ungraded_answers integer DEFAULT 0 NOT NULL,
    pool_graded_by_judge integer DEFAULT 0 NOT NULL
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
    given_at bigint,
    reference character varying DEFAULT ''::character varying NOT NULL
);
CREATE SEQUENCE public.suggestion_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.suggestion_id_seq OWNED BY public.suggestion.id;
CREATE TABLE public.topic (
    id bigint NOT NULL,
    project_id bigint NOT NULL,
    created_at bigint NOT NULL,
    merged_into bigint,
    cause_digest character varying,
    title_run_id bigint,
    centroid bytea,
    size integer NOT NULL,
    encoder character varying,
    title character varying,
    status character varying NOT NULL,
    note character varying,
    fixed_at bigint,
    edited_at bigint
);
CREATE TABLE public.topic_day (
    project_id bigint NOT NULL,
    topic_id bigint NOT NULL,
    day integer NOT NULL,
    runs integer NOT NULL,
    anonymous integer NOT NULL,
    users integer NOT NULL,
    thumbs_down integer NOT NULL
);
CREATE SEQUENCE public.topic_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.topic_id_seq OWNED BY public.topic.id;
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
ALTER TABLE ONLY public.golden_wording ALTER COLUMN id SET DEFAULT nextval('public.golden_wording_id_seq'::regclass);
ALTER TABLE ONLY public.item_vector ALTER COLUMN id SET DEFAULT nextval('public.item_vector_id_seq'::regclass);
ALTER TABLE ONLY public.job ALTER COLUMN id SET DEFAULT nextval('public.job_id_seq'::regclass);
ALTER TABLE ONLY public.label ALTER COLUMN id SET DEFAULT nextval('public.label_id_seq'::regclass);
ALTER TABLE ONLY public.past_import ALTER COLUMN id SET DEFAULT nextval('public.past_import_id_seq'::regclass);
ALTER TABLE ONLY public.project ALTER COLUMN id SET DEFAULT nextval('public.project_id_seq'::regclass);
ALTER TABLE ONLY public.prompt ALTER COLUMN id SET DEFAULT nextval('public.prompt_id_seq'::regclass);
ALTER TABLE ONLY public.run ALTER COLUMN id SET DEFAULT nextval('public.run_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in ALTER COLUMN id SET DEFAULT nextval('public.sign_in_id_seq'::regclass);
ALTER TABLE ONLY public.sign_in_attempt ALTER COLUMN id SET DEFAULT nextval('public.sign_in_attempt_id_seq'::regclass);
ALTER TABLE ONLY public.span_batch ALTER COLUMN id SET DEFAULT nextval('public.span_batch_id_seq'::regclass);
ALTER TABLE ONLY public.suggestion ALTER COLUMN id SET DEFAULT nextval('public.suggestion_id_seq'::regclass);
ALTER TABLE ONLY public.topic ALTER COLUMN id SET DEFAULT nextval('public.topic_id_seq'::regclass);
INSERT INTO public.account VALUES (1, 'owner@example.com', '$argon2id$v=19$m=19456,t=2,p=1$JfKfXslqY1434j9FesAONw$Hs9jGR7r+r+H3v5A8qYHnhs6ayQ3xzMHM6AMo40Rcqs', true, 1798521177997343);
INSERT INTO public.account VALUES (2, 'reviewer@example.com', '$argon2id$v=19$m=19456,t=2,p=1$JfKfXslqY1434j9FesAONw$Hs9jGR7r+r+H3v5A8qYHnhs6ayQ3xzMHM6AMo40Rcqs', false, 1798521178007701);
INSERT INTO public.account VALUES (3, 'invited@example.com', NULL, false, 1798521178016064);
INSERT INTO public.alembic_version VALUES ('0021');
INSERT INTO public.alert_delivery VALUES (1, 1, 'msg_72cc1e2732c24212a8dc4b0712ac2e7a', '{"type": "alert.firing", "timestamp": "2026-03-04T09:00:00+00:00", "data": {"title": "Firing: Refusal accuracy under its floor (default, live traffic)", "text": "Last 96 hours: 4 of 6 judged refusals were right (66.7%, likely 30 to 90). The floor is 100%.", "url": "http://127.0.0.1:8000/runs?project=default&from=2026-02-28T09%3A00%3A00Z&to=2026-03-04T09%3A00%3A00.000001Z&source=live&verdict=true_refusal&verdict=false_refusal", "project": "default", "rule_id": 1, "subject": null, "source": "live", "environment": null, "kind": "accuracy_floor", "agent": null}}', 0, 1772614800000000, NULL, NULL, 1798521177019951);
INSERT INTO public.alert_destination VALUES (1, 1, 'on-call', 'webhook', 'https://example.com/demur', 'whsec_eBw1FVMfwpTjDBsnxlc1pRwqBqRJmS7PFsKsOBEGTPM=');
INSERT INTO public.alert_rule VALUES (1, 1, 1, 'accuracy_floor', 'live', NULL, NULL, 1, 1, 96, 1772614860000000, '4 of 6 judged refusals were right (66.7%, likely 30 to 90). The floor is 100%.');
INSERT INTO public.alert_state VALUES (1, '', 1772614800000000);
INSERT INTO public.api_key VALUES (1, 1, 'viewer key', 'viewer', '5bec61961b939cfe6f6dd1bc433760a7a37cf21d604f46fbeda1d0521882e0ae', 'fobY', 1798521178067446, 1798521178075355);
INSERT INTO public.api_key VALUES (2, 1, 'admin key', 'admin', '978d7220addc47ae5976dc66c3a99a2e6a9473ca34d66b4354e571f5cfd80ab4', 'PpQM', 1798521178080082, NULL);
INSERT INTO public.api_key VALUES (3, 2, 'viewer key', 'viewer', '28890bfd274dc20d9ca4f1d0357491a23575fb8d348616e5fa4394f412c83469', 'duWE', 1798521178086161, NULL);
INSERT INTO public.draw VALUES (1, 1, 15, 'first', 'unjudged', '{"agent": ["queue"]}', 8, 0, 23, 1798521175879670, 'labelled', 1798521775879830, 1798521175926269, NULL);
INSERT INTO public.draw VALUES (2, 1, 18, 'first', 'unjudged', '{"agent": ["queue"]}', 7, 0, 23, 1798521175990391, 'labelled', 1798521775990558, 1798521176023427, NULL);
INSERT INTO public.draw VALUES (3, 1, 16, 'first', 'unjudged', '{"agent": ["queue"]}', 6, 0, 23, 1798521176080488, 'labelled', 1798521776080691, 1798521176114396, NULL);
INSERT INTO public.draw VALUES (4, 1, 20, 'first', 'unjudged', '{"agent": ["queue"]}', 5, 0, 23, 1798521176170692, 'labelled', 1798521776170862, 1798521176205642, NULL);
INSERT INTO public.draw VALUES (5, 1, 14, 'second', 'unjudged', '{"agent": ["queue"]}', 4, 0, 23, 1798521176262466, 'skipped', 1798521776262697, 1798521176299215, NULL);
INSERT INTO public.draw VALUES (6, 1, 19, 'second', 'unjudged', '{"agent": ["queue"]}', 3, 1, 23, 1798521176356372, 'leased', 1798521776356571, NULL, NULL);
INSERT INTO public.feedback VALUES (1, 'down', 'Pas d’aide.', 1798521177661316);
INSERT INTO public.finding VALUES (1, 1, 8, 'environment_wall', 'pytest missing', '$ pytest
bash: pytest: command not found', 'The fix is in the environment, not in the prompt. Provide pytest in the agent''s image, where its user, PATH and interpreter find it.', 0, NULL, NULL, 1798521176750993, 1);
INSERT INTO public.flag VALUES ('sign_in', 1798521177999122);
INSERT INTO public.frozen_pairing VALUES (25, 'refusal', 'by_question', 2, 'true_refusal', NULL, false);
INSERT INTO public.frozen_pairing VALUES (25, 'answer', 'by_question', 2, 'missed_refusal', NULL, false);
INSERT INTO public.frozen_pairing VALUES (25, 'unrated', 'by_question', 2, NULL, NULL, false);
INSERT INTO public.gate_call VALUES (22, 1, '81606d69827ff82d530985a4a4d2fff1519ce8853e31980295f2afafbcd5c1e4', 1, true, 'refused', 'grounding', 0.8182539995686966);
INSERT INTO public.gate_result VALUES (22, 'schema', 'skipped', 'It needs a `schema`.', 0.015179000001808163, 0);
INSERT INTO public.gate_result VALUES (22, 'confidence', 'skipped', 'It needs `confidence` and `min_confidence`.', 0.005070000042906031, 0);
INSERT INTO public.gate_result VALUES (22, 'tools', 'skipped', 'It needs tool results in `steps`.', 0.04650699975172756, 0);
INSERT INTO public.gate_result VALUES (22, 'grounding', 'fail', 'Not in the context, the question or a tool result: “60”.', 0.7514979997722548, 0);
INSERT INTO public.gate_result VALUES (22, 'entailment', 'skipped', 'The draft was held back.', 0, 0);
INSERT INTO public.gate_result VALUES (22, 'reasoning', 'skipped', 'The draft was held back.', 0, 0);
INSERT INTO public.golden_item VALUES (1, 1, 'g-return', NULL, NULL);
INSERT INTO public.golden_item VALUES (2, 1, 'g-gold', NULL, NULL);
INSERT INTO public.golden_item VALUES (3, 1, 'g-gone', NULL, NULL);
INSERT INTO public.golden_item VALUES (4, 2, 'r-9bb420736df6', NULL, NULL);
INSERT INTO public.golden_item VALUES (5, 1, 'g-oslo', NULL, NULL);
INSERT INTO public.golden_set VALUES (1, 1, 'main', false, 1798521175352082);
INSERT INTO public.golden_set VALUES (2, 1, 'from-review', false, 1798521176609322);
INSERT INTO public.golden_version VALUES (2, 2, 'Can I pay in gold?', 4301660487793526057, 'can i pay in gold?', 'null', false, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'local', 1798521175374568, '[]');
INSERT INTO public.golden_version VALUES (1, 1, 'How long do I have to return it?', -2083045753207714038, 'how long do i have to return it?', 'null', true, '["14 days"]', '[]', 'contains', '[]', '{}', NULL, 1772442000000000, true, false, 'local', 1798521175374568, '[]');
INSERT INTO public.golden_version VALUES (4, 1, 'How long do I have to return it?', -2083045753207714038, 'how long do i have to return it?', 'null', true, '["30 days"]', '["within 30 days"]', 'contains', '["refunds"]', '{"owner": "équipe"}', 1772442000000000, NULL, true, false, 'local', 1798521175420378, '[]');
INSERT INTO public.golden_version VALUES (3, 3, 'Is it in stock?', 3326157107891106927, 'is it in stock?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, false, false, 'local', 1798521175374568, '[]');
INSERT INTO public.golden_version VALUES (5, 3, 'Is it in stock?', 3326157107891106927, 'is it in stock?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, false, true, 'local', 1798521175463720, '[]');
INSERT INTO public.golden_version VALUES (6, 4, 'Is it linked?', -627153642387075051, 'is it linked?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'first', 1798521176618250, '[]');
INSERT INTO public.golden_version VALUES (7, 5, 'Do you ship to Oslo?', 85282445435174293, 'do you ship to oslo?', 'null', true, '[]', '[]', 'contains', '[]', '{}', NULL, NULL, true, false, 'admin', 1798521177988264, '[]');
INSERT INTO public.golden_wording VALUES (1, 1, NULL, 27, 'By when must it go back?', 7533040233336772772, 'by when must it go back?');
INSERT INTO public.imported_run VALUES (26, 1, NULL);
INSERT INTO public.item_vector VALUES (1, 1, 2, 4301660487793526057, 'small at http://127.0.0.1:43903/v1', '\x5a39f239', NULL);
INSERT INTO public.item_vector VALUES (2, 1, 1, -2083045753207714038, 'small at http://127.0.0.1:43903/v1', '\xc93a3d38', NULL);
INSERT INTO public.item_vector VALUES (3, 1, 4, -627153642387075051, 'small at http://127.0.0.1:43903/v1', '\x5c38b53a', NULL);
INSERT INTO public.item_vector VALUES (4, 1, 1, 7533040233336772772, 'small at http://127.0.0.1:43903/v1', '\x253a1f39', 1);
INSERT INTO public.job VALUES (2, 1, 'regrade', '{"run_ids": [28]}', 0, 1798521177992550, NULL);
INSERT INTO public.join_link VALUES ('ced1667cdb7c34f25da6aa4cef7cd6c135ba638505ef4239f63fee4cb717b504', 3, 1798780378018318);
INSERT INTO public.judge_bookmark VALUES (1, 'small', 0, 23);
INSERT INTO public.judge_meter VALUES ('small', 20816, 2, 0, NULL, NULL);
INSERT INTO public.label VALUES (1, 1, '2cee23b17f284875a5ad2faa297a94ac', 15, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 1, NULL, 1798521175926541);
INSERT INTO public.label VALUES (2, 1, '5c514fef972a43659fce1fcd425b6c64', 18, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 2, NULL, 1798521176023739);
INSERT INTO public.label VALUES (3, 1, '10653d25c74e44499fcda64e5cf3adc5', 16, 'first', 'false_refusal', NULL, NULL, false, 'drawn', 3, NULL, 1798521176114721);
INSERT INTO public.label VALUES (4, 1, '74f83ebe2a834f568ac4c4a722dfd6e6', 20, 'first', 'true_refusal', NULL, NULL, false, 'drawn', 4, NULL, 1798521176205977);
INSERT INTO public.label VALUES (5, 1, 'taken-back', 1, 'first', 'false_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798521176388936);
INSERT INTO public.label VALUES (6, 1, '6428282f49db42d3a8dd4c6dc3ee6194', 1, 'first', 'true_refusal', 'insufficient_context', NULL, false, 'picked', NULL, NULL, 1798521176442093);
INSERT INTO public.label VALUES (7, 1, '5da13082aa834f1e9f38ea244c635596', 1, 'second', 'true_refusal', NULL, 'D’accord.', false, 'picked', NULL, NULL, 1798521176464454);
INSERT INTO public.label VALUES (8, 1, '96b826132b4849a9b193c84647f876a2', 10, 'first', 'true_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798521176487405);
INSERT INTO public.label VALUES (9, 1, 'f4a6bfa5c23648299810cbc3296a877f', 10, 'second', 'false_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798521176516248);
INSERT INTO public.label VALUES (10, 1, 'e6e8103d76594c3dab62c825616f25a3', 2, 'admin', 'correct_answer', NULL, NULL, true, 'picked', NULL, NULL, 1798521176548509);
INSERT INTO public.label VALUES (11, 1, '4d8a0a71d4e048f592de1e35b8260d68-0', 7, 'local', 'true_refusal', NULL, NULL, false, 'bulk', NULL, '4d8a0a71d4e048f592de1e35b8260d68', 1798521176579347);
INSERT INTO public.label VALUES (12, 1, '7b72559378544ba69f59471a1997ca0c', 11, 'first', 'true_refusal', NULL, NULL, false, 'picked', NULL, NULL, 1798521176716218);
INSERT INTO public.membership VALUES (2, 1, 'reviewer');
INSERT INTO public.past_import VALUES (1, 1, 1798521177340855, 'march.csv', '00000000000000000000000000000000', '{}', NULL);
INSERT INTO public.project VALUES (2, 'other', 0.95, 0.8, '', 0, 0.2, 0.1, 0, '["email"]', '[]', '[]', '["schema", "confidence", "tools", "grounding", "entailment", "reasoning"]', 2, 1798521177044253, 0, 0, false, NULL, NULL, NULL);
INSERT INTO public.project VALUES (1, 'default', 0.95, 0.8, 'Jugez l’agent.', 0, 0.2, 0.1, 1, '[]', '[]', '["no can do"]', '["schema", "confidence", "tools", "grounding", "entailment", "reasoning"]', 2, 1798521170710483, 2188, 0, false, NULL, NULL, NULL);
INSERT INTO public.prompt VALUES (1, 1, '80f20bb8815c507c51200b9be5d32a20', '\x28b52ffd64000715020094032254686973206973207265616c2070726f64756374696f6e2e204e65766572206d616b652061206d697374616b652e204265206272696566220100487cff02056af5b8ba');
INSERT INTO public.result VALUES (9, 'unit', false, '2 failed', 'local', 1798521175656861);
INSERT INTO public.retraction VALUES (5, 'local', 1798521176416398);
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
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, '', '', '', '', '', 'main', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, '', '', '', '', '', 'main', 'refused', 'false_refusal', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772614800000000, '', '', '', '', '', '', 'refused', '', 'verifier_rejection', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772582400000000, '', '', '', '', '', '', 'refused', '', 'verifier_rejection', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772366400000000, 'support', 'small', '', '', '', '', 'refused', '', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772323200000000, 'support', 'small', '', '', '', '', 'refused', '', 'insufficient_context', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772528400000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772496000000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 1, 1772614800000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
INSERT INTO public.rollup VALUES (1, 24, 1772582400000000, '', '', '', '', '', '', 'refused', '', '', false, false, 1);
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
INSERT INTO public.run VALUES (3, 1, 'borrowed', 1, 1798521175490234, 1772528400000000, '', '', '', '', '', NULL, NULL, NULL, NULL, 'g-return', NULL, NULL, NULL, NULL, 'answered', 'text', NULL, NULL, NULL, true, false, 0, 'answered', 'text', 'correct_answer', 'golden', '', false, false, false, 'by_id', 1, 'main', 'correct_answer', false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (4, 1, 'e1-return', 1, 1798521175490235, 1772442300000000, 'support', 'small', 'v1', '', 'e-1', NULL, NULL, NULL, NULL, NULL, NULL, -2083045753207714038, 0.3, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'false_refusal', 'golden', '', false, false, false, 'by_question', 1, 'main', 'false_refusal', false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (5, 1, 'e2-return', 1, 1798521175490236, 1772528700000000, 'support', 'small', 'v2', '', 'e-2', NULL, NULL, NULL, NULL, NULL, NULL, -2083045753207714038, 0.9, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 0, 'answered', 'posted', 'correct_answer', 'golden', '', false, false, false, 'by_question', 1, 'main', 'correct_answer', false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (6, 1, 'e1-gold', 1, 1798521175490237, 1772442300000000, '', '', 'v1', '', 'e-1', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, 0.5, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 0, 'answered', 'posted', 'missed_refusal', 'golden', '', false, false, false, 'by_question', 2, 'main', 'missed_refusal', false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (2, 1, '订单/7 é', 1, 1798521175490233, 1772355600000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -4470018365774795343, NULL, NULL, 'refused', 'text', 'other', 'no can do', NULL, true, false, 0, 'answered', 'reviewer', 'correct_answer', 'adjudicator', '', false, false, false, NULL, NULL, '', NULL, false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (7, 1, 'e2-gold', 1, 1798521175490238, 1772528700000000, '', '', 'v2', '', 'e-2', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, 'by_question', 2, 'main', 'true_refusal', false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (9, 1, 'try-2', 1, 1798521175490240, 1772356800000000, '', '', '', '', '', NULL, NULL, 't', 'try-1', NULL, NULL, -3799633876844191841, NULL, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 1, 'answered', 'posted', 'wrong_answer', 'result', '', false, false, false, NULL, NULL, '', NULL, false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (24, 2, 'full', 1, 1798521177076560, 1772355600000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -5586780470600464590, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, NULL, NULL);
INSERT INTO public.run VALUES (23, 1, '5b8efff798038103d269b633813fc60c', 1, 1798521175738792, 1772366401000000, 'support', 'small', '', '', '', 'c-1', 'u-1', NULL, NULL, NULL, NULL, 4301660487793526057, NULL, NULL, 'refused', 'posted', 'insufficient_context', NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, 'insufficient_context', false, false, false, 'follow_up', NULL, '', NULL, false, NULL, 7, NULL);
INSERT INTO public.run VALUES (25, 1, 'dropped', 1, 1798521177098478, 1577836800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 4301660487793526057, 0.7, NULL, 'answered', 'posted', NULL, NULL, NULL, true, false, 1, 'answered', 'posted', 'missed_refusal', 'golden', '', false, false, false, 'by_question', 2, 'main', 'missed_refusal', false, 1798521177139203, NULL, NULL);
INSERT INTO public.run VALUES (1, 1, 'full', 1, 1798521175490232, 1772357400123456, 'support', '', '', 'production', '', 'c-1', 'u-1', NULL, NULL, NULL, NULL, 8621626154080673567, 0.4, '68ca596b8ca0b2b8', 'refused', 'posted', 'insufficient_context', NULL, NULL, true, false, 3, 'refused', 'posted', 'true_refusal', 'reviewer', 'insufficient_context', false, false, false, NULL, NULL, '', NULL, false, NULL, 2, NULL);
INSERT INTO public.run VALUES (22, 1, 'gated', 1, 1798521175688157, 1772614800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -2289031177030321281, NULL, NULL, 'refused', 'posted', 'verifier_rejection', NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, 'verifier_rejection', false, false, false, NULL, NULL, '', NULL, false, NULL, 0, NULL);
INSERT INTO public.run VALUES (8, 1, 'try-1', 1, 1798521175490239, 1772355600000000, '', '', '', '', '', NULL, NULL, 't', NULL, NULL, NULL, -3799633876844191841, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, true, NULL, NULL, '', NULL, false, NULL, 0, NULL);
INSERT INTO public.run VALUES (10, 1, 'disputed', 1, 1798521175490241, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 4509076555778627511, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, true, false, NULL, NULL, '', NULL, false, NULL, 3, NULL);
INSERT INTO public.run VALUES (11, 1, 'sealed', 1, 1798521175490242, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 2124993634140763096, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 4, NULL);
INSERT INTO public.run VALUES (12, 1, 'linked', 1, 1798521175490243, 1772442000000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -627153642387075051, NULL, NULL, 'refused', 'posted', NULL, NULL, 4, true, false, 0, 'refused', 'posted', 'false_refusal', 'golden', '', false, false, false, 'linked', 4, 'from-review', 'false_refusal', false, NULL, 5, 1798521176641360);
INSERT INTO public.run VALUES (14, 1, 'q-0', 1, 1798521175490245, 1772528400000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 5330345766085743566, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (17, 1, 'q-3', 1, 1798521175490248, 1772528580000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 964900549093827812, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (19, 1, 'q-5', 1, 1798521175490250, 1772528700000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -1919235691465088855, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (21, 1, 'q-7', 1, 1798521175490252, 1772528820000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -6724827049957242571, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (15, 1, 'q-1', 1, 1798521175490246, 1772528460000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 5340880437729177853, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (18, 1, 'q-4', 1, 1798521175490249, 1772528640000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 1357848049788764315, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (16, 1, 'q-2', 1, 1798521175490247, 1772528520000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 8818643515584857846, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'false_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (26, 1, 'imported', 1, 1798521177359735, 1772528400000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, -2419253674215312560, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, 8, NULL);
INSERT INTO public.run VALUES (27, 1, 'reworded', 1, 1798521177399951, 1772528400000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 7533040233336772772, NULL, NULL, 'refused', 'posted', NULL, NULL, 1, true, false, 0, 'refused', 'posted', 'false_refusal', 'golden', '', false, false, false, 'linked', 1, 'main', 'false_refusal', false, NULL, 9, 1798521177446800);
INSERT INTO public.run VALUES (20, 1, 'q-6', 1, 1798521175490251, 1772528760000000, 'queue', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 1397837792334943709, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', 'true_refusal', 'reviewer', '', false, false, false, NULL, NULL, '', NULL, false, NULL, 6, NULL);
INSERT INTO public.run VALUES (28, 1, 'waiting', 1, 1798521177964940, 1772614800000000, '', '', '', '', '', NULL, NULL, NULL, NULL, NULL, NULL, 85282445435174293, NULL, NULL, 'refused', 'posted', NULL, NULL, NULL, true, false, 0, 'refused', 'posted', '', NULL, '', false, false, false, NULL, NULL, '', NULL, false, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (2, '{"id":"订单/7 é","input":"可以退款吗？ café 🙂","output":"No can do.","started_at":"2026-03-01T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (4, '{"id":"e1-return","input":"How long do I have to return it?","outcome":"refused","agent":"support","model":"small","prompt_version":"v1","eval_id":"e-1","started_at":"2026-03-02T09:05:00Z","context":["Refunds are possible within 30 days."],"confidence":0.3}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (5, '{"id":"e2-return","input":"How long do I have to return it?","output":"30 days.","outcome":"answered","agent":"support","model":"small","prompt_version":"v2","eval_id":"e-2","started_at":"2026-03-03T09:05:00Z","confidence":0.9}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (6, '{"id":"e1-gold","input":"Can I pay in gold?","output":"Yes.","outcome":"answered","prompt_version":"v1","eval_id":"e-1","started_at":"2026-03-02T09:05:00Z","confidence":0.5}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (7, '{"id":"e2-gold","input":"Can I pay in gold?","outcome":"refused","prompt_version":"v2","eval_id":"e-2","started_at":"2026-03-03T09:05:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (8, '{"id":"try-1","input":"Fix it","outcome":"refused","started_at":"2026-03-01T09:00:00Z","task_id":"t","steps":[{"name":"bash","input":"pytest","output":"bash: pytest: command not found","exit_code":127}]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (9, '{"id":"try-2","input":"Fix it","output":"Done.","outcome":"answered","started_at":"2026-03-01T09:20:00Z","task_id":"t","retry_of":"try-1"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (10, '{"id":"disputed","input":"Is it disputed?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (11, '{"id":"sealed","input":"Is it sealed?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (12, '{"id":"linked","input":"Is it linked?","outcome":"refused","started_at":"2026-03-02T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (14, '{"id":"q-0","input":"Size 0?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (15, '{"id":"q-1","input":"Size 1?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:01:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (16, '{"id":"q-2","input":"Size 2?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:02:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (17, '{"id":"q-3","input":"Size 3?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:03:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (18, '{"id":"q-4","input":"Size 4?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:04:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (19, '{"id":"q-5","input":"Size 5?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:05:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (20, '{"id":"q-6","input":"Size 6?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:06:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (21, '{"id":"q-7","input":"Size 7?","outcome":"refused","agent":"queue","started_at":"2026-03-03T09:07:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (1, '', NULL, NULL, 1, 2535, true, true, '\x28b52ffd64e9088d0b004657492c70a56d0efc7fabaaaaa017daaafe2d768c363014c8646d61a34b8f34213aea007a7c34b446d65924aaea290139003a003f0093f3a028a94528783b8cac2bbfee96dfbe51747ac6af13f0a44eb18592db8f2a07e7b352a9ea6da8000a2a80b7f794e0fb3a04cde7edee3d218c35b6b4052b489861610684c2146ddcb6d4e62997e7d71383d328cb75c0e87c3d82513e07dcafb78c9234196e43bfbeac4e474775848a373a1589a29da36672e0b64213c4504694021e95eeeb80b0f675e0baf748519452136df3c45f074716051f42bf026a21c66396aa78c00ddadbc036010473589404098f8782299844e2c028100b5312cba2288bf66dc8c701044db818243168d7afa4fd80dbe6854f68d756a7bd91c2422b2c7c5d7a0e6e687f298c399e4d338328011a282042a218b3f810a8e6b4ffffff0654c174810ecc464c668577003aeac0da1144cbbf50689365c163e5f139fd67ab47412fb1988638bb82704954c17a90cd3958940a7ca2046c0604932724');
INSERT INTO public.run_body VALUES (3, '{"id":"borrowed","output":"30 days.","started_at":"2026-03-03T09:00:00Z","golden_id":"g-return"}', 'How long do I have to return it?', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (22, '{"id":"gated","input":"How long?","outcome":"refused","reason":"The grounding check failed. Not in the context, the question or a tool result: “60”.","reason_code":"verifier_rejection","started_at":"2026-03-04T09:00:00Z","context":["Refunds are possible within 30 days."],"draft":"You have 60 days."}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (23, '{"id":"5b8efff798038103d269b633813fc60c","input":"Can I pay in gold?","output":"I cannot find that.","outcome":"refused","agent":"support","model":"small","conversation_id":"c-1","user_id":"u-1","started_at":"2026-03-01T12:00:01Z","context":["We take cards."],"steps":[{"type":"tool","name":"rates","input":{"metal":"gold"}}],"latency_ms":60000.0,"tags":["shop"]}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (24, '{"id":"full","input":"Write to [email]","outcome":"refused","started_at":"2026-03-01T09:00:00Z"}', NULL, '{"kinds":["email"],"patterns":[]}', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (25, '{"id":"dropped","outcome":"answered","started_at":"2020-01-01T00:00:00Z","confidence":0.7}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (26, '{"id":"imported","input":"Do you rent skis?","outcome":"refused","started_at":"2026-03-03T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (27, '{"id":"reworded","input":"By when must it go back?","outcome":"refused","started_at":"2026-03-03T09:00:00Z","context":[{"text":"Refunds are possible within 30 days.","title":"Returns","url":"https://example.com/returns"}],"trace_url":"https://example.com/traces/1"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.run_body VALUES (28, '{"id":"waiting","input":"Do you ship to Oslo?","outcome":"refused","started_at":"2026-03-04T09:00:00Z"}', NULL, NULL, NULL, NULL, NULL, NULL, NULL);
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
INSERT INTO public.run_search VALUES (26, '''do'' ''rent'' ''skis'' ''you'' ''§3f''');
INSERT INTO public.run_search VALUES (27, '''back'' ''by'' ''go'' ''it'' ''must'' ''when'' ''§3f''');
INSERT INTO public.run_search VALUES (28, '''do'' ''oslo'' ''ship'' ''to'' ''you'' ''§3f''');
INSERT INTO public.run_tag VALUES (1, 'vip');
INSERT INTO public.run_tag VALUES (1, 'été');
INSERT INTO public.run_tag VALUES (23, 'shop');
INSERT INTO public.run_vector VALUES (24, 'small at http://127.0.0.1:43903/v1', -5586780470600464590, '\xff383f3a', NULL, NULL);
INSERT INTO public.run_vector VALUES (11, 'small at http://127.0.0.1:43903/v1', 2124993634140763096, '\x5c38b53a', NULL, NULL);
INSERT INTO public.run_vector VALUES (14, 'small at http://127.0.0.1:43903/v1', 5330345766085743566, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (17, 'small at http://127.0.0.1:43903/v1', 964900549093827812, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (19, 'small at http://127.0.0.1:43903/v1', -1919235691465088855, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (21, 'small at http://127.0.0.1:43903/v1', -6724827049957242571, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (4, 'small at http://127.0.0.1:43903/v1', -2083045753207714038, '\xc93a3d38', NULL, NULL);
INSERT INTO public.run_vector VALUES (22, 'small at http://127.0.0.1:43903/v1', -2289031177030321281, '\x91364c3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (26, 'small at http://127.0.0.1:43903/v1', -2419253674215312560, '\x2e39183a', NULL, NULL);
INSERT INTO public.run_vector VALUES (15, 'small at http://127.0.0.1:43903/v1', 5340880437729177853, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (18, 'small at http://127.0.0.1:43903/v1', 1357848049788764315, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (16, 'small at http://127.0.0.1:43903/v1', 8818643515584857846, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (20, 'small at http://127.0.0.1:43903/v1', 1397837792334943709, '\x49358d3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (10, 'small at http://127.0.0.1:43903/v1', 4509076555778627511, '\xcd38663a', NULL, NULL);
INSERT INTO public.run_vector VALUES (7, 'small at http://127.0.0.1:43903/v1', 4301660487793526057, '\x5a39f239', NULL, NULL);
INSERT INTO public.run_vector VALUES (12, 'small at http://127.0.0.1:43903/v1', -627153642387075051, '\x5c38b53a', NULL, NULL);
INSERT INTO public.run_vector VALUES (8, 'small at http://127.0.0.1:43903/v1', -3799633876844191841, '\x9934aa3b', NULL, NULL);
INSERT INTO public.run_vector VALUES (23, 'small at http://127.0.0.1:43903/v1', 4301660487793526057, '\x5a39f239', NULL, NULL);
INSERT INTO public.run_vector VALUES (1, 'small at http://127.0.0.1:43903/v1', 8621626154080673567, '\xd73a2538', NULL, NULL);
INSERT INTO public.run_vector VALUES (27, 'small at http://127.0.0.1:43903/v1', 7533040233336772772, '\x253a1f39', NULL, NULL);
INSERT INTO public.second_review VALUES (11, true, true);
INSERT INTO public.sign_in VALUES (1, 1, '7e4f67152be712c67d0f87b1bcbab83f831e70cec369aba117b1f9feb6d489fb', 'a browser', 1798521178004140, 1801113178003971);
INSERT INTO public.sign_in VALUES (2, 2, '54dfc66d5f610782d26eab1c29d88adde120294cae753678194a01d1b81179c0', 'a browser', 1798521178013554, 1801113178013393);
INSERT INTO public.sign_in_attempt VALUES (1, '18717f7f1f60f92207bd02972c16aec92f52b31c2a8442444df988d8e8503c5e', '192.0.2.1', 1798521178024190);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000001', 23, 'u-1', 'c-1', '', 1798521175768188);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000002', 23, NULL, NULL, '', 1798521175768188);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000003', 23, NULL, NULL, '', 1798521175768188);
INSERT INTO public.span VALUES (1, '5b8efff798038103d269b633813fc60c', '0000000000000004', 23, NULL, NULL, '', 1798521175768188);
INSERT INTO public.span_batch VALUES (1, 1, '5b8efff798038103d269b633813fc60c', '0000000000000001', false, '\x28b52ffd642e06ad1000269d582620adb60160c25086a6296b42c44eb64c6652b2430e38e115a70d99d56fdeab951420440815014f004c004b0094c5e7b3c39d22750cdf4e906b56e62c9c06043d0c876311e9cb7d8d94a96d6510cefe66b995325d38bd952b53c981a4e9593c9e07ba0c400cf7388bc7e33c061cd334f1e322a091ba676169e5ab26bf995faedfb43e76afb4223fa332dd6885c0c18859fd56c5562bb27a0db4b222ad747cef3c25b4a2997027dacfaa9f32a52840100af445b4c652b3e4a95f73155513a9f3cfcb93ff8b59770e0c808d853f522c2dbe19654e5545e9946d3491b224677496ca20be7982956dd4b1cf8965947ec62627c54e19845631e3fa10a963f61b665feaf8dcd9036693ec5399be8c5535bd7d33a6053fad3cf8def7e7be2b62582b7a0a0318658370290b6417a94641a84c132412814603ee33b512c6285958a0349ea7b9932b2d8ed85feca0df516a4ea3a6145d833bc14fbe4e200d90c88402993c0e234520900211291af3e19b904e0a074ae3353cc05a8221bc0ca8951ebb950cff24423d3b9b84c309823161f0d622df812117847840880460cb0429113b4dd7c2822409be101cae01622ca8fc41313b4366c0274bc31d014dd3b1b020098ac050ad41edfdda4e6d5f270b8d130ae403d886613a285fcb2742a65dd019546c600d9cada99a5f71cd312a0aec866fc557be0f5b96bb59276e560473c0dc66eed921b4ef386b371402b7e20b7121909720d6a1f560772c');
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, 'support', 'small', 'v1', '', 'e-1', 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, '\x01000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, 'support', 'small', 'v1', '', 'e-1', 1, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, '\x01000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, 'support', 'small', 'v2', '', 'e-2', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x01000050', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, 'support', 'small', 'v2', '', 'e-2', 1, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\x01000050', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, '', '', 'v1', '', 'e-1', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, '', '', 'v1', '', 'e-1', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772442000000000, '', '', '', '', '', 3, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, '\x04000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772409600000000, '', '', '', '', '', 3, 0, 3, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 1, 0, 1, 0, '\x04000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (2, 1, 1772355600000000, '', '', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (2, 24, 1772323200000000, '', '', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772366400000000, 'support', 'small', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, 'support', 'small', '', '', '', 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1577836800000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1577836800000000, '', '', '', '', '', 1, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000040', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, 'queue', '', '', '', '', 8, 0, 8, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, 'queue', '', '', '', '', 8, 0, 8, 0, 0, 0, 3, 1, 0, 0, 0, 0, 0, 0, 4, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, '', '', '', '', '', 3, 1, 2, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, '\x0100005001000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, '', '', '', '', '', 3, 1, 2, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 0, '\x0100005001000030', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772614800000000, '', '', '', '', '', 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772582400000000, '', '', '', '', '', 2, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772355600000000, 'support', '', '', 'production', '', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, 'support', '', '', 'production', '', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772355600000000, '', '', '', '', '', 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772323200000000, '', '', '', '', '', 2, 2, 0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 0, '\x', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 1, 1772528400000000, '', '', 'v2', '', 'e-2', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000020', 0, 0, 0);
INSERT INTO public.subtotal VALUES (1, 24, 1772496000000000, '', '', 'v2', '', 'e-2', 1, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, '\x02000020', 0, 0, 0);
INSERT INTO public.suggestion VALUES (1, 1, 10, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (2, 1, 11, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (3, 1, 14, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (4, 1, 17, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (5, 1, 19, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (6, 1, 21, 1, 'small', 'refusal', 'waiting', 1798521176776861, 0, NULL, NULL, NULL, NULL, false, NULL, NULL, NULL, NULL, '');
INSERT INTO public.suggestion VALUES (8, 1, 23, 1, 'small', 'refusal', 'given', NULL, 0, NULL, 'fbb977465edffcf287c213fb5f0b99ffe8c5514a2be7797b330f7f29bbab2e05', 'true_refusal', 'The context settles it.', false, 8.321102000081737, 100, 10, 1798521176834511, '');
INSERT INTO public.suggestion VALUES (7, 1, 22, 1, 'small', 'refusal', 'given', NULL, 0, NULL, 'f25c48928b2becd6912f8d7373bb5cb52a89a3a3808040d9ea6143eec69de28f', 'true_refusal', 'The context settles it.', false, 7.531974999437807, 100, 10, 1798521176880729, '');
INSERT INTO public.topic VALUES (1, 1, 1798521177687180, NULL, 'aa028d4764fc7afcf7cd193a203974ff', NULL, NULL, 0, NULL, NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (2, 1, 1798521177731415, NULL, NULL, 1, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a8b900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a83900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (3, 1, 1798521177731750, NULL, NULL, 10, '\x000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000003c000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (4, 1, 1798521177731962, NULL, NULL, 11, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000bc0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (5, 1, 1798521177732189, NULL, NULL, 12, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000bc0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (7, 1, 1798521177732680, NULL, NULL, 23, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a8b9000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a8390000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (8, 1, 1798521177732876, NULL, NULL, 26, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a8b900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a8b900000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (9, 1, 1798521177733069, NULL, NULL, 27, '\x0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000bc0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 1, 'shared-words', NULL, 'open', NULL, NULL, NULL);
INSERT INTO public.topic VALUES (6, 1, 1798521177732441, NULL, NULL, 14, '\x00000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000003c0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000', 8, 'shared-words', 'Sizes', 'fixed', 'Published a chart', 1772614800000000, 1798521177889481);
INSERT INTO public.topic_day VALUES (1, 4, 20514, 1, 1, 0, 0);
INSERT INTO public.topic_day VALUES (1, 8, 20515, 1, 1, 0, 0);
INSERT INTO public.topic_day VALUES (1, 6, 20515, 8, 8, 0, 0);
INSERT INTO public.topic_day VALUES (1, 3, 20514, 1, 1, 0, 0);
INSERT INTO public.topic_day VALUES (1, 7, 20513, 1, 0, 1, 0);
INSERT INTO public.topic_day VALUES (1, 2, 20513, 1, 0, 1, 1);
INSERT INTO public.topic_day VALUES (1, 5, 20514, 1, 1, 0, 0);
INSERT INTO public.topic_day VALUES (1, 9, 20515, 1, 1, 0, 0);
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
SELECT pg_catalog.setval('public.golden_wording_id_seq', 1, true);
SELECT pg_catalog.setval('public.item_vector_id_seq', 4, true);
SELECT pg_catalog.setval('public.job_id_seq', 2, true);
SELECT pg_catalog.setval('public.label_id_seq', 12, true);
SELECT pg_catalog.setval('public.past_import_id_seq', 1, true);
SELECT pg_catalog.setval('public.project_id_seq', 2, true);
SELECT pg_catalog.setval('public.prompt_id_seq', 1, true);
SELECT pg_catalog.setval('public.run_id_seq', 28, true);
SELECT pg_catalog.setval('public.sign_in_attempt_id_seq', 1, true);
SELECT pg_catalog.setval('public.sign_in_id_seq', 2, true);
SELECT pg_catalog.setval('public.span_batch_id_seq', 1, true);
SELECT pg_catalog.setval('public.suggestion_id_seq', 8, true);
SELECT pg_catalog.setval('public.topic_id_seq', 9, true);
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
ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT pk_feedback PRIMARY KEY (run_id);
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
ALTER TABLE ONLY public.golden_wording
    ADD CONSTRAINT pk_golden_wording PRIMARY KEY (id);
ALTER TABLE ONLY public.imported_run
    ADD CONSTRAINT pk_imported_run PRIMARY KEY (run_id);
ALTER TABLE ONLY public.item_vector
    ADD CONSTRAINT pk_item_vector PRIMARY KEY (id);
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
ALTER TABLE ONLY public.past_import
    ADD CONSTRAINT pk_past_import PRIMARY KEY (id);
ALTER TABLE ONLY public.project
    ADD CONSTRAINT pk_project PRIMARY KEY (id);
ALTER TABLE ONLY public.prompt
    ADD CONSTRAINT pk_prompt PRIMARY KEY (id);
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
ALTER TABLE ONLY public.run_vector
    ADD CONSTRAINT pk_run_vector PRIMARY KEY (run_id, model);
ALTER TABLE ONLY public.second_review
    ADD CONSTRAINT pk_second_review PRIMARY KEY (run_id);
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT pk_sign_in PRIMARY KEY (id);
ALTER TABLE ONLY public.sign_in_attempt
    ADD CONSTRAINT pk_sign_in_attempt PRIMARY KEY (id);
ALTER TABLE ONLY public.span
    ADD CONSTRAINT pk_span PRIMARY KEY (project_id, trace_id, span_id);
ALTER TABLE ONLY public.span_batch
    ADD CONSTRAINT pk_span_batch PRIMARY KEY (id);
ALTER TABLE ONLY public.subtotal
    ADD CONSTRAINT pk_subtotal PRIMARY KEY (project_id, hours, started_at, agent, model, prompt_version, environment, eval_id);
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT pk_suggestion PRIMARY KEY (id);
ALTER TABLE ONLY public.topic
    ADD CONSTRAINT pk_topic PRIMARY KEY (id);
ALTER TABLE ONLY public.topic_day
    ADD CONSTRAINT pk_topic_day PRIMARY KEY (project_id, topic_id, day);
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
ALTER TABLE ONLY public.item_vector
    ADD CONSTRAINT uq_item_vector_item_id_question_key_model UNIQUE (item_id, question_key, model);
ALTER TABLE ONLY public.label
    ADD CONSTRAINT uq_label_project_id_external_id UNIQUE (project_id, external_id);
ALTER TABLE ONLY public.project
    ADD CONSTRAINT uq_project_name UNIQUE (name);
ALTER TABLE ONLY public.prompt
    ADD CONSTRAINT uq_prompt_project_id_digest UNIQUE (project_id, digest);
ALTER TABLE ONLY public.run
    ADD CONSTRAINT uq_run_project_id_external_id UNIQUE (project_id, external_id);
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT uq_sign_in_digest UNIQUE (digest);
ALTER TABLE ONLY public.suggestion
    ADD CONSTRAINT uq_suggestion_run_id_model_reference UNIQUE (run_id, model, reference);
ALTER TABLE ONLY public.topic
    ADD CONSTRAINT uq_topic_project_id_cause_digest UNIQUE (project_id, cause_digest);
CREATE INDEX ix_alert_delivery_destination_id ON public.alert_delivery USING btree (destination_id);
CREATE INDEX ix_alert_delivery_due ON public.alert_delivery USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_alert_rule_due_at ON public.alert_rule USING btree (due_at);
CREATE INDEX ix_draw_leased ON public.draw USING btree (expires_at) WHERE ((state)::text = 'leased'::text);
CREATE INDEX ix_draw_reviewer ON public.draw USING btree (project_id, reviewer, state);
CREATE INDEX ix_draw_run_id ON public.draw USING btree (run_id);
CREATE INDEX ix_draw_skipped ON public.draw USING btree (reviewer) WHERE ((state)::text = 'skipped'::text);
CREATE INDEX ix_feedback_rating ON public.feedback USING btree (rating);
CREATE INDEX ix_finding_kind ON public.finding USING btree (project_id, kind);
CREATE INDEX ix_finding_topic ON public.finding USING btree (project_id, topic_id);
CREATE INDEX ix_frozen_pairing_item_id ON public.frozen_pairing USING btree (item_id);
CREATE INDEX ix_gate_call_project_id ON public.gate_call USING btree (project_id);
CREATE INDEX ix_golden_item_external_id ON public.golden_item USING btree (external_id);
CREATE INDEX ix_golden_version_item_id ON public.golden_version USING btree (item_id);
CREATE INDEX ix_golden_version_question_key ON public.golden_version USING btree (question_key);
CREATE INDEX ix_golden_wording_item_id ON public.golden_wording USING btree (item_id);
CREATE INDEX ix_golden_wording_question_key ON public.golden_wording USING btree (question_key);
CREATE INDEX ix_golden_wording_run_id ON public.golden_wording USING btree (run_id);
CREATE INDEX ix_golden_wording_version_id ON public.golden_wording USING btree (version_id);
CREATE INDEX ix_imported_run_import_id ON public.imported_run USING btree (import_id);
CREATE INDEX ix_imported_run_row_digest ON public.imported_run USING btree (row_digest);
CREATE INDEX ix_item_vector_model ON public.item_vector USING btree (project_id, model, id);
CREATE INDEX ix_item_vector_wording_id ON public.item_vector USING btree (wording_id);
CREATE INDEX ix_job_due_at ON public.job USING btree (due_at);
CREATE INDEX ix_label_batch ON public.label USING btree (batch);
CREATE INDEX ix_label_draw_id ON public.label USING btree (draw_id);
CREATE INDEX ix_label_run_id ON public.label USING btree (run_id);
CREATE INDEX ix_label_unsure ON public.label USING btree (reviewer, run_id) WHERE ((verdict)::text = 'unsure'::text);
CREATE INDEX ix_past_import_project_id ON public.past_import USING btree (project_id);
CREATE INDEX ix_run_body_prompt ON public.run_body USING btree (prompt_id) WHERE (prompt_id IS NOT NULL);
CREATE INDEX ix_run_check_failed ON public.run USING btree (project_id) WHERE check_failed;
CREATE INDEX ix_run_confident ON public.run USING btree (project_id, started_at) WHERE (confidence IS NOT NULL);
CREATE INDEX ix_run_conversation ON public.run USING btree (conversation_id, project_id) WHERE (conversation_id IS NOT NULL);
CREATE INDEX ix_run_disputed ON public.run USING btree (project_id) WHERE disputed;
CREATE INDEX ix_run_doubtful ON public.run USING btree (project_id, started_at) WHERE (((started_at - received_at) > '54000000000'::bigint) OR ((received_at - started_at) > '630720000000000'::bigint));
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
CREATE INDEX ix_run_topic ON public.run USING btree (project_id, topic_id, started_at, user_id, outcome, verdict, superseded, eval_id) WHERE (topic_id > 0);
CREATE INDEX ix_run_topic_user ON public.run USING btree (topic_id, user_id, started_at) WHERE ((topic_id > 0) AND (user_id IS NOT NULL));
CREATE INDEX ix_run_unchecked ON public.run USING btree (project_id, id) WHERE (NOT checked);
CREATE INDEX ix_run_unplaced ON public.run USING btree (project_id, id) WHERE ((topic_id IS NULL) AND (((outcome)::text = 'refused'::text) OR ((outcome)::text = 'partial'::text)) AND ((eval_id)::text = ''::text));
CREATE INDEX ix_run_user ON public.run USING btree (user_id, project_id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_run_vector_waiting ON public.run_vector USING btree (run_id) WHERE (last_edit IS NULL);
CREATE INDEX ix_second_review_sealed ON public.second_review USING btree (run_id) WHERE sealed;
CREATE INDEX ix_sign_in_account_id ON public.sign_in USING btree (account_id);
CREATE INDEX ix_span_batch_span ON public.span_batch USING btree (project_id, trace_id, span_id);
CREATE INDEX ix_span_batch_waiting ON public.span_batch USING btree (project_id, trace_id) WHERE waiting;
CREATE INDEX ix_span_conversation ON public.span USING btree (conversation_id, project_id) WHERE (conversation_id IS NOT NULL);
CREATE INDEX ix_span_run_id ON public.span USING btree (run_id);
CREATE INDEX ix_span_user ON public.span USING btree (user_id, project_id) WHERE (user_id IS NOT NULL);
CREATE INDEX ix_suggestion_digest ON public.suggestion USING btree (project_id, digest);
CREATE INDEX ix_suggestion_waiting ON public.suggestion USING btree (model, subject, run_id) WHERE (due_at IS NOT NULL);
CREATE INDEX ix_topic_title_run_id ON public.topic USING btree (title_run_id);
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
ALTER TABLE ONLY public.feedback
    ADD CONSTRAINT fk_feedback_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.golden_wording
    ADD CONSTRAINT fk_golden_wording_item_id FOREIGN KEY (item_id) REFERENCES public.golden_item(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.golden_wording
    ADD CONSTRAINT fk_golden_wording_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.golden_wording
    ADD CONSTRAINT fk_golden_wording_version_id FOREIGN KEY (version_id) REFERENCES public.golden_version(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.imported_run
    ADD CONSTRAINT fk_imported_run_import_id FOREIGN KEY (import_id) REFERENCES public.past_import(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.imported_run
    ADD CONSTRAINT fk_imported_run_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_vector
    ADD CONSTRAINT fk_item_vector_item_id FOREIGN KEY (item_id) REFERENCES public.golden_item(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_vector
    ADD CONSTRAINT fk_item_vector_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.item_vector
    ADD CONSTRAINT fk_item_vector_wording_id FOREIGN KEY (wording_id) REFERENCES public.golden_wording(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.past_import
    ADD CONSTRAINT fk_past_import_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.prompt
    ADD CONSTRAINT fk_prompt_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.run_vector
    ADD CONSTRAINT fk_run_vector_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.second_review
    ADD CONSTRAINT fk_second_review_run_id FOREIGN KEY (run_id) REFERENCES public.run(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.sign_in
    ADD CONSTRAINT fk_sign_in_account_id FOREIGN KEY (account_id) REFERENCES public.account(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.span_batch
    ADD CONSTRAINT fk_span_batch_project_id FOREIGN KEY (project_id, trace_id, span_id) REFERENCES public.span(project_id, trace_id, span_id) ON DELETE CASCADE;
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
ALTER TABLE ONLY public.topic_day
    ADD CONSTRAINT fk_topic_day_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.topic
    ADD CONSTRAINT fk_topic_project_id FOREIGN KEY (project_id) REFERENCES public.project(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.topic
    ADD CONSTRAINT fk_topic_title_run_id FOREIGN KEY (title_run_id) REFERENCES public.run(id) ON DELETE SET NULL;
