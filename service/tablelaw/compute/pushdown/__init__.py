"""The engine for tables that outgrow memory: the database groups, the service adds up."""
