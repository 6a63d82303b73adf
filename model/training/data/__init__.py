"""From a harvest to the shards that training reads."""
