"""Evidence through a real Chromium. `research_assistant.browser_tool` is the public face."""
