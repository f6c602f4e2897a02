"""What both servers and both command lines share: the gate, MCP, the terminal and the front end."""
