"""The Member contract and its implementations."""
