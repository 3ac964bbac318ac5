"""The sources of documents, one module per source."""
