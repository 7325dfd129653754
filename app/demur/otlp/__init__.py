"""OpenTelemetry traces: decoding them, and making a run of each."""
