"""What keeps a site healthy: its checks, logs, backups and retention."""
