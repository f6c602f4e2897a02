"""The one home of language: sentences, terms, figures, dates, negation, word lists and messages."""
