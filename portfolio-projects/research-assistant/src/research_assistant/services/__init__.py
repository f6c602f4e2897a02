"""What the command line, the web app, MCP and your own code call. `wiring` alone builds adapters."""
