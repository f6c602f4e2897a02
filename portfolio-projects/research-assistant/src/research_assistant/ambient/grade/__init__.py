"""Judge how much a change matters to a watch's topic."""
