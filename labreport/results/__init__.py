"""The results of a spec, in memory and in results.json."""
