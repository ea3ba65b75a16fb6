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
CREATE SCHEMA tablelaw;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE tablelaw.acceptances (
    finding_id text NOT NULL,
    discovery_id text NOT NULL,
    columns jsonb NOT NULL,
    max_error text NOT NULL,
    nulls text NOT NULL,
    dependent text,
    run_id bigint NOT NULL,
    job text NOT NULL,
    source text NOT NULL,
    table_name text NOT NULL,
    label text NOT NULL,
    author text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    reason text
);
CREATE TABLE tablelaw.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE tablelaw.anomaly_pairs (
    check_id bigint NOT NULL,
    left_key jsonb NOT NULL,
    right_key jsonb NOT NULL,
    determinant_distance double precision NOT NULL,
    dependent_distance double precision NOT NULL
);
CREATE TABLE tablelaw.attempts (
    attempt_id bigint NOT NULL,
    run_id bigint NOT NULL,
    target_id bigint NOT NULL,
    status text NOT NULL,
    finished_at timestamp with time zone NOT NULL,
    seconds double precision NOT NULL,
    recipe jsonb NOT NULL,
    missing boolean NOT NULL,
    filtered boolean NOT NULL,
    first_result boolean NOT NULL,
    reason text,
    row_count bigint,
    engine text,
    complete_level integer
);
CREATE SEQUENCE tablelaw.attempts_attempt_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE tablelaw.attempts_attempt_id_seq OWNED BY tablelaw.attempts.attempt_id;
CREATE TABLE tablelaw.attributes (
    decision_id bigint NOT NULL,
    column_name text NOT NULL,
    role text NOT NULL,
    significance double precision,
    cuts jsonb
);
CREATE TABLE tablelaw.checks (
    check_id bigint NOT NULL,
    attempt_id bigint NOT NULL,
    finding_id text NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    columns jsonb NOT NULL,
    dependent text,
    max_error double precision,
    nulls text,
    audit text,
    same jsonb,
    strict boolean,
    passed boolean,
    offending_rows bigint,
    excess_rows bigint,
    reason text,
    compared_rows bigint,
    rows_not_compared bigint,
    rows_without_neighbours bigint,
    sample jsonb,
    close_pairs bigint,
    violating_pairs bigint,
    stored_pairs bigint,
    verdict boolean,
    open_rows bigint,
    evidence_id bigint
);
CREATE TABLE tablelaw.runs (
    run_id bigint NOT NULL,
    job text NOT NULL,
    status text NOT NULL,
    run_date date NOT NULL,
    reason text,
    scheduled_for timestamp with time zone,
    started_at timestamp with time zone,
    finished_at timestamp with time zone,
    attempt integer NOT NULL,
    transient boolean NOT NULL,
    alerted boolean NOT NULL,
    lock text,
    host text,
    pid integer,
    heartbeat double precision,
    source text,
    planned jsonb
);
CREATE TABLE tablelaw.targets (
    target_id bigint NOT NULL,
    table_name text NOT NULL,
    source text NOT NULL,
    job text NOT NULL,
    latest_id bigint,
    published_id bigint,
    last_success_at timestamp with time zone
);
CREATE VIEW tablelaw.audit_history AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    runs.run_date,
    runs.started_at,
    checks.finding_id,
    checks.label,
    checks.audit,
    checks.dependent,
    checks.verdict AS passed,
    checks.close_pairs,
    checks.violating_pairs,
    checks.stored_pairs,
    checks.offending_rows AS flagged_rows,
    checks.rows_not_compared,
    checks.rows_without_neighbours,
    checks.open_rows
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((targets.target_id = attempts.target_id)))
     JOIN tablelaw.runs ON ((runs.run_id = attempts.run_id)))
     JOIN tablelaw.checks ON ((checks.attempt_id = attempts.attempt_id)))
  WHERE (checks.kind = 'audit'::text);
CREATE TABLE tablelaw.candidate_keys (
    attempt_id bigint NOT NULL,
    columns jsonb NOT NULL,
    label text NOT NULL,
    duplicate_rows bigint
);
CREATE TABLE tablelaw.change_log (
    attempt_id bigint NOT NULL,
    finding_id text NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    change text NOT NULL,
    error_before double precision,
    error_after double precision,
    detail text
);
CREATE TABLE tablelaw.mutes (
    finding_id text NOT NULL,
    fingerprint text NOT NULL,
    row_key jsonb,
    expires_at timestamp with time zone,
    run_id bigint NOT NULL,
    job text NOT NULL,
    source text NOT NULL,
    table_name text NOT NULL,
    label text NOT NULL,
    author text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    reason text
);
CREATE VIEW tablelaw.changes AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    runs.run_date,
    runs.started_at,
    change_log.finding_id,
    change_log.kind,
    change_log.label,
    change_log.change,
    change_log.error_before,
    change_log.error_after,
    change_log.detail,
    (EXISTS ( SELECT mutes.finding_id,
            mutes.fingerprint,
            mutes.row_key,
            mutes.expires_at,
            mutes.run_id,
            mutes.job,
            mutes.source,
            mutes.table_name,
            mutes.label,
            mutes.author,
            mutes.created_at,
            mutes.reason
           FROM tablelaw.mutes
          WHERE ((mutes.finding_id = change_log.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) AS muted,
    attempts.first_result,
    (attempts.attempt_id = targets.latest_id) AS latest
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((targets.target_id = attempts.target_id)))
     JOIN tablelaw.runs ON ((runs.run_id = attempts.run_id)))
     JOIN tablelaw.change_log ON ((change_log.attempt_id = attempts.attempt_id)));
CREATE SEQUENCE tablelaw.checks_check_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE tablelaw.checks_check_id_seq OWNED BY tablelaw.checks.check_id;
CREATE TABLE tablelaw.column_profiles (
    attempt_id bigint NOT NULL,
    "position" integer NOT NULL,
    name text NOT NULL,
    data_type text NOT NULL,
    null_count bigint,
    distinct_count bigint,
    skipped_reason text
);
CREATE VIEW tablelaw.current_accepted_rules AS
 SELECT acceptances.run_id,
    acceptances.job,
    acceptances.source,
    acceptances.table_name,
    acceptances.finding_id,
    acceptances.label,
    acceptances.discovery_id,
    acceptances.columns AS determinant,
    acceptances.dependent,
    (acceptances.max_error)::double precision AS max_error,
    acceptances.nulls,
    acceptances.author,
    acceptances.reason,
    acceptances.created_at
   FROM tablelaw.acceptances;
