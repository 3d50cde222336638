"""The HTML report, assembled from a model's own sections."""
