-- Makes the role tablelaw_reader, which can read the store's views and none of the tables beneath.
-- Run it with psql 15 or later once the store exists, and again after an upgrade:
--   READER_PASSWORD=... psql STORE_URL --file config/reader.sql
\set ON_ERROR_STOP on
\getenv password READER_PASSWORD

BEGIN;
SELECT 'CREATE ROLE tablelaw_reader' WHERE to_regrole('tablelaw_reader') IS NULL \gexec
ALTER ROLE tablelaw_reader LOGIN PASSWORD :'password';
ALTER ROLE tablelaw_reader IN DATABASE :"DBNAME" SET search_path = tablelaw;
GRANT USAGE ON SCHEMA tablelaw TO tablelaw_reader;
SELECT format('GRANT SELECT ON tablelaw.%I TO tablelaw_reader', viewname)
FROM pg_views WHERE schemaname = 'tablelaw' \gexec
COMMIT;
