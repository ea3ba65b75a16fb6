BEGIN TRANSACTION;
CREATE TABLE acceptances (
	finding_id TEXT NOT NULL, 
	discovery_id TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	max_error TEXT NOT NULL, 
	nulls TEXT NOT NULL, 
	dependent TEXT, 
	run_id INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	source TEXT NOT NULL, 
	table_name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	author TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	reason TEXT, 
	CONSTRAINT acceptances_pk PRIMARY KEY (finding_id)
);
INSERT INTO "acceptances" VALUES('ff59acf8b23c2d94','02341c8e8e2e3f09','["zip"]','0','ignore','state',1,'nightly','shop','main.orders','zip → state','desk','2027-01-04 15:30:35.966194',NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE anomaly_pairs (
	check_id INTEGER NOT NULL, 
	left_key TEXT NOT NULL, 
	right_key TEXT NOT NULL, 
	determinant_distance DOUBLE NOT NULL, 
	dependent_distance DOUBLE NOT NULL, 
	CONSTRAINT anomaly_pairs_check_id_fk FOREIGN KEY(check_id) REFERENCES checks (check_id) ON DELETE CASCADE
);
INSERT INTO "anomaly_pairs" VALUES(4,'{"id": 69}','{"id": 70}',0.000934579439252,0.900093457944);
INSERT INTO "anomaly_pairs" VALUES(4,'{"id": 70}','{"id": 71}',0.00093370681606,0.899906542056);
INSERT INTO "anomaly_pairs" VALUES(4,'{"id": 70}','{"id": 72}',0.00186567164179,0.899813084112);
INSERT INTO "anomaly_pairs" VALUES(5,'{"id": 70}','{"id": 72}',0.00186567164179,0.899813084112);
INSERT INTO "anomaly_pairs" VALUES(5,'{"id": 70}','{"id": 73}',0.00279589934762,0.899719626168);
INSERT INTO "anomaly_pairs" VALUES(5,'{"id": 70}','{"id": 74}',0.00372439478585,0.899626168224);
INSERT INTO "anomaly_pairs" VALUES(10,'{"id": 69}','{"id": 70}',0.000934579439252,0.900093457944);
INSERT INTO "anomaly_pairs" VALUES(10,'{"id": 70}','{"id": 71}',0.00093370681606,0.899906542056);
INSERT INTO "anomaly_pairs" VALUES(10,'{"id": 70}','{"id": 72}',0.00186567164179,0.899813084112);
INSERT INTO "anomaly_pairs" VALUES(11,'{"id": 70}','{"id": 72}',0.00186567164179,0.899813084112);
INSERT INTO "anomaly_pairs" VALUES(11,'{"id": 70}','{"id": 73}',0.00279589934762,0.899719626168);
INSERT INTO "anomaly_pairs" VALUES(11,'{"id": 70}','{"id": 74}',0.00372439478585,0.899626168224);
CREATE TABLE attempts (
	attempt_id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	target_id INTEGER NOT NULL, 
	status TEXT NOT NULL, 
	finished_at DATETIME NOT NULL, 
	seconds DOUBLE NOT NULL, 
	recipe TEXT NOT NULL, 
	missing BOOLEAN NOT NULL, 
	filtered BOOLEAN NOT NULL, 
	first_result BOOLEAN NOT NULL, 
	reason TEXT, 
	row_count BIGINT, 
	engine TEXT, 
	complete_level INTEGER, 
	CONSTRAINT attempts_pk PRIMARY KEY (attempt_id), 
	CONSTRAINT attempts_run_id_fk FOREIGN KEY(run_id) REFERENCES runs (run_id) ON DELETE CASCADE, 
	CONSTRAINT attempts_target_id_fk FOREIGN KEY(target_id) REFERENCES targets (target_id) ON DELETE CASCADE
);
INSERT INTO "attempts" VALUES(1,1,1,'ok','2027-01-04 15:30:35.507443',2.28880983270000797351e+01,'{"source": {"url": "<folder>/shop.duckdb"}, "table": {"key": ["id"], "audits": [{"name": "vat", "determinant": ["net"], "dependent": ["vat"], "max_pairs": 3}, {"name": "loose", "determinant": ["net"], "dependent": ["vat"], "tolerance": "0.05", "max_pairs": 3}], "name": "main.orders", "discovery": {"max_error": "0.05", "max_lhs": 1, "keep": "useful", "tolerance": "0.01"}}, "run_date": "2027-01-04", "limits": {}}',0,0,1,NULL,400,'hybrid',NULL);
INSERT INTO "attempts" VALUES(2,2,1,'ok','2027-01-04 15:30:37.185470',7.70759765000093466369e-01,'{"source": {"url": "<folder>/shop.duckdb"}, "table": {"key": ["id"], "audits": [{"name": "vat", "determinant": ["net"], "dependent": ["vat"], "max_pairs": 3}, {"name": "loose", "determinant": ["net"], "dependent": ["vat"], "tolerance": "0.05", "max_pairs": 3}], "name": "main.orders", "discovery": {"max_error": "0.05", "max_lhs": 1, "keep": "useful", "tolerance": "0.01"}}, "run_date": "2027-01-04", "limits": {}}',0,0,0,NULL,400,'hybrid',NULL);
CREATE TABLE attributes (
	decision_id INTEGER NOT NULL, 
	column_name TEXT NOT NULL, 
	role TEXT NOT NULL, 
	significance DOUBLE, 
	cuts TEXT, 
	CONSTRAINT attributes_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
INSERT INTO "attributes" VALUES(1,'city','core',1.0,NULL);
INSERT INTO "attributes" VALUES(2,'city','core',1.0,NULL);
CREATE TABLE candidate_keys (
	attempt_id INTEGER NOT NULL, 
	columns TEXT NOT NULL, 
	label TEXT NOT NULL, 
	duplicate_rows BIGINT, 
	CONSTRAINT candidate_keys_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
CREATE TABLE change_log (
	attempt_id INTEGER NOT NULL, 
	finding_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	change TEXT NOT NULL, 
	error_before DOUBLE, 
	error_after DOUBLE, 
	detail TEXT, 
	CONSTRAINT change_log_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "change_log" VALUES(1,'e75ffc55257dbbf1','rule','zip → city','broken',NULL,0.0025,'fails with 1 row');
INSERT INTO "change_log" VALUES(1,'e75ffc55257dbbf1','rule','zip → city','new',NULL,0.0025,'passes');
INSERT INTO "change_log" VALUES(1,'6af94b4771e5252c','rule','unique (email)','new',NULL,0.0,'passes');
INSERT INTO "change_log" VALUES(1,'7e44d121ab66b796','audit','net ~> vat','broken',NULL,0.0025,'audit vat: fails with 1 row');
INSERT INTO "change_log" VALUES(1,'7e44d121ab66b796','audit','net ~> vat','broken',NULL,0.0025,'audit loose: fails with 1 row');
INSERT INTO "change_log" VALUES(1,'02341c8e8e2e3f09','dependency','zip → state','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(1,'f7021f8259955c1c','dependency','city → state','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(1,'edda6ee4b5b21b3c','dependency','zip → city','new',NULL,0.0025,NULL);
INSERT INTO "change_log" VALUES(1,'c0133eb7133f7980','key','unique (id)','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(1,'b32f53212426ac64','key','unique (email)','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(1,'d0642833b237994d','key','unique (net)','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(1,'20d27160a5ddae81','key','unique (vat)','new',NULL,0.0,NULL);
INSERT INTO "change_log" VALUES(2,'e75ffc55257dbbf1','rule','zip → city','worse',0.0025,0.005,'fails with 2 rows, 1 new');
INSERT INTO "change_log" VALUES(2,'ff59acf8b23c2d94','rule','zip → state','new',NULL,0.0,'passes');
INSERT INTO "change_log" VALUES(2,'edda6ee4b5b21b3c','dependency','zip → city','worse',0.0025,0.005,NULL);
CREATE TABLE checks (
	check_id INTEGER NOT NULL, 
	attempt_id INTEGER NOT NULL, 
	finding_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	dependent TEXT, 
	max_error DOUBLE, 
	nulls TEXT, 
	audit TEXT, 
	same TEXT, 
	strict BOOLEAN, 
	passed BOOLEAN, 
	offending_rows BIGINT, 
	excess_rows BIGINT, 
	reason TEXT, 
	compared_rows BIGINT, 
	rows_not_compared BIGINT, 
	rows_without_neighbours BIGINT, 
	sample TEXT, 
	close_pairs BIGINT, 
	violating_pairs BIGINT, 
	stored_pairs BIGINT, 
	verdict BOOLEAN, 
	open_rows BIGINT, 
	evidence_id INTEGER, 
	CONSTRAINT checks_pk PRIMARY KEY (check_id), 
	CONSTRAINT checks_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "checks" VALUES(1,1,'e75ffc55257dbbf1','rule','zip → city','["zip"]','city',0.0,'equal',NULL,NULL,NULL,0,1,1,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,0,1,NULL);
INSERT INTO "checks" VALUES(2,1,'e75ffc55257dbbf1','rule','zip → city','["zip"]','city',0.05,'equal',NULL,NULL,NULL,1,1,-19,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,1,1,NULL);
INSERT INTO "checks" VALUES(3,1,'6af94b4771e5252c','rule','unique (email)','["email"]',NULL,0.0,'equal',NULL,NULL,NULL,1,0,0,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "checks" VALUES(4,1,'7e44d121ab66b796','audit','net ~> vat','["net"]','vat',NULL,NULL,'vat','[]',0,0,1,1,NULL,400,0,0,NULL,4545,20,3,0,1,NULL);
INSERT INTO "checks" VALUES(5,1,'7e44d121ab66b796','audit','net ~> vat','["net"]','vat',NULL,NULL,'loose','[]',0,0,1,1,NULL,400,0,0,NULL,22482,109,3,0,1,NULL);
INSERT INTO "checks" VALUES(6,2,'e75ffc55257dbbf1','rule','zip → city','["zip"]','city',0.0,'equal',NULL,NULL,NULL,0,2,2,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,0,2,NULL);
INSERT INTO "checks" VALUES(7,2,'e75ffc55257dbbf1','rule','zip → city','["zip"]','city',0.05,'equal',NULL,NULL,NULL,1,2,-18,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,1,2,NULL);
INSERT INTO "checks" VALUES(8,2,'6af94b4771e5252c','rule','unique (email)','["email"]',NULL,0.0,'equal',NULL,NULL,NULL,1,0,0,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "checks" VALUES(9,2,'ff59acf8b23c2d94','rule','zip → state','["zip"]','state',0.0,'ignore',NULL,NULL,NULL,1,0,0,NULL,400,NULL,NULL,NULL,NULL,NULL,NULL,1,0,NULL);
INSERT INTO "checks" VALUES(10,2,'7e44d121ab66b796','audit','net ~> vat','["net"]','vat',NULL,NULL,'vat','[]',0,0,1,1,NULL,400,0,0,NULL,4545,20,3,0,1,NULL);
INSERT INTO "checks" VALUES(11,2,'7e44d121ab66b796','audit','net ~> vat','["net"]','vat',NULL,NULL,'loose','[]',0,0,1,1,NULL,400,0,0,NULL,22482,109,3,0,1,NULL);
CREATE TABLE column_profiles (
	attempt_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	data_type TEXT NOT NULL, 
	null_count BIGINT, 
	distinct_count BIGINT, 
	skipped_reason TEXT, 
	CONSTRAINT column_profiles_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "column_profiles" VALUES(1,1,'id','BIGINT',0,400,NULL);
INSERT INTO "column_profiles" VALUES(1,2,'zip','BIGINT',0,20,NULL);
INSERT INTO "column_profiles" VALUES(1,3,'city','VARCHAR',0,11,NULL);
INSERT INTO "column_profiles" VALUES(1,4,'state','VARCHAR',0,5,NULL);
INSERT INTO "column_profiles" VALUES(1,5,'email','VARCHAR',0,400,NULL);
INSERT INTO "column_profiles" VALUES(1,6,'net','DOUBLE',0,400,NULL);
INSERT INTO "column_profiles" VALUES(1,7,'vat','DOUBLE',0,400,NULL);
INSERT INTO "column_profiles" VALUES(2,1,'id','BIGINT',0,400,NULL);
INSERT INTO "column_profiles" VALUES(2,2,'zip','BIGINT',0,20,NULL);
INSERT INTO "column_profiles" VALUES(2,3,'city','VARCHAR',0,12,NULL);
INSERT INTO "column_profiles" VALUES(2,4,'state','VARCHAR',0,5,NULL);
INSERT INTO "column_profiles" VALUES(2,5,'email','VARCHAR',0,400,NULL);
INSERT INTO "column_profiles" VALUES(2,6,'net','DOUBLE',0,400,NULL);
INSERT INTO "column_profiles" VALUES(2,7,'vat','DOUBLE',0,400,NULL);
CREATE TABLE decision_classes (
	decision_id INTEGER NOT NULL, 
	value TEXT, 
	row_count BIGINT NOT NULL, 
	lower_rows BIGINT NOT NULL, 
	upper_rows BIGINT NOT NULL, 
	boundary_rows BIGINT NOT NULL, 
	quality DOUBLE NOT NULL, 
	CONSTRAINT decision_classes_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
INSERT INTO "decision_classes" VALUES(1,'s0',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(1,'s1',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(1,'s2',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(1,'s3',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(1,'s4',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(2,'s0',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(2,'s1',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(2,'s2',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(2,'s3',80,80,80,0,1.0);
INSERT INTO "decision_classes" VALUES(2,'s4',80,80,80,0,1.0);
CREATE TABLE decision_rules (
	decision_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	premise TEXT NOT NULL, 
	premise_sql TEXT NOT NULL, 
	column_name TEXT NOT NULL, 
	support BIGINT NOT NULL, 
	certainty DOUBLE NOT NULL, 
	coverage DOUBLE NOT NULL, 
	value TEXT, 
	CONSTRAINT decision_rules_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c0'' → state = ''s0''','["city"]','city = ''c0''','"city" = ''c0''','state',40,1.0,0.5,'s0');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c1'' → state = ''s1''','["city"]','city = ''c1''','"city" = ''c1''','state',40,1.0,0.5,'s1');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c2'' → state = ''s2''','["city"]','city = ''c2''','"city" = ''c2''','state',40,1.0,0.5,'s2');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c3'' → state = ''s3''','["city"]','city = ''c3''','"city" = ''c3''','state',40,1.0,0.5,'s3');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c4'' → state = ''s4''','["city"]','city = ''c4''','"city" = ''c4''','state',40,1.0,0.5,'s4');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c5'' → state = ''s0''','["city"]','city = ''c5''','"city" = ''c5''','state',40,1.0,0.5,'s0');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c6'' → state = ''s1''','["city"]','city = ''c6''','"city" = ''c6''','state',40,1.0,0.5,'s1');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c8'' → state = ''s3''','["city"]','city = ''c8''','"city" = ''c8''','state',40,1.0,0.5,'s3');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c9'' → state = ''s4''','["city"]','city = ''c9''','"city" = ''c9''','state',40,1.0,0.5,'s4');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''c7'' → state = ''s2''','["city"]','city = ''c7''','"city" = ''c7''','state',39,1.0,0.4875,'s2');
INSERT INTO "decision_rules" VALUES(1,'certain','city = ''X7'' → state = ''s2''','["city"]','city = ''X7''','"city" = ''X7''','state',1,1.0,0.0125,'s2');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c0'' → state = ''s0''','["city"]','city = ''c0''','"city" = ''c0''','state',40,1.0,0.5,'s0');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c1'' → state = ''s1''','["city"]','city = ''c1''','"city" = ''c1''','state',40,1.0,0.5,'s1');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c2'' → state = ''s2''','["city"]','city = ''c2''','"city" = ''c2''','state',40,1.0,0.5,'s2');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c3'' → state = ''s3''','["city"]','city = ''c3''','"city" = ''c3''','state',40,1.0,0.5,'s3');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c4'' → state = ''s4''','["city"]','city = ''c4''','"city" = ''c4''','state',40,1.0,0.5,'s4');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c5'' → state = ''s0''','["city"]','city = ''c5''','"city" = ''c5''','state',40,1.0,0.5,'s0');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c6'' → state = ''s1''','["city"]','city = ''c6''','"city" = ''c6''','state',40,1.0,0.5,'s1');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c9'' → state = ''s4''','["city"]','city = ''c9''','"city" = ''c9''','state',40,1.0,0.5,'s4');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c7'' → state = ''s2''','["city"]','city = ''c7''','"city" = ''c7''','state',39,1.0,0.4875,'s2');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''c8'' → state = ''s3''','["city"]','city = ''c8''','"city" = ''c8''','state',39,1.0,0.4875,'s3');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''X7'' → state = ''s2''','["city"]','city = ''X7''','"city" = ''X7''','state',1,1.0,0.0125,'s2');
INSERT INTO "decision_rules" VALUES(2,'certain','city = ''X8'' → state = ''s3''','["city"]','city = ''X8''','"city" = ''X8''','state',1,1.0,0.0125,'s3');
CREATE TABLE decisions (
	decision_id INTEGER NOT NULL, 
	attempt_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	criterion TEXT NOT NULL, 
	missing TEXT NOT NULL, 
	conditions TEXT NOT NULL, 
	core TEXT NOT NULL, 
	row_count BIGINT NOT NULL, 
	complete BOOLEAN NOT NULL, 
	rules_complete BOOLEAN NOT NULL, 
	decision TEXT, 
	reason TEXT, 
	positive_rows BIGINT, 
	case_sql TEXT, 
	gamma DOUBLE, 
	r DOUBLE, 
	rn DOUBLE, 
	jaccard DOUBLE, 
	liang DOUBLE, 
	CONSTRAINT decisions_pk PRIMARY KEY (decision_id), 
	CONSTRAINT decisions_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "decisions" VALUES(1,1,1,'positive_region','value','["city"]','["city"]',400,1,1,'state',NULL,400,'CASE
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
END',1.0,1.0,1.0,0.0,0.0);
INSERT INTO "decisions" VALUES(2,2,1,'positive_region','value','["city"]','["city"]',400,1,1,'state',NULL,400,'CASE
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
END',1.0,1.0,1.0,0.0,0.0);
CREATE TABLE discoveries (
	attempt_id INTEGER NOT NULL, 
	finding_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	nulls TEXT NOT NULL, 
	reported BOOLEAN NOT NULL, 
	dependent TEXT, 
	violating_rows BIGINT, 
	compared_rows BIGINT, 
	mu_plus DOUBLE, 
	pdep DOUBLE, 
	gamma DOUBLE, 
	r DOUBLE, 
	rn DOUBLE, 
	accepted BOOLEAN, 
	nullable BOOLEAN, 
	declared BOOLEAN, 
	standing TEXT, 
	CONSTRAINT discoveries_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "discoveries" VALUES(1,'02341c8e8e2e3f09','dependency','zip → state','["zip"]','ignore',1,'state',0,400,1.0,1.0,1.0,1.0,1.0,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(1,'f7021f8259955c1c','dependency','city → state','["city"]','ignore',1,'state',0,400,1.0,1.0,1.0,1.0,1.0,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(1,'edda6ee4b5b21b3c','dependency','zip → city','["zip"]','ignore',1,'city',1,400,0.9944613334,0.99525,0.95,0.995125,0.9522625,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(1,'c0133eb7133f7980','key','unique (id)','["id"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(1,'b32f53212426ac64','key','unique (email)','["email"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(1,'d0642833b237994d','key','unique (net)','["net"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(1,'20d27160a5ddae81','key','unique (vat)','["vat"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(2,'02341c8e8e2e3f09','dependency','zip → state','["zip"]','ignore',1,'state',0,400,1.0,1.0,1.0,1.0,1.0,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(2,'f7021f8259955c1c','dependency','city → state','["city"]','ignore',1,'state',0,400,1.0,1.0,1.0,1.0,1.0,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(2,'edda6ee4b5b21b3c','dependency','zip → city','["zip"]','ignore',1,'city',2,400,0.9889286606,0.9905,0.9,0.99025,0.904525,1,NULL,0,NULL);
INSERT INTO "discoveries" VALUES(2,'c0133eb7133f7980','key','unique (id)','["id"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(2,'b32f53212426ac64','key','unique (email)','["email"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(2,'d0642833b237994d','key','unique (net)','["net"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
INSERT INTO "discoveries" VALUES(2,'20d27160a5ddae81','key','unique (vat)','["vat"]','ignore',1,NULL,0,400,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL);
CREATE TABLE distances (
	decision_id INTEGER NOT NULL, 
	left_columns TEXT NOT NULL, 
	right_columns TEXT NOT NULL, 
	jaccard DOUBLE NOT NULL, 
	liang DOUBLE NOT NULL, 
	left_entropy DOUBLE NOT NULL, 
	right_entropy DOUBLE NOT NULL, 
	CONSTRAINT distances_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
CREATE TABLE inconsistent_rows (
	decision_id INTEGER NOT NULL, 
	row_key TEXT NOT NULL, 
	possible_values TEXT NOT NULL, 
	value TEXT, 
	CONSTRAINT inconsistent_rows_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
CREATE TABLE mutes (
	finding_id TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	row_key TEXT, 
	expires_at DATETIME, 
	run_id INTEGER NOT NULL, 
	job TEXT NOT NULL, 
	source TEXT NOT NULL, 
	table_name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	author TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	reason TEXT, 
	CONSTRAINT mutes_pk PRIMARY KEY (finding_id, fingerprint)
);
INSERT INTO "mutes" VALUES('e75ffc55257dbbf1','1229c78fea75933a4bfc4b2654e4fee2','{"id": 7}',NULL,2,'nightly','shop','main.orders','zip → city','desk','2027-01-04 15:30:37.667984',NULL);
INSERT INTO "mutes" VALUES('e75ffc55257dbbf1','ea1812803cc5911a06dda8705c7b346b','{"id": 8}',NULL,2,'nightly','shop','main.orders','zip → city','desk','2027-01-04 15:30:37.667984',NULL);
INSERT INTO "mutes" VALUES('7e44d121ab66b796','37acd8a80ece579ae71fe39f8090ee1d','{"id": 70}',NULL,2,'nightly','shop','main.orders','net ~> vat','desk','2027-01-04 15:30:37.924604',NULL);
INSERT INTO "mutes" VALUES('b32f53212426ac64','',NULL,NULL,2,'nightly','shop','main.orders','unique (email)','desk','2027-01-04 15:30:38.208043',NULL);
CREATE TABLE normal_forms (
	attempt_id INTEGER NOT NULL, 
	normal_form TEXT NOT NULL, 
	basis TEXT NOT NULL, 
	lossless BOOLEAN NOT NULL, 
	ddl TEXT NOT NULL, 
	CONSTRAINT normal_forms_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
CREATE TABLE observations (
	attempt_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	message TEXT NOT NULL, 
	row_count BIGINT, 
	CONSTRAINT observations_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
CREATE TABLE offenders (
	check_id INTEGER NOT NULL, 
	row_key TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	first_seen_at DATETIME NOT NULL, 
	witness_key TEXT, 
	observed TEXT, 
	expected TEXT, 
	neighbours BIGINT, 
	score DOUBLE, 
	impact DOUBLE, 
	point TEXT, 
	CONSTRAINT offenders_check_id_fk FOREIGN KEY(check_id) REFERENCES checks (check_id) ON DELETE CASCADE
);
INSERT INTO "offenders" VALUES(1,'{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','2027-01-04 15:30:35.507443','{"id": 27}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(2,'{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','2027-01-04 15:30:35.507443','{"id": 27}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(4,'{"id": 70}','37acd8a80ece579ae71fe39f8090ee1d','2027-01-04 15:30:35.507443','{"id": 69}',NULL,NULL,20,900.0,1926.0,NULL);
INSERT INTO "offenders" VALUES(5,'{"id": 70}','37acd8a80ece579ae71fe39f8090ee1d','2027-01-04 15:30:35.507443','{"id": 72}',NULL,NULL,109,179.626865672,1925.6,NULL);
INSERT INTO "offenders" VALUES(6,'{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','2027-01-04 15:30:35.507443','{"id": 27}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(6,'{"id": 8}','ea1812803cc5911a06dda8705c7b346b','2027-01-04 15:30:37.185470','{"id": 28}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(7,'{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','2027-01-04 15:30:35.507443','{"id": 27}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(7,'{"id": 8}','ea1812803cc5911a06dda8705c7b346b','2027-01-04 15:30:37.185470','{"id": 28}',NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "offenders" VALUES(10,'{"id": 70}','37acd8a80ece579ae71fe39f8090ee1d','2027-01-04 15:30:35.507443','{"id": 69}',NULL,NULL,20,900.0,1926.0,NULL);
INSERT INTO "offenders" VALUES(11,'{"id": 70}','37acd8a80ece579ae71fe39f8090ee1d','2027-01-04 15:30:35.507443','{"id": 72}',NULL,NULL,109,179.626865672,1925.6,NULL);
CREATE TABLE reducts (
	decision_id INTEGER NOT NULL, 
	columns TEXT NOT NULL, 
	label TEXT NOT NULL, 
	greedy BOOLEAN NOT NULL, 
	CONSTRAINT reducts_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
INSERT INTO "reducts" VALUES(1,'["city"]','city',1);
INSERT INTO "reducts" VALUES(2,'["city"]','city',1);
CREATE TABLE runs (
	run_id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	job TEXT NOT NULL, 
	status TEXT NOT NULL, 
	run_date DATE NOT NULL, 
	reason TEXT, 
	scheduled_for DATETIME, 
	started_at DATETIME, 
	finished_at DATETIME, 
	attempt INTEGER NOT NULL, 
	transient BOOLEAN NOT NULL, 
	alerted BOOLEAN NOT NULL, 
	lock TEXT, 
	host TEXT, 
	pid INTEGER, 
	heartbeat DOUBLE, 
	source TEXT, 
	planned TEXT, 
	CONSTRAINT runs_job_scheduled_for_attempt_uq UNIQUE (job, scheduled_for, attempt), 
	CONSTRAINT runs_lock_uq UNIQUE (lock)
);
INSERT INTO "runs" VALUES(1,'nightly','check_failed','2027-01-04',NULL,NULL,'2027-01-04 15:30:12.371361','2027-01-04 15:30:35.613245',1,0,1,NULL,'host',17488,NULL,'shop','["main.orders"]');
INSERT INTO "runs" VALUES(2,'nightly','check_failed','2027-01-04',NULL,NULL,'2027-01-04 15:30:36.218584','2027-01-04 15:30:37.361943',1,0,1,NULL,'host',17488,NULL,'shop','["main.orders"]');
CREATE TABLE schedules (
	job TEXT NOT NULL, 
	schedule TEXT NOT NULL, 
	since DATETIME NOT NULL, 
	CONSTRAINT schedules_pk PRIMARY KEY (job)
);
CREATE TABLE schema_dependencies (
	attempt_id INTEGER NOT NULL, 
	role TEXT NOT NULL, 
	label TEXT NOT NULL, 
	determinant TEXT NOT NULL, 
	dependent TEXT NOT NULL, 
	implied BOOLEAN NOT NULL, 
	violating_rows BIGINT, 
	CONSTRAINT schema_dependencies_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
CREATE TABLE schema_parts (
	attempt_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	key_columns TEXT NOT NULL, 
	CONSTRAINT schema_parts_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
CREATE TABLE secrets (
	name TEXT NOT NULL, 
	secret TEXT NOT NULL, 
	CONSTRAINT secrets_pk PRIMARY KEY (name)
);
INSERT INTO "secrets" VALUES('fingerprints','9a561871842a3e3bc6f3ab3840580b3609a7f893a1594a5c27ee9a53908d94ed');
CREATE TABLE suspects (
	attempt_id INTEGER NOT NULL, 
	finding_id TEXT NOT NULL, 
	label TEXT NOT NULL, 
	row_key TEXT NOT NULL, 
	fingerprint TEXT NOT NULL, 
	column_name TEXT NOT NULL, 
	confidence DOUBLE NOT NULL, 
	witness_key TEXT, 
	observed TEXT, 
	expected TEXT, 
	CONSTRAINT suspects_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "suspects" VALUES(1,'e75ffc55257dbbf1','zip → city','{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','city',0.95,'{"id": 27}',NULL,NULL);
INSERT INTO "suspects" VALUES(2,'e75ffc55257dbbf1','zip → city','{"id": 7}','1229c78fea75933a4bfc4b2654e4fee2','city',0.95,'{"id": 27}',NULL,NULL);
INSERT INTO "suspects" VALUES(2,'e75ffc55257dbbf1','zip → city','{"id": 8}','ea1812803cc5911a06dda8705c7b346b','city',0.95,'{"id": 28}',NULL,NULL);
CREATE TABLE targets (
	target_id INTEGER NOT NULL, 
	table_name TEXT NOT NULL, 
	source TEXT NOT NULL, 
	job TEXT NOT NULL, 
	latest_id INTEGER, 
	published_id INTEGER, 
	last_success_at DATETIME, 
	CONSTRAINT targets_pk PRIMARY KEY (target_id), 
	CONSTRAINT targets_table_name_source_job_uq UNIQUE (table_name, source, job)
);
INSERT INTO "targets" VALUES(1,'main.orders','shop','nightly',2,2,'2027-01-04 15:30:37.185470');
CREATE TABLE tolerance_findings (
	attempt_id INTEGER NOT NULL, 
	finding_id TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	label TEXT NOT NULL, 
	columns TEXT NOT NULL, 
	tolerance DOUBLE NOT NULL, 
	dependent TEXT, 
	closure TEXT, 
	violating_rows BIGINT, 
	close_pairs BIGINT, 
	violating_pairs BIGINT, 
	CONSTRAINT tolerance_findings_attempt_id_fk FOREIGN KEY(attempt_id) REFERENCES attempts (attempt_id) ON DELETE CASCADE
);
INSERT INTO "tolerance_findings" VALUES(1,'b0b714d0f064f767','tolerance_dependency','vat ~> net','["vat"]',0.01,'net','["net", "vat"]',0,4525,0);
INSERT INTO "tolerance_findings" VALUES(1,'ba4fcbce47a6d375','tolerance_dependency','net ~> vat','["net"]',0.01,'vat','["net"]',1,4545,20);
INSERT INTO "tolerance_findings" VALUES(1,'c90ab78071469e94','tolerance_key','email','["email"]',0.01,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "tolerance_findings" VALUES(2,'b0b714d0f064f767','tolerance_dependency','vat ~> net','["vat"]',0.01,'net','["net", "vat"]',0,4525,0);
INSERT INTO "tolerance_findings" VALUES(2,'ba4fcbce47a6d375','tolerance_dependency','net ~> vat','["net"]',0.01,'vat','["net"]',1,4545,20);
INSERT INTO "tolerance_findings" VALUES(2,'c90ab78071469e94','tolerance_key','email','["email"]',0.01,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE tree_nodes (
	decision_id INTEGER NOT NULL, 
	node INTEGER NOT NULL, 
	depth INTEGER NOT NULL, 
	entropy DOUBLE NOT NULL, 
	row_count BIGINT NOT NULL, 
	correct_rows BIGINT NOT NULL, 
	parent INTEGER, 
	branch TEXT, 
	split_column TEXT, 
	gain DOUBLE, 
	prediction TEXT, 
	CONSTRAINT tree_nodes_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
CREATE TABLE trees (
	decision_id INTEGER NOT NULL, 
	key_columns TEXT NOT NULL, 
	pruned_columns TEXT NOT NULL, 
	held_out_rows BIGINT NOT NULL, 
	accuracy DOUBLE, 
	unpruned_accuracy DOUBLE, 
	CONSTRAINT trees_decision_id_fk FOREIGN KEY(decision_id) REFERENCES decisions (decision_id) ON DELETE CASCADE
);
CREATE INDEX runs_job_run_id_ix ON runs (job, run_id);
CREATE INDEX acceptances_discovery_id_ix ON acceptances (discovery_id);
CREATE INDEX attempts_run_id_ix ON attempts (run_id);
CREATE INDEX attempts_target_id_ix ON attempts (target_id);
CREATE INDEX column_profiles_attempt_id_ix ON column_profiles (attempt_id);
CREATE INDEX discoveries_finding_id_ix ON discoveries (finding_id);
CREATE INDEX discoveries_attempt_id_ix ON discoveries (attempt_id);
CREATE INDEX observations_attempt_id_ix ON observations (attempt_id);
CREATE INDEX suspects_attempt_id_ix ON suspects (attempt_id);
CREATE INDEX tolerance_findings_attempt_id_ix ON tolerance_findings (attempt_id);
CREATE INDEX checks_attempt_id_ix ON checks (attempt_id);
CREATE INDEX decisions_attempt_id_ix ON decisions (attempt_id);
CREATE INDEX normal_forms_attempt_id_ix ON normal_forms (attempt_id);
CREATE INDEX schema_dependencies_attempt_id_ix ON schema_dependencies (attempt_id);
CREATE INDEX candidate_keys_attempt_id_ix ON candidate_keys (attempt_id);
CREATE INDEX schema_parts_attempt_id_ix ON schema_parts (attempt_id);
CREATE INDEX change_log_attempt_id_ix ON change_log (attempt_id);
CREATE INDEX offenders_check_id_ix ON offenders (check_id);
CREATE INDEX anomaly_pairs_check_id_ix ON anomaly_pairs (check_id);
CREATE INDEX decision_classes_decision_id_ix ON decision_classes (decision_id);
CREATE INDEX attributes_decision_id_ix ON attributes (decision_id);
CREATE INDEX reducts_decision_id_ix ON reducts (decision_id);
CREATE INDEX inconsistent_rows_decision_id_ix ON inconsistent_rows (decision_id);
CREATE INDEX decision_rules_decision_id_ix ON decision_rules (decision_id);
CREATE INDEX distances_decision_id_ix ON distances (decision_id);
CREATE INDEX trees_decision_id_ix ON trees (decision_id);
CREATE INDEX tree_nodes_decision_id_ix ON tree_nodes (decision_id);
CREATE VIEW current_decisions AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, decisions.missing, decisions.conditions, decisions.core, decisions.row_count, decisions.positive_rows, decisions.gamma, decisions.r, decisions.rn, decisions.jaccard, decisions.liang, decisions.complete, decisions.rules_complete, decisions.reason, decisions.case_sql 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id;
CREATE VIEW current_decision_classes AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, decision_classes.value, decision_classes.row_count, decision_classes.lower_rows, decision_classes.upper_rows, decision_classes.boundary_rows, decision_classes.quality 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN decision_classes ON decisions.decision_id = decision_classes.decision_id;
CREATE VIEW current_attributes AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, attributes.column_name, attributes.role, attributes.significance, attributes.cuts 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN attributes ON decisions.decision_id = attributes.decision_id;
CREATE VIEW current_reducts AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, decisions.missing, decisions.complete, reducts.columns AS reduct, reducts.label, reducts.greedy 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN reducts ON decisions.decision_id = reducts.decision_id;
CREATE VIEW current_inconsistent_rows AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, inconsistent_rows.row_key, inconsistent_rows.value, inconsistent_rows.possible_values 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN inconsistent_rows ON decisions.decision_id = inconsistent_rows.decision_id;
CREATE VIEW current_decision_rules AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, decision_rules.kind, decision_rules.label, decision_rules.columns AS premise_columns, decision_rules.premise, decision_rules.premise_sql, decision_rules.column_name, decision_rules.value, decision_rules.support, decision_rules.certainty, decision_rules.coverage 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN decision_rules ON decisions.decision_id = decision_rules.decision_id;
CREATE VIEW current_distances AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, distances.left_columns, distances.right_columns, distances.jaccard, distances.liang, distances.left_entropy, distances.right_entropy 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN distances ON decisions.decision_id = distances.decision_id;
CREATE VIEW current_trees AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, trees.key_columns, trees.pruned_columns, trees.held_out_rows, trees.accuracy, trees.unpruned_accuracy 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN trees ON decisions.decision_id = trees.decision_id;
CREATE VIEW current_tree_nodes AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, decisions.position AS entry, decisions.decision, decisions.criterion, tree_nodes.node, tree_nodes.parent, tree_nodes.depth, tree_nodes.branch, tree_nodes.split_column, tree_nodes.gain, tree_nodes.entropy, tree_nodes.prediction, tree_nodes.row_count, tree_nodes.correct_rows 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN decisions ON attempts.attempt_id = decisions.attempt_id JOIN tree_nodes ON decisions.decision_id = tree_nodes.decision_id;
CREATE VIEW current_normal_forms AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, normal_forms.normal_form, normal_forms.basis, normal_forms.lossless, normal_forms.ddl 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN normal_forms ON attempts.attempt_id = normal_forms.attempt_id;
CREATE VIEW current_schema_dependencies AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, schema_dependencies.role, schema_dependencies.label, schema_dependencies.determinant, schema_dependencies.dependent, schema_dependencies.implied, schema_dependencies.violating_rows 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN schema_dependencies ON attempts.attempt_id = schema_dependencies.attempt_id;
CREATE VIEW current_candidate_keys AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, candidate_keys.columns AS key_columns, candidate_keys.label, candidate_keys.duplicate_rows 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN candidate_keys ON attempts.attempt_id = candidate_keys.attempt_id;
CREATE VIEW current_schema_parts AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, schema_parts.name AS part_name, schema_parts.columns AS column_names, schema_parts.key_columns 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN schema_parts ON attempts.attempt_id = schema_parts.attempt_id;
CREATE VIEW current_rules AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.label, CASE WHEN (checks.passed IS NULL) THEN checks.passed WHEN (checks.passed = 1 OR (EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))))) THEN 1 WHEN ((SELECT count(*) AS count_1 
FROM offenders 
WHERE offenders.check_id = checks.check_id AND (SELECT mutes.fingerprint 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')) AND mutes.fingerprint = offenders.fingerprint) IS NOT NULL) >= checks.excess_rows) THEN 1 ELSE 0 END AS passed, checks.offending_rows AS violating_rows, checks.compared_rows, checks.columns AS determinant, checks.dependent, checks.max_error, checks.nulls, (SELECT count(*) AS count_1 
FROM offenders 
WHERE offenders.check_id = checks.check_id AND (SELECT mutes.fingerprint 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')) AND mutes.fingerprint = offenders.fingerprint) IS NOT NULL) AS muted_rows, EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))) AS muted, checks.reason 
FROM targets JOIN attempts ON attempts.attempt_id = targets.latest_id JOIN checks ON attempts.attempt_id = checks.attempt_id 
WHERE checks.kind = 'rule';
CREATE VIEW current_violations AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.label, checks.max_error, checks.nulls, offenders.row_key, offenders.witness_key, offenders.observed, offenders.expected, offenders.first_seen_at, CASE WHEN (EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('', offenders.fingerprint) AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')))) THEN 'muted' ELSE 'open' END AS triage 
FROM targets JOIN checks AS latest ON latest.attempt_id = targets.latest_id JOIN checks ON checks.check_id = coalesce(latest.evidence_id, latest.check_id) JOIN attempts ON attempts.attempt_id = checks.attempt_id JOIN offenders ON offenders.check_id = checks.check_id 
WHERE latest.kind = 'rule';
CREATE VIEW rule_history AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, runs.run_date, runs.started_at, checks.finding_id, checks.label, checks.verdict AS passed, checks.offending_rows AS violating_rows, checks.compared_rows, checks.open_rows, checks.max_error, checks.nulls 
FROM targets JOIN attempts ON targets.target_id = attempts.target_id JOIN runs ON runs.run_id = attempts.run_id JOIN checks ON checks.attempt_id = attempts.attempt_id 
WHERE checks.kind = 'rule';
CREATE VIEW current_audits AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.label, CASE WHEN (checks.passed IS NULL) THEN checks.passed WHEN (checks.passed = 1 OR (EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))))) THEN 1 WHEN ((SELECT count(*) AS count_1 
FROM offenders 
WHERE offenders.check_id = checks.check_id AND (SELECT mutes.fingerprint 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')) AND mutes.fingerprint = offenders.fingerprint) IS NOT NULL) >= checks.excess_rows) THEN 1 ELSE 0 END AS passed, checks.audit, checks.columns AS determinant, checks.same, checks.dependent, checks.strict, checks.close_pairs, checks.violating_pairs, checks.stored_pairs, checks.offending_rows AS flagged_rows, checks.rows_not_compared, checks.rows_without_neighbours, (SELECT count(*) AS count_1 
FROM offenders 
WHERE offenders.check_id = checks.check_id AND (SELECT mutes.fingerprint 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')) AND mutes.fingerprint = offenders.fingerprint) IS NOT NULL) AS muted_rows, EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))) AS muted, checks.reason 
FROM targets JOIN attempts ON attempts.attempt_id = targets.latest_id JOIN checks ON attempts.attempt_id = checks.attempt_id 
WHERE checks.kind = 'audit';
CREATE VIEW current_anomaly_pairs AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.audit, checks.dependent, anomaly_pairs.left_key, anomaly_pairs.right_key, anomaly_pairs.determinant_distance, anomaly_pairs.dependent_distance 
FROM targets JOIN checks AS latest ON latest.attempt_id = targets.latest_id JOIN checks ON checks.check_id = coalesce(latest.evidence_id, latest.check_id) JOIN attempts ON attempts.attempt_id = checks.attempt_id JOIN anomaly_pairs ON anomaly_pairs.check_id = checks.check_id 
WHERE latest.kind = 'audit';
CREATE VIEW current_anomaly_rows AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.audit, checks.dependent, offenders.row_key, offenders.neighbours, offenders.score, offenders.impact, offenders.witness_key, offenders.point, offenders.observed, offenders.expected, offenders.first_seen_at, CASE WHEN (EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = checks.finding_id AND mutes.fingerprint IN ('', offenders.fingerprint) AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')))) THEN 'muted' ELSE 'open' END AS triage 
FROM targets JOIN checks AS latest ON latest.attempt_id = targets.latest_id JOIN checks ON checks.check_id = coalesce(latest.evidence_id, latest.check_id) JOIN attempts ON attempts.attempt_id = checks.attempt_id JOIN offenders ON offenders.check_id = checks.check_id 
WHERE latest.kind = 'audit';
CREATE VIEW current_audit_samples AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, checks.finding_id, checks.audit, checks.dependent, checks.sample AS points 
FROM targets JOIN checks AS latest ON latest.attempt_id = targets.latest_id JOIN checks ON checks.check_id = coalesce(latest.evidence_id, latest.check_id) JOIN attempts ON attempts.attempt_id = checks.attempt_id 
WHERE latest.kind = 'audit' AND checks.sample IS NOT NULL;
CREATE VIEW audit_history AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, runs.run_date, runs.started_at, checks.finding_id, checks.label, checks.audit, checks.dependent, checks.verdict AS passed, checks.close_pairs, checks.violating_pairs, checks.stored_pairs, checks.offending_rows AS flagged_rows, checks.rows_not_compared, checks.rows_without_neighbours, checks.open_rows 
FROM targets JOIN attempts ON targets.target_id = attempts.target_id JOIN runs ON runs.run_id = attempts.run_id JOIN checks ON checks.attempt_id = attempts.attempt_id 
WHERE checks.kind = 'audit';
CREATE VIEW current_dependencies AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, discoveries.finding_id, discoveries.label, discoveries.columns AS determinant, discoveries.dependent, discoveries.violating_rows, discoveries.compared_rows, coalesce(CAST(discoveries.violating_rows AS DOUBLE) / nullif(discoveries.compared_rows, 0), 0.0) AS g3, discoveries.mu_plus, discoveries.pdep, discoveries.gamma, discoveries.r, discoveries.rn, discoveries.nulls, discoveries.declared, EXISTS (SELECT * 
FROM acceptances 
WHERE acceptances.discovery_id = discoveries.finding_id) AS accepted_as_rule, EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = discoveries.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))) AS muted 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN discoveries ON attempts.attempt_id = discoveries.attempt_id 
WHERE discoveries.kind = 'dependency' AND discoveries.reported = 1;
CREATE VIEW current_keys AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, discoveries.finding_id, discoveries.label, discoveries.columns AS key_columns, discoveries.violating_rows AS duplicate_rows, discoveries.compared_rows, discoveries.nullable, discoveries.nulls, discoveries.declared, EXISTS (SELECT * 
FROM acceptances 
WHERE acceptances.discovery_id = discoveries.finding_id) AS accepted_as_rule, EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = discoveries.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))) AS muted 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN discoveries ON attempts.attempt_id = discoveries.attempt_id 
WHERE discoveries.kind = 'key' AND discoveries.reported = 1;
CREATE VIEW dependency_history AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, runs.run_date, runs.started_at, discoveries.finding_id, discoveries.kind, discoveries.label, discoveries.violating_rows, discoveries.compared_rows, coalesce(CAST(discoveries.violating_rows AS DOUBLE) / nullif(discoveries.compared_rows, 0), 0.0) AS g3, discoveries.mu_plus, discoveries.nulls, discoveries.accepted, discoveries.reported 
FROM targets JOIN attempts ON targets.target_id = attempts.target_id JOIN runs ON runs.run_id = attempts.run_id JOIN discoveries ON discoveries.attempt_id = attempts.attempt_id 
WHERE discoveries.violating_rows IS NOT NULL;
CREATE VIEW current_observations AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, observations.kind, observations.columns AS column_names, observations.message, observations.row_count 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN observations ON attempts.attempt_id = observations.attempt_id;
CREATE VIEW current_suspects AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, suspects.finding_id, suspects.label, suspects.row_key, suspects.column_name, suspects.confidence, suspects.witness_key, suspects.observed, suspects.expected, CASE WHEN (EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = suspects.finding_id AND mutes.fingerprint IN ('', suspects.fingerprint) AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now')))) THEN 'muted' ELSE 'open' END AS triage 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN suspects ON attempts.attempt_id = suspects.attempt_id;
CREATE VIEW current_tolerance_dependencies AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, tolerance_findings.finding_id, tolerance_findings.label, tolerance_findings.columns AS determinant, tolerance_findings.dependent, tolerance_findings.tolerance, tolerance_findings.close_pairs, tolerance_findings.violating_pairs, tolerance_findings.violating_rows, tolerance_findings.closure 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN tolerance_findings ON attempts.attempt_id = tolerance_findings.attempt_id 
WHERE tolerance_findings.kind = 'tolerance_dependency';
CREATE VIEW current_tolerance_keys AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, tolerance_findings.finding_id, tolerance_findings.label, tolerance_findings.columns AS key_columns, tolerance_findings.tolerance 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN tolerance_findings ON attempts.attempt_id = tolerance_findings.attempt_id 
WHERE tolerance_findings.kind = 'tolerance_key';
CREATE VIEW run_history AS SELECT runs.run_id, runs.job, runs.status, runs.reason, runs.run_date, runs.scheduled_for, runs.attempt, runs.started_at, runs.finished_at 
FROM runs;
CREATE VIEW current_tables AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, attempts.status, attempts.reason, attempts.row_count, attempts.engine, attempts.seconds, attempts.complete_level, attempts.filtered, attempts.missing, attempts.finished_at, targets.last_success_at, result.run_id AS published_run_id 
FROM targets JOIN attempts ON attempts.attempt_id = targets.latest_id LEFT OUTER JOIN attempts AS result ON result.attempt_id = targets.published_id;
CREATE VIEW table_history AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, runs.run_date, runs.started_at, attempts.status, attempts.reason, attempts.row_count, attempts.engine, attempts.seconds 
FROM targets JOIN attempts ON targets.target_id = attempts.target_id JOIN runs ON runs.run_id = attempts.run_id;
CREATE VIEW current_columns AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, column_profiles.position, column_profiles.name AS column_name, column_profiles.data_type, column_profiles.null_count, column_profiles.distinct_count, column_profiles.skipped_reason 
FROM targets JOIN attempts ON attempts.attempt_id = targets.published_id JOIN column_profiles ON attempts.attempt_id = column_profiles.attempt_id;
CREATE VIEW changes AS SELECT attempts.run_id, targets.job, targets.source, targets.table_name, runs.run_date, runs.started_at, change_log.finding_id, change_log.kind, change_log.label, change_log.change, change_log.error_before, change_log.error_after, change_log.detail, EXISTS (SELECT * 
FROM mutes 
WHERE mutes.finding_id = change_log.finding_id AND mutes.fingerprint IN ('') AND (mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now'))) AS muted, attempts.first_result, attempts.attempt_id = targets.latest_id AS latest 
FROM targets JOIN attempts ON targets.target_id = attempts.target_id JOIN runs ON runs.run_id = attempts.run_id JOIN change_log ON change_log.attempt_id = attempts.attempt_id;
CREATE VIEW current_mutes AS SELECT mutes.run_id, mutes.job, mutes.source, mutes.table_name, mutes.finding_id, mutes.label, mutes.row_key, mutes.author, mutes.reason, mutes.created_at, mutes.expires_at 
FROM mutes 
WHERE mutes.expires_at IS NULL OR mutes.expires_at > strftime('%Y-%m-%d %H:%M:%f', 'now');
CREATE VIEW current_accepted_rules AS SELECT acceptances.run_id, acceptances.job, acceptances.source, acceptances.table_name, acceptances.finding_id, acceptances.label, acceptances.discovery_id, acceptances.columns AS determinant, acceptances.dependent, CAST(acceptances.max_error AS DOUBLE) AS max_error, acceptances.nulls, acceptances.author, acceptances.reason, acceptances.created_at 
FROM acceptances;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',2);
COMMIT;
