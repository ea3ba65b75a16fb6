"""Settings of unattended running: alerts, retries and monitoring."""

from pydantic import Field

from tablelaw.config.base import Settings


class AlertSettings(Settings):
    webhook: str = Field(repr=False)
    """Gets a JSON message, which Slack also accepts, when something changes."""


class MonitoringSettings(Settings):
    port: int = Field(ge=0, le=65535)
    """Serves /healthz and /metrics."""
    host: str = "127.0.0.1"


class RetrySettings(Settings):
    attempts: int = Field(default=3, ge=1, le=20)
    """How often a slot is tried when its faults look passing."""
