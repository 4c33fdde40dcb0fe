"""Who does a long list of jobs: this process, local ones or a cluster."""
