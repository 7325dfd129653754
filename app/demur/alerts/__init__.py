"""Alerts: rules that watch a project, and the outbox that tells someone."""