CREATE VIEW tablelaw.current_anomaly_pairs AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.audit,
    checks.dependent,
    anomaly_pairs.left_key,
    anomaly_pairs.right_key,
    anomaly_pairs.determinant_distance,
    anomaly_pairs.dependent_distance
   FROM ((((tablelaw.targets
     JOIN tablelaw.checks latest ON ((latest.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((checks.check_id = COALESCE(latest.evidence_id, latest.check_id))))
     JOIN tablelaw.attempts ON ((attempts.attempt_id = checks.attempt_id)))
     JOIN tablelaw.anomaly_pairs ON ((anomaly_pairs.check_id = checks.check_id)))
  WHERE (latest.kind = 'audit'::text);
CREATE TABLE tablelaw.offenders (
    check_id bigint NOT NULL,
    row_key jsonb NOT NULL,
    fingerprint text NOT NULL,
    first_seen_at timestamp with time zone NOT NULL,
    witness_key jsonb,
    observed text,
    expected text,
    neighbours bigint,
    score double precision,
    impact double precision,
    point jsonb
);
CREATE VIEW tablelaw.current_anomaly_rows AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.audit,
    checks.dependent,
    offenders.row_key,
    offenders.neighbours,
    offenders.score,
    offenders.impact,
    offenders.witness_key,
    offenders.point,
    offenders.observed,
    offenders.expected,
    offenders.first_seen_at,
        CASE
            WHEN (EXISTS ( SELECT mutes.finding_id,
                mutes.fingerprint,
                mutes.row_key,
                mutes.expires_at,
                mutes.run_id,
                mutes.job,
                mutes.source,
                mutes.table_name,
                mutes.label,
                mutes.author,
                mutes.created_at,
                mutes.reason
               FROM tablelaw.mutes
              WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ANY (ARRAY[''::text, offenders.fingerprint])) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) THEN 'muted'::text
            ELSE 'open'::text
        END AS triage
   FROM ((((tablelaw.targets
     JOIN tablelaw.checks latest ON ((latest.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((checks.check_id = COALESCE(latest.evidence_id, latest.check_id))))
     JOIN tablelaw.attempts ON ((attempts.attempt_id = checks.attempt_id)))
     JOIN tablelaw.offenders ON ((offenders.check_id = checks.check_id)))
  WHERE (latest.kind = 'audit'::text);
CREATE TABLE tablelaw.decisions (
    decision_id bigint NOT NULL,
    attempt_id bigint NOT NULL,
    "position" integer NOT NULL,
    criterion text NOT NULL,
    missing text NOT NULL,
    conditions jsonb NOT NULL,
    core jsonb NOT NULL,
    row_count bigint NOT NULL,
    complete boolean NOT NULL,
    rules_complete boolean NOT NULL,
    decision text,
    reason text,
    positive_rows bigint,
    case_sql text,
    gamma double precision,
    r double precision,
    rn double precision,
    jaccard double precision,
    liang double precision
);
CREATE VIEW tablelaw.current_attributes AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    attributes.column_name,
    attributes.role,
    attributes.significance,
    attributes.cuts
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.attributes ON ((decisions.decision_id = attributes.decision_id)));
CREATE VIEW tablelaw.current_audit_samples AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.audit,
    checks.dependent,
    checks.sample AS points
   FROM (((tablelaw.targets
     JOIN tablelaw.checks latest ON ((latest.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((checks.check_id = COALESCE(latest.evidence_id, latest.check_id))))
     JOIN tablelaw.attempts ON ((attempts.attempt_id = checks.attempt_id)))
  WHERE ((latest.kind = 'audit'::text) AND (checks.sample IS NOT NULL));
CREATE VIEW tablelaw.current_audits AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.label,
        CASE
            WHEN (checks.passed IS NULL) THEN checks.passed
            WHEN (checks.passed OR (EXISTS ( SELECT mutes.finding_id,
                mutes.fingerprint,
                mutes.row_key,
                mutes.expires_at,
                mutes.run_id,
                mutes.job,
                mutes.source,
                mutes.table_name,
                mutes.label,
                mutes.author,
                mutes.created_at,
                mutes.reason
               FROM tablelaw.mutes
              WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)))))) THEN true
            WHEN (( SELECT count(*) AS count_1
               FROM tablelaw.offenders
              WHERE ((offenders.check_id = checks.check_id) AND (( SELECT mutes.fingerprint
                       FROM tablelaw.mutes
                      WHERE ((mutes.finding_id = checks.finding_id) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)) AND (mutes.fingerprint = offenders.fingerprint))) IS NOT NULL))) >= checks.excess_rows) THEN true
            ELSE false
        END AS passed,
    checks.audit,
    checks.columns AS determinant,
    checks.same,
    checks.dependent,
    checks.strict,
    checks.close_pairs,
    checks.violating_pairs,
    checks.stored_pairs,
    checks.offending_rows AS flagged_rows,
    checks.rows_not_compared,
    checks.rows_without_neighbours,
    ( SELECT count(*) AS count_1
           FROM tablelaw.offenders
          WHERE ((offenders.check_id = checks.check_id) AND (( SELECT mutes.fingerprint
                   FROM tablelaw.mutes
                  WHERE ((mutes.finding_id = checks.finding_id) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)) AND (mutes.fingerprint = offenders.fingerprint))) IS NOT NULL))) AS muted_rows,
    (EXISTS ( SELECT mutes.finding_id,
            mutes.fingerprint,
            mutes.row_key,
            mutes.expires_at,
            mutes.run_id,
            mutes.job,
            mutes.source,
            mutes.table_name,
            mutes.label,
            mutes.author,
            mutes.created_at,
            mutes.reason
           FROM tablelaw.mutes
          WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) AS muted,
    checks.reason
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((attempts.attempt_id = checks.attempt_id)))
  WHERE (checks.kind = 'audit'::text);
CREATE VIEW tablelaw.current_candidate_keys AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    candidate_keys.columns AS key_columns,
    candidate_keys.label,
    candidate_keys.duplicate_rows
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.candidate_keys ON ((attempts.attempt_id = candidate_keys.attempt_id)));
CREATE VIEW tablelaw.current_columns AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    column_profiles."position",
    column_profiles.name AS column_name,
    column_profiles.data_type,
    column_profiles.null_count,
    column_profiles.distinct_count,
    column_profiles.skipped_reason
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.column_profiles ON ((attempts.attempt_id = column_profiles.attempt_id)));
CREATE TABLE tablelaw.decision_classes (
    decision_id bigint NOT NULL,
    value text,
    row_count bigint NOT NULL,
    lower_rows bigint NOT NULL,
    upper_rows bigint NOT NULL,
    boundary_rows bigint NOT NULL,
    quality double precision NOT NULL
);
CREATE VIEW tablelaw.current_decision_classes AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    decision_classes.value,
    decision_classes.row_count,
    decision_classes.lower_rows,
    decision_classes.upper_rows,
    decision_classes.boundary_rows,
    decision_classes.quality
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.decision_classes ON ((decisions.decision_id = decision_classes.decision_id)));
CREATE TABLE tablelaw.decision_rules (
    decision_id bigint NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    columns jsonb NOT NULL,
    premise text NOT NULL,
    premise_sql text NOT NULL,
    column_name text NOT NULL,
    support bigint NOT NULL,
    certainty double precision NOT NULL,
    coverage double precision NOT NULL,
    value text
);
CREATE VIEW tablelaw.current_decision_rules AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    decision_rules.kind,
    decision_rules.label,
    decision_rules.columns AS premise_columns,
    decision_rules.premise,
    decision_rules.premise_sql,
    decision_rules.column_name,
    decision_rules.value,
    decision_rules.support,
    decision_rules.certainty,
    decision_rules.coverage
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.decision_rules ON ((decisions.decision_id = decision_rules.decision_id)));
CREATE VIEW tablelaw.current_decisions AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    decisions.missing,
    decisions.conditions,
    decisions.core,
    decisions.row_count,
    decisions.positive_rows,
    decisions.gamma,
    decisions.r,
    decisions.rn,
    decisions.jaccard,
    decisions.liang,
    decisions.complete,
    decisions.rules_complete,
    decisions.reason,
    decisions.case_sql
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)));
CREATE TABLE tablelaw.discoveries (
    attempt_id bigint NOT NULL,
    finding_id text NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    columns jsonb NOT NULL,
    nulls text NOT NULL,
    reported boolean NOT NULL,
    dependent text,
    violating_rows bigint,
    compared_rows bigint,
    mu_plus double precision,
    pdep double precision,
    gamma double precision,
    r double precision,
    rn double precision,
    accepted boolean,
    nullable boolean,
    declared boolean,
    standing jsonb
);
CREATE VIEW tablelaw.current_dependencies AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    discoveries.finding_id,
    discoveries.label,
    discoveries.columns AS determinant,
    discoveries.dependent,
    discoveries.violating_rows,
    discoveries.compared_rows,
    COALESCE(((discoveries.violating_rows)::double precision / (NULLIF(discoveries.compared_rows, 0))::double precision), (0.0)::double precision) AS g3,
    discoveries.mu_plus,
    discoveries.pdep,
    discoveries.gamma,
    discoveries.r,
    discoveries.rn,
    discoveries.nulls,
    discoveries.declared,
    (EXISTS ( SELECT acceptances.finding_id,
            acceptances.discovery_id,
            acceptances.columns,
            acceptances.max_error,
            acceptances.nulls,
            acceptances.dependent,
            acceptances.run_id,
            acceptances.job,
            acceptances.source,
            acceptances.table_name,
            acceptances.label,
            acceptances.author,
            acceptances.created_at,
            acceptances.reason
           FROM tablelaw.acceptances
          WHERE (acceptances.discovery_id = discoveries.finding_id))) AS accepted_as_rule,
    (EXISTS ( SELECT mutes.finding_id,
            mutes.fingerprint,
            mutes.row_key,
            mutes.expires_at,
            mutes.run_id,
            mutes.job,
            mutes.source,
            mutes.table_name,
            mutes.label,
            mutes.author,
            mutes.created_at,
            mutes.reason
           FROM tablelaw.mutes
          WHERE ((mutes.finding_id = discoveries.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) AS muted
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.discoveries ON ((attempts.attempt_id = discoveries.attempt_id)))
  WHERE ((discoveries.kind = 'dependency'::text) AND discoveries.reported);
CREATE TABLE tablelaw.distances (
    decision_id bigint NOT NULL,
    left_columns jsonb NOT NULL,
    right_columns jsonb NOT NULL,
    jaccard double precision NOT NULL,
    liang double precision NOT NULL,
    left_entropy double precision NOT NULL,
    right_entropy double precision NOT NULL
);
CREATE VIEW tablelaw.current_distances AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    distances.left_columns,
    distances.right_columns,
    distances.jaccard,
    distances.liang,
    distances.left_entropy,
    distances.right_entropy
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.distances ON ((decisions.decision_id = distances.decision_id)));
CREATE TABLE tablelaw.inconsistent_rows (
    decision_id bigint NOT NULL,
    row_key jsonb NOT NULL,
    possible_values jsonb NOT NULL,
    value text
);
CREATE VIEW tablelaw.current_inconsistent_rows AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    inconsistent_rows.row_key,
    inconsistent_rows.value,
    inconsistent_rows.possible_values
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.inconsistent_rows ON ((decisions.decision_id = inconsistent_rows.decision_id)));
CREATE VIEW tablelaw.current_keys AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    discoveries.finding_id,
    discoveries.label,
    discoveries.columns AS key_columns,
    discoveries.violating_rows AS duplicate_rows,
    discoveries.compared_rows,
    discoveries.nullable,
    discoveries.nulls,
    discoveries.declared,
    (EXISTS ( SELECT acceptances.finding_id,
            acceptances.discovery_id,
            acceptances.columns,
            acceptances.max_error,
            acceptances.nulls,
            acceptances.dependent,
            acceptances.run_id,
            acceptances.job,
            acceptances.source,
            acceptances.table_name,
            acceptances.label,
            acceptances.author,
            acceptances.created_at,
            acceptances.reason
           FROM tablelaw.acceptances
          WHERE (acceptances.discovery_id = discoveries.finding_id))) AS accepted_as_rule,
    (EXISTS ( SELECT mutes.finding_id,
            mutes.fingerprint,
            mutes.row_key,
            mutes.expires_at,
            mutes.run_id,
            mutes.job,
            mutes.source,
            mutes.table_name,
            mutes.label,
            mutes.author,
            mutes.created_at,
            mutes.reason
           FROM tablelaw.mutes
          WHERE ((mutes.finding_id = discoveries.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) AS muted
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.discoveries ON ((attempts.attempt_id = discoveries.attempt_id)))
  WHERE ((discoveries.kind = 'key'::text) AND discoveries.reported);
CREATE VIEW tablelaw.current_mutes AS
 SELECT mutes.run_id,
    mutes.job,
    mutes.source,
    mutes.table_name,
    mutes.finding_id,
    mutes.label,
    mutes.row_key,
    mutes.author,
    mutes.reason,
    mutes.created_at,
    mutes.expires_at
   FROM tablelaw.mutes
  WHERE ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP));
