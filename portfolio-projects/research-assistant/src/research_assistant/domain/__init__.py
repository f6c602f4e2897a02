"""The product's nouns: requests, findings, reports, results, runs and watches. Nothing here does I/O."""
