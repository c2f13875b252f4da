"""Bringing a whole Atlas into the store: `mirroring` copies what changed, and `joining` gives it graph names."""
