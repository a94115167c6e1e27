"""Building a document from results, and writing it in each output format."""
