"""Run by tablelaw.store.schema, which supplies the connection, its transaction and the lock."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
