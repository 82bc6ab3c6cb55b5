"""The benchmark's operations, as other libraries spell them."""
