"""One TOML per line-up. This file lets them ship in the wheel."""
