"""Error-estimation protocols, metrics and tuning."""
