"""Who does a search's jobs: this process, local ones or a cluster."""
