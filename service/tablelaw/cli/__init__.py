"""Commands and terminal output. Commands import their work late, to keep start-up short."""
