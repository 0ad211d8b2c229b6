"""Results in, sentences out, in English and Korean."""
