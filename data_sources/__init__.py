"""One TOML per public corpus or lexicon. This file lets them ship in the wheel."""
