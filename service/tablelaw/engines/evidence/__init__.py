"""The rows behind a finding, as SQL that serves every engine and every source."""
