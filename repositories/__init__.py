"""Git, sources, jobs and safe writes."""
