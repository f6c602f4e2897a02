"""What a team needs of either product: accounts, sharing, budgets, an audit log, and backups."""
