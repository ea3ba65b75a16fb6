"""Audits: tolerance audits, tolerance discovery and ledger tests."""
