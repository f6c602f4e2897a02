"""What the RAG lessons share but do not teach: the library, the flags, and the neural models."""
