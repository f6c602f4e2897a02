"""Settings in, adapters out. Nothing else chooses or builds one."""
