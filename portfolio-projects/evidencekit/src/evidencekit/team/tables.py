"""The team's tables as queries see them. `first_revision` creates them, in each product's own database."""

from evidencekit.core.ownership import common_table, owned_table

users = common_table("users", "id name role password_hash subject daily_tokens created_at", boolean="disabled")
credentials = common_table("credentials", "id digest user_id kind label created_at expires_at")
sign_in_tries = common_table("sign_in_tries", "id name at")
role_rights = common_table("role_rights", "role", json="folders hosts")
shares = common_table("shares", "id giver kind name title grantee created_at")
audit_log = common_table("audit_log", "id at actor action subject")
spending = owned_table("spending", "day tokens")

TEAM_TABLES = (users, credentials, sign_in_tries, role_rights, shares, audit_log, spending)
