"""Questions in English, and masked words, with a KAN over word profiles."""
