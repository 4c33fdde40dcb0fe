"""Workers do a long list of jobs: in this process, in other processes on this machine, or on a cluster."""