CREATE TABLE tablelaw.normal_forms (
    attempt_id bigint NOT NULL,
    normal_form text NOT NULL,
    basis text NOT NULL,
    lossless boolean NOT NULL,
    ddl text NOT NULL
);
CREATE VIEW tablelaw.current_normal_forms AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    normal_forms.normal_form,
    normal_forms.basis,
    normal_forms.lossless,
    normal_forms.ddl
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.normal_forms ON ((attempts.attempt_id = normal_forms.attempt_id)));
CREATE TABLE tablelaw.observations (
    attempt_id bigint NOT NULL,
    kind text NOT NULL,
    columns jsonb NOT NULL,
    message text NOT NULL,
    row_count bigint
);
CREATE VIEW tablelaw.current_observations AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    observations.kind,
    observations.columns AS column_names,
    observations.message,
    observations.row_count
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.observations ON ((attempts.attempt_id = observations.attempt_id)));
CREATE TABLE tablelaw.reducts (
    decision_id bigint NOT NULL,
    columns jsonb NOT NULL,
    label text NOT NULL,
    greedy boolean NOT NULL
);
CREATE VIEW tablelaw.current_reducts AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    decisions.missing,
    decisions.complete,
    reducts.columns AS reduct,
    reducts.label,
    reducts.greedy
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.reducts ON ((decisions.decision_id = reducts.decision_id)));
CREATE VIEW tablelaw.current_rules AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.label,
        CASE
            WHEN (checks.passed IS NULL) THEN checks.passed
            WHEN (checks.passed OR (EXISTS ( SELECT mutes.finding_id,
                mutes.fingerprint,
                mutes.row_key,
                mutes.expires_at,
                mutes.run_id,
                mutes.job,
                mutes.source,
                mutes.table_name,
                mutes.label,
                mutes.author,
                mutes.created_at,
                mutes.reason
               FROM tablelaw.mutes
              WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)))))) THEN true
            WHEN (( SELECT count(*) AS count_1
               FROM tablelaw.offenders
              WHERE ((offenders.check_id = checks.check_id) AND (( SELECT mutes.fingerprint
                       FROM tablelaw.mutes
                      WHERE ((mutes.finding_id = checks.finding_id) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)) AND (mutes.fingerprint = offenders.fingerprint))) IS NOT NULL))) >= checks.excess_rows) THEN true
            ELSE false
        END AS passed,
    checks.offending_rows AS violating_rows,
    checks.compared_rows,
    checks.columns AS determinant,
    checks.dependent,
    checks.max_error,
    checks.nulls,
    ( SELECT count(*) AS count_1
           FROM tablelaw.offenders
          WHERE ((offenders.check_id = checks.check_id) AND (( SELECT mutes.fingerprint
                   FROM tablelaw.mutes
                  WHERE ((mutes.finding_id = checks.finding_id) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP)) AND (mutes.fingerprint = offenders.fingerprint))) IS NOT NULL))) AS muted_rows,
    (EXISTS ( SELECT mutes.finding_id,
            mutes.fingerprint,
            mutes.row_key,
            mutes.expires_at,
            mutes.run_id,
            mutes.job,
            mutes.source,
            mutes.table_name,
            mutes.label,
            mutes.author,
            mutes.created_at,
            mutes.reason
           FROM tablelaw.mutes
          WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ''::text) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) AS muted,
    checks.reason
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((attempts.attempt_id = checks.attempt_id)))
  WHERE (checks.kind = 'rule'::text);
