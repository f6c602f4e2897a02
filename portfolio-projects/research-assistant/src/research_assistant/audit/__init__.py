"""Auditing anyone's report: find its claims and what they cite, read that, and judge each."""
