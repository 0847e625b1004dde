"""Evidence into verdicts and sentences. Nothing else makes either."""