CREATE TABLE tablelaw.schema_dependencies (
    attempt_id bigint NOT NULL,
    role text NOT NULL,
    label text NOT NULL,
    determinant jsonb NOT NULL,
    dependent text NOT NULL,
    implied boolean NOT NULL,
    violating_rows bigint
);
CREATE VIEW tablelaw.current_schema_dependencies AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    schema_dependencies.role,
    schema_dependencies.label,
    schema_dependencies.determinant,
    schema_dependencies.dependent,
    schema_dependencies.implied,
    schema_dependencies.violating_rows
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.schema_dependencies ON ((attempts.attempt_id = schema_dependencies.attempt_id)));
CREATE TABLE tablelaw.schema_parts (
    attempt_id bigint NOT NULL,
    name text NOT NULL,
    columns jsonb NOT NULL,
    key_columns jsonb NOT NULL
);
CREATE VIEW tablelaw.current_schema_parts AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    schema_parts.name AS part_name,
    schema_parts.columns AS column_names,
    schema_parts.key_columns
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.schema_parts ON ((attempts.attempt_id = schema_parts.attempt_id)));
CREATE TABLE tablelaw.suspects (
    attempt_id bigint NOT NULL,
    finding_id text NOT NULL,
    label text NOT NULL,
    row_key jsonb NOT NULL,
    fingerprint text NOT NULL,
    column_name text NOT NULL,
    confidence double precision NOT NULL,
    witness_key jsonb,
    observed text,
    expected text
);
CREATE VIEW tablelaw.current_suspects AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    suspects.finding_id,
    suspects.label,
    suspects.row_key,
    suspects.column_name,
    suspects.confidence,
    suspects.witness_key,
    suspects.observed,
    suspects.expected,
        CASE
            WHEN (EXISTS ( SELECT mutes.finding_id,
                mutes.fingerprint,
                mutes.row_key,
                mutes.expires_at,
                mutes.run_id,
                mutes.job,
                mutes.source,
                mutes.table_name,
                mutes.label,
                mutes.author,
                mutes.created_at,
                mutes.reason
               FROM tablelaw.mutes
              WHERE ((mutes.finding_id = suspects.finding_id) AND (mutes.fingerprint = ANY (ARRAY[''::text, suspects.fingerprint])) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) THEN 'muted'::text
            ELSE 'open'::text
        END AS triage
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.suspects ON ((attempts.attempt_id = suspects.attempt_id)));
CREATE VIEW tablelaw.current_tables AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    attempts.status,
    attempts.reason,
    attempts.row_count,
    attempts.engine,
    attempts.seconds,
    attempts.complete_level,
    attempts.filtered,
    attempts.missing,
    attempts.finished_at,
    targets.last_success_at,
    result.run_id AS published_run_id
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.latest_id)))
     LEFT JOIN tablelaw.attempts result ON ((result.attempt_id = targets.published_id)));
CREATE TABLE tablelaw.tolerance_findings (
    attempt_id bigint NOT NULL,
    finding_id text NOT NULL,
    kind text NOT NULL,
    label text NOT NULL,
    columns jsonb NOT NULL,
    tolerance double precision NOT NULL,
    dependent text,
    closure jsonb,
    violating_rows bigint,
    close_pairs bigint,
    violating_pairs bigint
);
CREATE VIEW tablelaw.current_tolerance_dependencies AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    tolerance_findings.finding_id,
    tolerance_findings.label,
    tolerance_findings.columns AS determinant,
    tolerance_findings.dependent,
    tolerance_findings.tolerance,
    tolerance_findings.close_pairs,
    tolerance_findings.violating_pairs,
    tolerance_findings.violating_rows,
    tolerance_findings.closure
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.tolerance_findings ON ((attempts.attempt_id = tolerance_findings.attempt_id)))
  WHERE (tolerance_findings.kind = 'tolerance_dependency'::text);
CREATE VIEW tablelaw.current_tolerance_keys AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    tolerance_findings.finding_id,
    tolerance_findings.label,
    tolerance_findings.columns AS key_columns,
    tolerance_findings.tolerance
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.tolerance_findings ON ((attempts.attempt_id = tolerance_findings.attempt_id)))
  WHERE (tolerance_findings.kind = 'tolerance_key'::text);
CREATE TABLE tablelaw.tree_nodes (
    decision_id bigint NOT NULL,
    node integer NOT NULL,
    depth integer NOT NULL,
    entropy double precision NOT NULL,
    row_count bigint NOT NULL,
    correct_rows bigint NOT NULL,
    parent integer,
    branch text,
    split_column text,
    gain double precision,
    prediction text
);
CREATE VIEW tablelaw.current_tree_nodes AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    tree_nodes.node,
    tree_nodes.parent,
    tree_nodes.depth,
    tree_nodes.branch,
    tree_nodes.split_column,
    tree_nodes.gain,
    tree_nodes.entropy,
    tree_nodes.prediction,
    tree_nodes.row_count,
    tree_nodes.correct_rows
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.tree_nodes ON ((decisions.decision_id = tree_nodes.decision_id)));
CREATE TABLE tablelaw.trees (
    decision_id bigint NOT NULL,
    key_columns jsonb NOT NULL,
    pruned_columns jsonb NOT NULL,
    held_out_rows bigint NOT NULL,
    accuracy double precision,
    unpruned_accuracy double precision
);
CREATE VIEW tablelaw.current_trees AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    decisions."position" AS entry,
    decisions.decision,
    decisions.criterion,
    trees.key_columns,
    trees.pruned_columns,
    trees.held_out_rows,
    trees.accuracy,
    trees.unpruned_accuracy
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((attempts.attempt_id = targets.published_id)))
     JOIN tablelaw.decisions ON ((attempts.attempt_id = decisions.attempt_id)))
     JOIN tablelaw.trees ON ((decisions.decision_id = trees.decision_id)));
CREATE VIEW tablelaw.current_violations AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    checks.finding_id,
    checks.label,
    checks.max_error,
    checks.nulls,
    offenders.row_key,
    offenders.witness_key,
    offenders.observed,
    offenders.expected,
    offenders.first_seen_at,
        CASE
            WHEN (EXISTS ( SELECT mutes.finding_id,
                mutes.fingerprint,
                mutes.row_key,
                mutes.expires_at,
                mutes.run_id,
                mutes.job,
                mutes.source,
                mutes.table_name,
                mutes.label,
                mutes.author,
                mutes.created_at,
                mutes.reason
               FROM tablelaw.mutes
              WHERE ((mutes.finding_id = checks.finding_id) AND (mutes.fingerprint = ANY (ARRAY[''::text, offenders.fingerprint])) AND ((mutes.expires_at IS NULL) OR (mutes.expires_at > CURRENT_TIMESTAMP))))) THEN 'muted'::text
            ELSE 'open'::text
        END AS triage
   FROM ((((tablelaw.targets
     JOIN tablelaw.checks latest ON ((latest.attempt_id = targets.latest_id)))
     JOIN tablelaw.checks ON ((checks.check_id = COALESCE(latest.evidence_id, latest.check_id))))
     JOIN tablelaw.attempts ON ((attempts.attempt_id = checks.attempt_id)))
     JOIN tablelaw.offenders ON ((offenders.check_id = checks.check_id)))
  WHERE (latest.kind = 'rule'::text);
CREATE SEQUENCE tablelaw.decisions_decision_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE tablelaw.decisions_decision_id_seq OWNED BY tablelaw.decisions.decision_id;
CREATE VIEW tablelaw.dependency_history AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    runs.run_date,
    runs.started_at,
    discoveries.finding_id,
    discoveries.kind,
    discoveries.label,
    discoveries.violating_rows,
    discoveries.compared_rows,
    COALESCE(((discoveries.violating_rows)::double precision / (NULLIF(discoveries.compared_rows, 0))::double precision), (0.0)::double precision) AS g3,
    discoveries.mu_plus,
    discoveries.nulls,
    discoveries.accepted,
    discoveries.reported
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((targets.target_id = attempts.target_id)))
     JOIN tablelaw.runs ON ((runs.run_id = attempts.run_id)))
     JOIN tablelaw.discoveries ON ((discoveries.attempt_id = attempts.attempt_id)))
  WHERE (discoveries.violating_rows IS NOT NULL);
CREATE VIEW tablelaw.rule_history AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    runs.run_date,
    runs.started_at,
    checks.finding_id,
    checks.label,
    checks.verdict AS passed,
    checks.offending_rows AS violating_rows,
    checks.compared_rows,
    checks.open_rows,
    checks.max_error,
    checks.nulls
   FROM (((tablelaw.targets
     JOIN tablelaw.attempts ON ((targets.target_id = attempts.target_id)))
     JOIN tablelaw.runs ON ((runs.run_id = attempts.run_id)))
     JOIN tablelaw.checks ON ((checks.attempt_id = attempts.attempt_id)))
  WHERE (checks.kind = 'rule'::text);
CREATE VIEW tablelaw.run_history AS
 SELECT runs.run_id,
    runs.job,
    runs.status,
    runs.reason,
    runs.run_date,
    runs.scheduled_for,
    runs.attempt,
    runs.started_at,
    runs.finished_at
   FROM tablelaw.runs;
