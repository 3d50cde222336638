"""Text, tables, arrays and atomic folders. This layer knows no kind of model."""
