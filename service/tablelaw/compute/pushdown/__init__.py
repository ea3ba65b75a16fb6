"""This engine serves tables that outgrow memory: the database groups, and the service adds up."""