CREATE SEQUENCE tablelaw.runs_run_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE tablelaw.runs_run_id_seq OWNED BY tablelaw.runs.run_id;
CREATE TABLE tablelaw.schedules (
    job text NOT NULL,
    schedule text NOT NULL,
    since timestamp with time zone NOT NULL
);
CREATE TABLE tablelaw.secrets (
    name text NOT NULL,
    secret text NOT NULL
);
CREATE VIEW tablelaw.table_history AS
 SELECT attempts.run_id,
    targets.job,
    targets.source,
    targets.table_name,
    runs.run_date,
    runs.started_at,
    attempts.status,
    attempts.reason,
    attempts.row_count,
    attempts.engine,
    attempts.seconds
   FROM ((tablelaw.targets
     JOIN tablelaw.attempts ON ((targets.target_id = attempts.target_id)))
     JOIN tablelaw.runs ON ((runs.run_id = attempts.run_id)));
CREATE SEQUENCE tablelaw.targets_target_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE tablelaw.targets_target_id_seq OWNED BY tablelaw.targets.target_id;
ALTER TABLE ONLY tablelaw.attempts ALTER COLUMN attempt_id SET DEFAULT nextval('tablelaw.attempts_attempt_id_seq'::regclass);
ALTER TABLE ONLY tablelaw.checks ALTER COLUMN check_id SET DEFAULT nextval('tablelaw.checks_check_id_seq'::regclass);
ALTER TABLE ONLY tablelaw.decisions ALTER COLUMN decision_id SET DEFAULT nextval('tablelaw.decisions_decision_id_seq'::regclass);
ALTER TABLE ONLY tablelaw.runs ALTER COLUMN run_id SET DEFAULT nextval('tablelaw.runs_run_id_seq'::regclass);
ALTER TABLE ONLY tablelaw.targets ALTER COLUMN target_id SET DEFAULT nextval('tablelaw.targets_target_id_seq'::regclass);
INSERT INTO tablelaw.acceptances VALUES ('ff59acf8b23c2d94', '02341c8e8e2e3f09', '["zip"]', '0', 'ignore', 'state', 1, 'nightly', 'shop', 'main.orders', 'zip → state', 'desk', '2027-01-04 15:30:41.232408+00', NULL);
INSERT INTO tablelaw.alembic_version VALUES ('0001');
INSERT INTO tablelaw.anomaly_pairs VALUES (4, '{"id": 69}', '{"id": 70}', 0.000934579439252, 0.900093457944);
INSERT INTO tablelaw.anomaly_pairs VALUES (4, '{"id": 70}', '{"id": 71}', 0.00093370681606, 0.899906542056);
INSERT INTO tablelaw.anomaly_pairs VALUES (4, '{"id": 70}', '{"id": 72}', 0.00186567164179, 0.899813084112);
INSERT INTO tablelaw.anomaly_pairs VALUES (5, '{"id": 70}', '{"id": 72}', 0.00186567164179, 0.899813084112);
INSERT INTO tablelaw.anomaly_pairs VALUES (5, '{"id": 70}', '{"id": 73}', 0.00279589934762, 0.899719626168);
INSERT INTO tablelaw.anomaly_pairs VALUES (5, '{"id": 70}', '{"id": 74}', 0.00372439478585, 0.899626168224);
INSERT INTO tablelaw.anomaly_pairs VALUES (10, '{"id": 69}', '{"id": 70}', 0.000934579439252, 0.900093457944);
INSERT INTO tablelaw.anomaly_pairs VALUES (10, '{"id": 70}', '{"id": 71}', 0.00093370681606, 0.899906542056);
INSERT INTO tablelaw.anomaly_pairs VALUES (10, '{"id": 70}', '{"id": 72}', 0.00186567164179, 0.899813084112);
INSERT INTO tablelaw.anomaly_pairs VALUES (11, '{"id": 70}', '{"id": 72}', 0.00186567164179, 0.899813084112);
INSERT INTO tablelaw.anomaly_pairs VALUES (11, '{"id": 70}', '{"id": 73}', 0.00279589934762, 0.899719626168);
INSERT INTO tablelaw.anomaly_pairs VALUES (11, '{"id": 70}', '{"id": 74}', 0.00372439478585, 0.899626168224);
INSERT INTO tablelaw.attempts VALUES (1, 1, 1, 'ok', '2027-01-04 15:30:40.584577+00', 0.8924620019997747, '{"table": {"key": ["id"], "name": "main.orders", "audits": [{"name": "vat", "dependent": ["vat"], "max_pairs": 3, "determinant": ["net"]}, {"name": "loose", "dependent": ["vat"], "max_pairs": 3, "tolerance": "0.05", "determinant": ["net"]}], "discovery": {"keep": "useful", "max_lhs": 1, "max_error": "0.05", "tolerance": "0.01"}}, "limits": {}, "source": {"url": "<folder>/shop.duckdb"}, "run_date": "2027-01-04"}', false, false, true, NULL, 400, 'hybrid', NULL);
INSERT INTO tablelaw.attempts VALUES (2, 2, 1, 'ok', '2027-01-04 15:30:42.576929+00', 0.8355740990000413, '{"table": {"key": ["id"], "name": "main.orders", "audits": [{"name": "vat", "dependent": ["vat"], "max_pairs": 3, "determinant": ["net"]}, {"name": "loose", "dependent": ["vat"], "max_pairs": 3, "tolerance": "0.05", "determinant": ["net"]}], "discovery": {"keep": "useful", "max_lhs": 1, "max_error": "0.05", "tolerance": "0.01"}}, "limits": {}, "source": {"url": "<folder>/shop.duckdb"}, "run_date": "2027-01-04"}', false, false, false, NULL, 400, 'hybrid', NULL);
INSERT INTO tablelaw.attributes VALUES (1, 'city', 'core', 1, NULL);
INSERT INTO tablelaw.attributes VALUES (2, 'city', 'core', 1, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'e75ffc55257dbbf1', 'rule', 'zip → city', 'broken', NULL, 0.0025, 'fails with 1 row');
INSERT INTO tablelaw.change_log VALUES (1, 'e75ffc55257dbbf1', 'rule', 'zip → city', 'new', NULL, 0.0025, 'passes');
INSERT INTO tablelaw.change_log VALUES (1, '6af94b4771e5252c', 'rule', 'unique (email)', 'new', NULL, 0, 'passes');
INSERT INTO tablelaw.change_log VALUES (1, '7e44d121ab66b796', 'audit', 'net ~> vat', 'broken', NULL, 0.0025, 'audit vat: fails with 1 row');
INSERT INTO tablelaw.change_log VALUES (1, '7e44d121ab66b796', 'audit', 'net ~> vat', 'broken', NULL, 0.0025, 'audit loose: fails with 1 row');
INSERT INTO tablelaw.change_log VALUES (1, '02341c8e8e2e3f09', 'dependency', 'zip → state', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'f7021f8259955c1c', 'dependency', 'city → state', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'edda6ee4b5b21b3c', 'dependency', 'zip → city', 'new', NULL, 0.0025, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'c0133eb7133f7980', 'key', 'unique (id)', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'b32f53212426ac64', 'key', 'unique (email)', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (1, 'd0642833b237994d', 'key', 'unique (net)', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (1, '20d27160a5ddae81', 'key', 'unique (vat)', 'new', NULL, 0, NULL);
INSERT INTO tablelaw.change_log VALUES (2, 'e75ffc55257dbbf1', 'rule', 'zip → city', 'worse', 0.0025, 0.005, 'fails with 2 rows, 1 new');
INSERT INTO tablelaw.change_log VALUES (2, 'ff59acf8b23c2d94', 'rule', 'zip → state', 'new', NULL, 0, 'passes');
INSERT INTO tablelaw.change_log VALUES (2, 'edda6ee4b5b21b3c', 'dependency', 'zip → city', 'worse', 0.0025, 0.005, NULL);
INSERT INTO tablelaw.checks VALUES (1, 1, 'e75ffc55257dbbf1', 'rule', 'zip → city', '["zip"]', 'city', 0, 'equal', NULL, NULL, NULL, false, 1, 1, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, false, 1, NULL);
INSERT INTO tablelaw.checks VALUES (2, 1, 'e75ffc55257dbbf1', 'rule', 'zip → city', '["zip"]', 'city', 0.05, 'equal', NULL, NULL, NULL, true, 1, -19, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, true, 1, NULL);
INSERT INTO tablelaw.checks VALUES (3, 1, '6af94b4771e5252c', 'rule', 'unique (email)', '["email"]', NULL, 0, 'equal', NULL, NULL, NULL, true, 0, 0, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO tablelaw.checks VALUES (4, 1, '7e44d121ab66b796', 'audit', 'net ~> vat', '["net"]', 'vat', NULL, NULL, 'vat', '[]', false, false, 1, 1, NULL, 400, 0, 0, NULL, 4545, 20, 3, false, 1, NULL);
INSERT INTO tablelaw.checks VALUES (5, 1, '7e44d121ab66b796', 'audit', 'net ~> vat', '["net"]', 'vat', NULL, NULL, 'loose', '[]', false, false, 1, 1, NULL, 400, 0, 0, NULL, 22482, 109, 3, false, 1, NULL);
INSERT INTO tablelaw.checks VALUES (6, 2, 'e75ffc55257dbbf1', 'rule', 'zip → city', '["zip"]', 'city', 0, 'equal', NULL, NULL, NULL, false, 2, 2, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, false, 2, NULL);
INSERT INTO tablelaw.checks VALUES (7, 2, 'e75ffc55257dbbf1', 'rule', 'zip → city', '["zip"]', 'city', 0.05, 'equal', NULL, NULL, NULL, true, 2, -18, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, true, 2, NULL);
INSERT INTO tablelaw.checks VALUES (8, 2, '6af94b4771e5252c', 'rule', 'unique (email)', '["email"]', NULL, 0, 'equal', NULL, NULL, NULL, true, 0, 0, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO tablelaw.checks VALUES (9, 2, 'ff59acf8b23c2d94', 'rule', 'zip → state', '["zip"]', 'state', 0, 'ignore', NULL, NULL, NULL, true, 0, 0, NULL, 400, NULL, NULL, NULL, NULL, NULL, NULL, true, 0, NULL);
INSERT INTO tablelaw.checks VALUES (10, 2, '7e44d121ab66b796', 'audit', 'net ~> vat', '["net"]', 'vat', NULL, NULL, 'vat', '[]', false, false, 1, 1, NULL, 400, 0, 0, NULL, 4545, 20, 3, false, 1, NULL);
INSERT INTO tablelaw.checks VALUES (11, 2, '7e44d121ab66b796', 'audit', 'net ~> vat', '["net"]', 'vat', NULL, NULL, 'loose', '[]', false, false, 1, 1, NULL, 400, 0, 0, NULL, 22482, 109, 3, false, 1, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 1, 'id', 'BIGINT', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 2, 'zip', 'BIGINT', 0, 20, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 3, 'city', 'VARCHAR', 0, 11, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 4, 'state', 'VARCHAR', 0, 5, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 5, 'email', 'VARCHAR', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 6, 'net', 'DOUBLE', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (1, 7, 'vat', 'DOUBLE', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 1, 'id', 'BIGINT', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 2, 'zip', 'BIGINT', 0, 20, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 3, 'city', 'VARCHAR', 0, 12, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 4, 'state', 'VARCHAR', 0, 5, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 5, 'email', 'VARCHAR', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 6, 'net', 'DOUBLE', 0, 400, NULL);
INSERT INTO tablelaw.column_profiles VALUES (2, 7, 'vat', 'DOUBLE', 0, 400, NULL);
INSERT INTO tablelaw.decision_classes VALUES (1, 's0', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (1, 's1', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (1, 's2', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (1, 's3', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (1, 's4', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (2, 's0', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (2, 's1', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (2, 's2', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (2, 's3', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_classes VALUES (2, 's4', 80, 80, 80, 0, 1);
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c0'' → state = ''s0''', '["city"]', 'city = ''c0''', '"city" = ''c0''', 'state', 40, 1, 0.5, 's0');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c1'' → state = ''s1''', '["city"]', 'city = ''c1''', '"city" = ''c1''', 'state', 40, 1, 0.5, 's1');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c2'' → state = ''s2''', '["city"]', 'city = ''c2''', '"city" = ''c2''', 'state', 40, 1, 0.5, 's2');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c3'' → state = ''s3''', '["city"]', 'city = ''c3''', '"city" = ''c3''', 'state', 40, 1, 0.5, 's3');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c4'' → state = ''s4''', '["city"]', 'city = ''c4''', '"city" = ''c4''', 'state', 40, 1, 0.5, 's4');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c5'' → state = ''s0''', '["city"]', 'city = ''c5''', '"city" = ''c5''', 'state', 40, 1, 0.5, 's0');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c6'' → state = ''s1''', '["city"]', 'city = ''c6''', '"city" = ''c6''', 'state', 40, 1, 0.5, 's1');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c8'' → state = ''s3''', '["city"]', 'city = ''c8''', '"city" = ''c8''', 'state', 40, 1, 0.5, 's3');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c9'' → state = ''s4''', '["city"]', 'city = ''c9''', '"city" = ''c9''', 'state', 40, 1, 0.5, 's4');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''c7'' → state = ''s2''', '["city"]', 'city = ''c7''', '"city" = ''c7''', 'state', 39, 1, 0.4875, 's2');
INSERT INTO tablelaw.decision_rules VALUES (1, 'certain', 'city = ''X7'' → state = ''s2''', '["city"]', 'city = ''X7''', '"city" = ''X7''', 'state', 1, 1, 0.0125, 's2');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c0'' → state = ''s0''', '["city"]', 'city = ''c0''', '"city" = ''c0''', 'state', 40, 1, 0.5, 's0');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c1'' → state = ''s1''', '["city"]', 'city = ''c1''', '"city" = ''c1''', 'state', 40, 1, 0.5, 's1');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c2'' → state = ''s2''', '["city"]', 'city = ''c2''', '"city" = ''c2''', 'state', 40, 1, 0.5, 's2');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c3'' → state = ''s3''', '["city"]', 'city = ''c3''', '"city" = ''c3''', 'state', 40, 1, 0.5, 's3');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c4'' → state = ''s4''', '["city"]', 'city = ''c4''', '"city" = ''c4''', 'state', 40, 1, 0.5, 's4');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c5'' → state = ''s0''', '["city"]', 'city = ''c5''', '"city" = ''c5''', 'state', 40, 1, 0.5, 's0');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c6'' → state = ''s1''', '["city"]', 'city = ''c6''', '"city" = ''c6''', 'state', 40, 1, 0.5, 's1');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c9'' → state = ''s4''', '["city"]', 'city = ''c9''', '"city" = ''c9''', 'state', 40, 1, 0.5, 's4');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c7'' → state = ''s2''', '["city"]', 'city = ''c7''', '"city" = ''c7''', 'state', 39, 1, 0.4875, 's2');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''c8'' → state = ''s3''', '["city"]', 'city = ''c8''', '"city" = ''c8''', 'state', 39, 1, 0.4875, 's3');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''X7'' → state = ''s2''', '["city"]', 'city = ''X7''', '"city" = ''X7''', 'state', 1, 1, 0.0125, 's2');
INSERT INTO tablelaw.decision_rules VALUES (2, 'certain', 'city = ''X8'' → state = ''s3''', '["city"]', 'city = ''X8''', '"city" = ''X8''', 'state', 1, 1, 0.0125, 's3');
INSERT INTO tablelaw.decisions VALUES (1, 1, 1, 'positive_region', 'value', '["city"]', '["city"]', 400, true, true, 'state', NULL, 400, 'CASE
  WHEN "city" = ''c0'' THEN ''s0''
  WHEN "city" = ''c1'' THEN ''s1''
  WHEN "city" = ''c2'' THEN ''s2''
  WHEN "city" = ''c3'' THEN ''s3''
  WHEN "city" = ''c4'' THEN ''s4''
  WHEN "city" = ''c5'' THEN ''s0''
  WHEN "city" = ''c6'' THEN ''s1''
  WHEN "city" = ''c8'' THEN ''s3''
  WHEN "city" = ''c9'' THEN ''s4''
  WHEN "city" = ''c7'' THEN ''s2''
  WHEN "city" = ''X7'' THEN ''s2''
END', 1, 1, 1, 0, 0);
INSERT INTO tablelaw.decisions VALUES (2, 2, 1, 'positive_region', 'value', '["city"]', '["city"]', 400, true, true, 'state', NULL, 400, 'CASE
  WHEN "city" = ''c0'' THEN ''s0''
  WHEN "city" = ''c1'' THEN ''s1''
  WHEN "city" = ''c2'' THEN ''s2''
  WHEN "city" = ''c3'' THEN ''s3''
  WHEN "city" = ''c4'' THEN ''s4''
  WHEN "city" = ''c5'' THEN ''s0''
  WHEN "city" = ''c6'' THEN ''s1''
  WHEN "city" = ''c9'' THEN ''s4''
  WHEN "city" = ''c7'' THEN ''s2''
  WHEN "city" = ''c8'' THEN ''s3''
  WHEN "city" = ''X7'' THEN ''s2''
  WHEN "city" = ''X8'' THEN ''s3''
END', 1, 1, 1, 0, 0);
INSERT INTO tablelaw.discoveries VALUES (1, '02341c8e8e2e3f09', 'dependency', 'zip → state', '["zip"]', 'ignore', true, 'state', 0, 400, 1, 1, 1, 1, 1, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, 'f7021f8259955c1c', 'dependency', 'city → state', '["city"]', 'ignore', true, 'state', 0, 400, 1, 1, 1, 1, 1, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, 'edda6ee4b5b21b3c', 'dependency', 'zip → city', '["zip"]', 'ignore', true, 'city', 1, 400, 0.9944613334, 0.99525, 0.95, 0.995125, 0.9522625, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, 'c0133eb7133f7980', 'key', 'unique (id)', '["id"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, 'b32f53212426ac64', 'key', 'unique (email)', '["email"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, 'd0642833b237994d', 'key', 'unique (net)', '["net"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (1, '20d27160a5ddae81', 'key', 'unique (vat)', '["vat"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, '02341c8e8e2e3f09', 'dependency', 'zip → state', '["zip"]', 'ignore', true, 'state', 0, 400, 1, 1, 1, 1, 1, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, 'f7021f8259955c1c', 'dependency', 'city → state', '["city"]', 'ignore', true, 'state', 0, 400, 1, 1, 1, 1, 1, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, 'edda6ee4b5b21b3c', 'dependency', 'zip → city', '["zip"]', 'ignore', true, 'city', 2, 400, 0.9889286606, 0.9905, 0.9, 0.99025, 0.904525, true, NULL, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, 'c0133eb7133f7980', 'key', 'unique (id)', '["id"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, 'b32f53212426ac64', 'key', 'unique (email)', '["email"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, 'd0642833b237994d', 'key', 'unique (net)', '["net"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.discoveries VALUES (2, '20d27160a5ddae81', 'key', 'unique (vat)', '["vat"]', 'ignore', true, NULL, 0, 400, NULL, NULL, NULL, NULL, NULL, true, false, false, NULL);
INSERT INTO tablelaw.mutes VALUES ('e75ffc55257dbbf1', 'df481223ddec72ff03120e663b6144e7', '{"id": 8}', NULL, 2, 'nightly', 'shop', 'main.orders', 'zip → city', 'desk', '2027-01-04 15:30:43.454069+00', NULL);
INSERT INTO tablelaw.mutes VALUES ('e75ffc55257dbbf1', '74c28d07f6606c1649bd6ad736ef9914', '{"id": 7}', NULL, 2, 'nightly', 'shop', 'main.orders', 'zip → city', 'desk', '2027-01-04 15:30:43.454069+00', NULL);
INSERT INTO tablelaw.mutes VALUES ('7e44d121ab66b796', '1a8b6f3a88377d1a6e0d41dac455505b', '{"id": 70}', NULL, 2, 'nightly', 'shop', 'main.orders', 'net ~> vat', 'desk', '2027-01-04 15:30:43.890112+00', NULL);
INSERT INTO tablelaw.mutes VALUES ('b32f53212426ac64', '', NULL, NULL, 2, 'nightly', 'shop', 'main.orders', 'unique (email)', 'desk', '2027-01-04 15:30:44.200183+00', NULL);
INSERT INTO tablelaw.offenders VALUES (1, '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', '2027-01-04 15:30:40.584577+00', '{"id": 27}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (2, '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', '2027-01-04 15:30:40.584577+00', '{"id": 27}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (4, '{"id": 70}', '1a8b6f3a88377d1a6e0d41dac455505b', '2027-01-04 15:30:40.584577+00', '{"id": 69}', NULL, NULL, 20, 900, 1926, NULL);
INSERT INTO tablelaw.offenders VALUES (5, '{"id": 70}', '1a8b6f3a88377d1a6e0d41dac455505b', '2027-01-04 15:30:40.584577+00', '{"id": 72}', NULL, NULL, 109, 179.626865672, 1925.6, NULL);
INSERT INTO tablelaw.offenders VALUES (6, '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', '2027-01-04 15:30:40.584577+00', '{"id": 27}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (6, '{"id": 8}', 'df481223ddec72ff03120e663b6144e7', '2027-01-04 15:30:42.576929+00', '{"id": 28}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (7, '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', '2027-01-04 15:30:40.584577+00', '{"id": 27}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (7, '{"id": 8}', 'df481223ddec72ff03120e663b6144e7', '2027-01-04 15:30:42.576929+00', '{"id": 28}', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.offenders VALUES (10, '{"id": 70}', '1a8b6f3a88377d1a6e0d41dac455505b', '2027-01-04 15:30:40.584577+00', '{"id": 69}', NULL, NULL, 20, 900, 1926, NULL);
INSERT INTO tablelaw.offenders VALUES (11, '{"id": 70}', '1a8b6f3a88377d1a6e0d41dac455505b', '2027-01-04 15:30:40.584577+00', '{"id": 72}', NULL, NULL, 109, 179.626865672, 1925.6, NULL);
INSERT INTO tablelaw.reducts VALUES (1, '["city"]', 'city', true);
INSERT INTO tablelaw.reducts VALUES (2, '["city"]', 'city', true);
INSERT INTO tablelaw.runs VALUES (1, 'nightly', 'check_failed', '2027-01-04', NULL, NULL, '2027-01-04 15:30:39.532353+00', '2027-01-04 15:30:40.750752+00', 1, false, true, NULL, 'host', 17488, NULL, 'shop', '["main.orders"]');
INSERT INTO tablelaw.runs VALUES (2, 'nightly', 'check_failed', '2027-01-04', NULL, NULL, '2027-01-04 15:30:41.474396+00', '2027-01-04 15:30:42.865701+00', 1, false, true, NULL, 'host', 17488, NULL, 'shop', '["main.orders"]');
INSERT INTO tablelaw.secrets VALUES ('fingerprints', '1b69f730cc5893bba3d32f1763b444843ab4ba38c7b6d76268c0940087d043f4');
INSERT INTO tablelaw.suspects VALUES (1, 'e75ffc55257dbbf1', 'zip → city', '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', 'city', 0.95, '{"id": 27}', NULL, NULL);
INSERT INTO tablelaw.suspects VALUES (2, 'e75ffc55257dbbf1', 'zip → city', '{"id": 7}', '74c28d07f6606c1649bd6ad736ef9914', 'city', 0.95, '{"id": 27}', NULL, NULL);
INSERT INTO tablelaw.suspects VALUES (2, 'e75ffc55257dbbf1', 'zip → city', '{"id": 8}', 'df481223ddec72ff03120e663b6144e7', 'city', 0.95, '{"id": 28}', NULL, NULL);
INSERT INTO tablelaw.targets VALUES (1, 'main.orders', 'shop', 'nightly', 2, 2, '2027-01-04 15:30:42.576929+00');
INSERT INTO tablelaw.tolerance_findings VALUES (1, 'b0b714d0f064f767', 'tolerance_dependency', 'vat ~> net', '["vat"]', 0.01, 'net', '["net", "vat"]', 0, 4525, 0);
INSERT INTO tablelaw.tolerance_findings VALUES (1, 'ba4fcbce47a6d375', 'tolerance_dependency', 'net ~> vat', '["net"]', 0.01, 'vat', '["net"]', 1, 4545, 20);
INSERT INTO tablelaw.tolerance_findings VALUES (1, 'c90ab78071469e94', 'tolerance_key', 'email', '["email"]', 0.01, NULL, NULL, NULL, NULL, NULL);
INSERT INTO tablelaw.tolerance_findings VALUES (2, 'b0b714d0f064f767', 'tolerance_dependency', 'vat ~> net', '["vat"]', 0.01, 'net', '["net", "vat"]', 0, 4525, 0);
INSERT INTO tablelaw.tolerance_findings VALUES (2, 'ba4fcbce47a6d375', 'tolerance_dependency', 'net ~> vat', '["net"]', 0.01, 'vat', '["net"]', 1, 4545, 20);
INSERT INTO tablelaw.tolerance_findings VALUES (2, 'c90ab78071469e94', 'tolerance_key', 'email', '["email"]', 0.01, NULL, NULL, NULL, NULL, NULL);
SELECT pg_catalog.setval('tablelaw.attempts_attempt_id_seq', 2, true);
SELECT pg_catalog.setval('tablelaw.checks_check_id_seq', 11, true);
SELECT pg_catalog.setval('tablelaw.decisions_decision_id_seq', 2, true);
SELECT pg_catalog.setval('tablelaw.runs_run_id_seq', 2, true);
SELECT pg_catalog.setval('tablelaw.targets_target_id_seq', 2, true);
ALTER TABLE ONLY tablelaw.acceptances
    ADD CONSTRAINT acceptances_pk PRIMARY KEY (finding_id);
ALTER TABLE ONLY tablelaw.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY tablelaw.attempts
    ADD CONSTRAINT attempts_pk PRIMARY KEY (attempt_id);
ALTER TABLE ONLY tablelaw.checks
    ADD CONSTRAINT checks_pk PRIMARY KEY (check_id);
ALTER TABLE ONLY tablelaw.decisions
    ADD CONSTRAINT decisions_pk PRIMARY KEY (decision_id);
ALTER TABLE ONLY tablelaw.mutes
    ADD CONSTRAINT mutes_pk PRIMARY KEY (finding_id, fingerprint);
ALTER TABLE ONLY tablelaw.runs
    ADD CONSTRAINT runs_job_scheduled_for_attempt_uq UNIQUE (job, scheduled_for, attempt);
ALTER TABLE ONLY tablelaw.runs
    ADD CONSTRAINT runs_lock_uq UNIQUE (lock);
ALTER TABLE ONLY tablelaw.runs
    ADD CONSTRAINT runs_pk PRIMARY KEY (run_id);
ALTER TABLE ONLY tablelaw.schedules
    ADD CONSTRAINT schedules_pk PRIMARY KEY (job);
ALTER TABLE ONLY tablelaw.secrets
    ADD CONSTRAINT secrets_pk PRIMARY KEY (name);
ALTER TABLE ONLY tablelaw.targets
    ADD CONSTRAINT targets_pk PRIMARY KEY (target_id);
ALTER TABLE ONLY tablelaw.targets
    ADD CONSTRAINT targets_table_name_source_job_uq UNIQUE (table_name, source, job);
CREATE INDEX acceptances_discovery_id_ix ON tablelaw.acceptances USING btree (discovery_id);
CREATE INDEX anomaly_pairs_check_id_ix ON tablelaw.anomaly_pairs USING btree (check_id);
CREATE INDEX attempts_run_id_ix ON tablelaw.attempts USING btree (run_id);
CREATE INDEX attempts_target_id_ix ON tablelaw.attempts USING btree (target_id);
CREATE INDEX attributes_decision_id_ix ON tablelaw.attributes USING btree (decision_id);
CREATE INDEX candidate_keys_attempt_id_ix ON tablelaw.candidate_keys USING btree (attempt_id);
CREATE INDEX change_log_attempt_id_ix ON tablelaw.change_log USING btree (attempt_id);
CREATE INDEX checks_attempt_id_ix ON tablelaw.checks USING btree (attempt_id);
CREATE INDEX column_profiles_attempt_id_ix ON tablelaw.column_profiles USING btree (attempt_id);
CREATE INDEX decision_classes_decision_id_ix ON tablelaw.decision_classes USING btree (decision_id);
CREATE INDEX decision_rules_decision_id_ix ON tablelaw.decision_rules USING btree (decision_id);
CREATE INDEX decisions_attempt_id_ix ON tablelaw.decisions USING btree (attempt_id);
CREATE INDEX discoveries_attempt_id_ix ON tablelaw.discoveries USING btree (attempt_id);
CREATE INDEX discoveries_finding_id_ix ON tablelaw.discoveries USING btree (finding_id);
CREATE INDEX distances_decision_id_ix ON tablelaw.distances USING btree (decision_id);
CREATE INDEX inconsistent_rows_decision_id_ix ON tablelaw.inconsistent_rows USING btree (decision_id);
CREATE INDEX normal_forms_attempt_id_ix ON tablelaw.normal_forms USING btree (attempt_id);
CREATE INDEX observations_attempt_id_ix ON tablelaw.observations USING btree (attempt_id);
CREATE INDEX offenders_check_id_ix ON tablelaw.offenders USING btree (check_id);
CREATE INDEX reducts_decision_id_ix ON tablelaw.reducts USING btree (decision_id);
CREATE INDEX runs_job_run_id_ix ON tablelaw.runs USING btree (job, run_id);
CREATE INDEX schema_dependencies_attempt_id_ix ON tablelaw.schema_dependencies USING btree (attempt_id);
CREATE INDEX schema_parts_attempt_id_ix ON tablelaw.schema_parts USING btree (attempt_id);
CREATE INDEX suspects_attempt_id_ix ON tablelaw.suspects USING btree (attempt_id);
CREATE INDEX tolerance_findings_attempt_id_ix ON tablelaw.tolerance_findings USING btree (attempt_id);
CREATE INDEX tree_nodes_decision_id_ix ON tablelaw.tree_nodes USING btree (decision_id);
CREATE INDEX trees_decision_id_ix ON tablelaw.trees USING btree (decision_id);
ALTER TABLE ONLY tablelaw.anomaly_pairs
    ADD CONSTRAINT anomaly_pairs_check_id_fk FOREIGN KEY (check_id) REFERENCES tablelaw.checks(check_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.attempts
    ADD CONSTRAINT attempts_run_id_fk FOREIGN KEY (run_id) REFERENCES tablelaw.runs(run_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.attempts
    ADD CONSTRAINT attempts_target_id_fk FOREIGN KEY (target_id) REFERENCES tablelaw.targets(target_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.attributes
    ADD CONSTRAINT attributes_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.candidate_keys
    ADD CONSTRAINT candidate_keys_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.change_log
    ADD CONSTRAINT change_log_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.checks
    ADD CONSTRAINT checks_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.column_profiles
    ADD CONSTRAINT column_profiles_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.decision_classes
    ADD CONSTRAINT decision_classes_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.decision_rules
    ADD CONSTRAINT decision_rules_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.decisions
    ADD CONSTRAINT decisions_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.discoveries
    ADD CONSTRAINT discoveries_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.distances
    ADD CONSTRAINT distances_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.inconsistent_rows
    ADD CONSTRAINT inconsistent_rows_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.normal_forms
    ADD CONSTRAINT normal_forms_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.observations
    ADD CONSTRAINT observations_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.offenders
    ADD CONSTRAINT offenders_check_id_fk FOREIGN KEY (check_id) REFERENCES tablelaw.checks(check_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.reducts
    ADD CONSTRAINT reducts_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.schema_dependencies
    ADD CONSTRAINT schema_dependencies_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.schema_parts
    ADD CONSTRAINT schema_parts_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.suspects
    ADD CONSTRAINT suspects_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.tolerance_findings
    ADD CONSTRAINT tolerance_findings_attempt_id_fk FOREIGN KEY (attempt_id) REFERENCES tablelaw.attempts(attempt_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.tree_nodes
    ADD CONSTRAINT tree_nodes_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
ALTER TABLE ONLY tablelaw.trees
    ADD CONSTRAINT trees_decision_id_fk FOREIGN KEY (decision_id) REFERENCES tablelaw.decisions(decision_id) ON DELETE CASCADE;
GRANT SELECT ON TABLE tablelaw.alembic_version TO PUBLIC;
