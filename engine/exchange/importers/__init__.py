"""Other tools' documents, rewritten as lessons. One package for each dialect."""
