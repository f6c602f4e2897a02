"""Does the evidence bear a claim out? Exact comparison and an entailment model decide together."""
