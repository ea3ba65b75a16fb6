"""The standard tests that auditors make of a ledger of payments."""
